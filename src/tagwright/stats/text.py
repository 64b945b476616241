"""Text as 32-bit terms, so that no dictionary of words is ever built or stored.

A term ignores case, accents, spaces and punctuation: the phrase "New York" in a title is the same term
as the tags `newyork` and `new-york`. The hash is polynomial, so a phrase's term follows from its words'.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from tagwright.photo import Array
from tagwright.stats.ragged import Ragged, offsets_of, pair, spans, tally, unpair

_BASE = np.uint64(0x9E3779B97F4A7C15)
_IN_WORD = np.array([code > 127 or chr(code).isalnum() for code in range(256)])
_MARKUP = r"<[^<>]*>|https?://\S+|&\w+;"
_WIDE_PUNCTUATION = r"[^\p{L}\p{N}\p{M}\x00-\x7F]"


def plain(texts: pl.Expr) -> pl.Expr:
    """Lower case without accents or markup, and with only ASCII between words."""
    texts = texts.str.normalize("NFKD").str.to_lowercase().str.replace_all("ß", "ss", literal=True)
    texts = texts.str.replace_all(r"[\u0300-\u036f]", "")
    return texts.str.replace_all(f"{_MARKUP}|{_WIDE_PUNCTUATION}", " ").fill_null("") + " "


@dataclass(frozen=True)
class Phrases:
    """Runs of words in some texts: the text of each, its term, and where it lies in `data`."""

    rows: Array
    terms: Array
    words: Array
    starts: Array
    ends: Array
    data: Array

    def text(self, index: int) -> str:
        return self.data[self.starts[index] : self.ends[index]].tobytes().decode()

    def by_row(self, count: int) -> Ragged:
        """The distinct terms of each text, in order."""
        rows, terms = unpair(tally(pair(self.rows, self.terms))[0])
        return Ragged.from_rows(rows, terms.astype(np.uint32), count)


def phrases(plain_texts: pl.Series, longest: int) -> Phrases:
    """Every run of up to `longest` words, single words first."""
    texts = Ragged.from_texts(plain_texts)
    edges = np.flatnonzero(np.diff(_IN_WORD[texts.values], prepend=False))
    starts, ends = edges[0::2], edges[1::2]
    rows = np.searchsorted(texts.offsets, starts, side="right") - 1
    word_sums = _sums(Ragged(offsets_of(ends - starts), texts.values[spans(starts, ends - starts)]))
    word_shifts = _powers(int((ends - starts).max(initial=0)) + 1)[ends - starts]

    first, sums, shifts = np.arange(len(rows)), word_sums, word_shifts
    found = [(first, first, sums)]
    for extra in range(1, longest):
        fits = np.append(rows, -1)[first + extra] == rows[first]
        first = first[fits]
        sums = sums[fits] + shifts[fits] * word_sums[first + extra]
        shifts = shifts[fits] * word_shifts[first + extra]
        found.append((first, first + extra, sums))
    first, last, sums = map(np.concatenate, zip(*found, strict=True))
    return Phrases(rows[first], _terms(sums), last - first + 1, starts[first], ends[last], texts.values)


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
    return (mixed >> np.uint64(32)).astype(np.uint32)
