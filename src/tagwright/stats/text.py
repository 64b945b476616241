"""Text as 31-bit terms, so that no dictionary of words is ever built or stored.

A term ignores case, accents, spaces and punctuation: the phrase "New York" in a title is the same term
as the tags `newyork` and `new-york`. The hash is polynomial, so a phrase's term follows from its words'.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from tagwright.photo import Array
from tagwright.stats.ragged import Ragged, offsets_of, pair, spans, tally, unpair

_BASE = np.uint64(0x9E3779B97F4A7C15)
_IN_WORD = np.array([code > 127 or chr(code).isalnum() for code in range(256)])
_MARKUP = re.compile(r"<[^<>]*>|https?://\S+|&[a-z]+;")
_ACCENTS = re.compile(r"[\u0300-\u036f\ufe00-\ufe0f]")


class _Translation(dict[int, str]):
    """A table for `str.translate` that works out each character when it is first met."""

    def __init__(self, translate: Callable[[str], str]) -> None:
        self._translate = translate

    def __missing__(self, code: int) -> str:
        return self.setdefault(code, chr(code) if code < 128 else self._translate(chr(code)))


def _is_in_word(character: str) -> bool:
    return unicodedata.category(character)[0] in "LMN" and not _ACCENTS.match(character)


_WRITTEN = _Translation(
    lambda c: c if _is_in_word(c) else "" if _ACCENTS.match(c) else " " if c.isspace() else ","
)
_PLAIN = _Translation(
    lambda c: "".join(filter(_is_in_word, unicodedata.normalize("NFKD", c).casefold())) or c
)


def written(texts: Iterable[str | None], longest: int | None = None) -> list[str]:
    """Cut to length, without markup, and with only ASCII between words."""
    cut = [text[:longest] if text else "" for text in texts]
    bare = [_MARKUP.sub(",", text) if "<" in text or "&" in text or "://" in text else text for text in cut]
    return [
        text if text.isascii() else unicodedata.normalize("NFC", text).translate(_WRITTEN) for text in bare
    ]


def plain(written_texts: Iterable[str]) -> list[str]:
    """The same words in lower case and without accents."""
    return [(text if text.isascii() else text.translate(_PLAIN)).lower() for text in written_texts]


@dataclass(frozen=True)
class Words:
    """Where the words of some texts lie."""

    data: Array
    rows: Array
    starts: Array
    ends: Array

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        """`texts` are `written` or `plain`."""
        joined = Ragged.from_texts([text + " " for text in texts])
        edges = np.flatnonzero(np.diff(_IN_WORD[joined.values], prepend=False))
        starts, ends = edges[0::2], edges[1::2]
        return cls(joined.values, np.searchsorted(joined.offsets, starts, side="right") - 1, starts, ends)

    def text(self, first: int, last: int) -> str:
        return self.data[self.starts[first] : self.ends[last]].tobytes().decode()


@dataclass(frozen=True)
class Phrases:
    """Runs of words: the row of each, its term, and its first and last word."""

    rows: Array
    terms: Array
    first: Array
    last: Array

    def by_row(self, count: int) -> Ragged:
        """The distinct terms of each text, in order."""
        rows, terms = unpair(tally(pair(self.rows, self.terms))[0])
        return Ragged.from_rows(rows, terms.astype(np.uint32), count)


def phrases(written_texts: Iterable[str], longest: int) -> Phrases:
    """Every run of up to `longest` words, single words first."""
    words = Words.of(plain(written_texts))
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
    return Phrases(rows[first], _terms(sums), first, last)


def terms_of(texts: Iterable[str | None]) -> Array:
    """One term for each text as a whole; 0 for one with no letter or digit."""
    joined = Ragged.from_texts(plain(written(texts)))
    return _terms(_sums(joined.keep(_IN_WORD[joined.values])))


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
