"""Text as 31-bit terms, so that no dictionary of words is ever built or stored.

A term ignores case, accents, spaces and punctuation: the phrase "New York" in a title is the same term
as the tags `newyork` and `new-york`. The hash is polynomial, so a phrase's term follows from its words'.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from tagwright.photo import Array
from tagwright.stats.ragged import Ragged, offsets_of, pair, spans, tally, unpair

_BASE = np.uint64(0x9E3779B97F4A7C15)
_IN_WORD = np.array([code > 127 or chr(code).isalnum() for code in range(256)])
_MARKUP = r"<[^<>]*>|https?://\S+|&[a-z]+;"
_NOT_WORDS = rf"(?:{_MARKUP}|[^\p{{L}}\p{{N}}\p{{M}}\x00-\x7F])\p{{M}}*"


def written(texts: pl.Expr) -> pl.Expr:
    """Decomposed, without markup, and with only ASCII between words. It has the same words as `plain`."""
    return texts.str.normalize("NFKD").str.replace_all(_NOT_WORDS, ",").fill_null("") + " "


def plain(texts: pl.Expr) -> pl.Expr:
    """As `written`, in lower case and without the accents of letters."""
    lower = written(texts).str.to_lowercase().str.replace_all("ß", "ss", literal=True)
    return lower.str.replace_all(r"(\p{L})[\u0300-\u036f]+", "${1}")


@dataclass(frozen=True)
class Words:
    """Where the words of some texts lie."""

    data: Array
    rows: Array
    starts: Array
    ends: Array

    @classmethod
    def of(cls, texts: pl.Series) -> Self:
        """`texts` are `written` or `plain`."""
        joined = Ragged.from_texts(texts)
        edges = np.flatnonzero(np.diff(_IN_WORD[joined.values], prepend=False))
        starts, ends = edges[0::2], edges[1::2]
        return cls(joined.values, np.searchsorted(joined.offsets, starts, side="right") - 1, starts, ends)

    def text(self, first: int, last: int) -> str:
        return self.data[self.starts[first] : self.ends[last]].tobytes().decode()


@dataclass(frozen=True)
class Phrases:
    """Runs of words: the row of each, its term, and its first and last word in `words`."""

    rows: Array
    terms: Array
    first: Array
    last: Array
    words: Words

    def by_row(self, count: int) -> Ragged:
        """The distinct terms of each text, in order."""
        rows, terms = unpair(tally(pair(self.rows, self.terms))[0])
        return Ragged.from_rows(rows, terms.astype(np.uint32), count)


def phrases(plain_texts: pl.Series, longest: int) -> Phrases:
    """Every run of up to `longest` words, single words first."""
    words = Words.of(plain_texts)
    lengths, rows = words.ends - words.starts, np.append(words.rows, -1)
    word_sums = _sums(Ragged(offsets_of(lengths), words.data[_IN_WORD[words.data]]))
    word_shifts = _powers(int(lengths.max(initial=0)) + 1)[lengths]

    first, sums, shifts = np.arange(len(lengths)), word_sums, word_shifts
    found = [(first, first, sums)]
    for extra in range(1, longest):
        fits = rows[first + extra] == rows[first]
        first = first[fits]
        sums = sums[fits] + shifts[fits] * word_sums[first + extra]
        shifts = shifts[fits] * word_shifts[first + extra]
        found.append((first, first + extra, sums))
    first, last, sums = map(np.concatenate, zip(*found, strict=True))
    return Phrases(rows[first], _terms(sums), first, last, words)


def whole_terms(plain_texts: pl.Series) -> Array:
    """One term for each text as a whole; 0 for one with no letter or digit."""
    texts = Ragged.from_texts(plain_texts)
    return _terms(_sums(texts.keep(_IN_WORD[texts.values])))


def terms_of(texts: list[str]) -> Array:
    return whole_terms(pl.select(plain(pl.lit(pl.Series(texts, dtype=pl.String)))).to_series())


def exact_keys(texts: Ragged) -> Array:
    """A 64-bit key for each text, byte for byte."""
    return _sums(texts)


def _powers(count: int) -> Array:
    powers = np.full(count, _BASE)
    powers[:1] = 1
    return np.cumprod(powers)


def _sums(texts: Ragged) -> Array:
    lengths = texts.lengths
    weighted = _powers(int(lengths.max(initial=0)))[spans(np.zeros_like(lengths), lengths)]
    weighted *= texts.values
    running = np.zeros(len(weighted) + 1, np.uint64)
    np.cumsum(weighted, out=running[1:])
    return np.diff(running[texts.offsets])


def _terms(sums: Array) -> Array:
    mixed: Array = (sums ^ (sums >> np.uint64(29))) * _BASE
    return (mixed >> np.uint64(33)).astype(np.uint32)
