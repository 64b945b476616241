"""Rows of different lengths in two flat arrays, which can be memory-mapped."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from tagwright.photo import Array


def offsets_of(lengths: Array) -> Array:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    lengths.cumsum(out=offsets[1:])
    return offsets


def spans(starts: Array, lengths: Array) -> Array:
    """`range(start, start + length)` for each pair, joined."""
    offsets = offsets_of(lengths)
    return np.asarray(np.arange(offsets[-1]) + (starts - offsets[:-1]).repeat(lengths))


def tally(keys: Array) -> tuple[Array, Array]:
    """The distinct keys in order, and how often each occurs. Sorts `keys` in place."""
    keys.sort()
    edges = np.concatenate([first_of_runs(keys).nonzero()[0], [len(keys)]])
    return keys[edges[:-1]], edges[1:] - edges[:-1]


def stable_order(keys: Array) -> Array:
    """Of non-negative integers. Sorting them with their positions packed in is many times quicker."""
    shift = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + shift > 64:
        return np.argsort(keys, kind="stable")
    packed = keys.astype(np.uint64)
    packed <<= shift
    packed |= np.arange(len(keys), dtype=np.uint64)
    packed.sort()
    packed &= (1 << shift) - 1
    return packed.view(np.int64)


def numbered(keys: Array) -> tuple[Array, Array]:
    """The distinct keys in order, and the position of each key among them."""
    order = stable_order(keys)
    keys, positions = keys[order], np.empty_like(order)
    first = first_of_runs(keys)
    positions[order] = first.cumsum() - 1
    return keys[first], positions


def first_of_runs(keys: Array) -> Array:
    first = np.empty(len(keys), bool)
    first[:1] = True
    np.not_equal(keys[1:], keys[:-1], out=first[1:])
    return first


def pair(high: Array, low: Array) -> Array:
    """Two non-negative 32-bit columns as one sortable key."""
    keys: Array = high.astype(np.int64)
    keys <<= 32
    keys |= low
    return keys


def unpair(keys: Array) -> tuple[Array, Array]:
    return keys >> 32, keys & 0xFFFFFFFF


def find(sorted_keys: Array, keys: Array) -> Array:
    """The position of each key, or -1."""
    if not len(sorted_keys):
        return np.full(len(keys), -1)
    at: Array = sorted_keys.searchsorted(keys)
    at[sorted_keys.take(at, mode="clip") != keys] = -1
    return at


def look_up(values: Array, at: Array, missing: int = 0) -> Array:
    """The values at the positions that `find` gave."""
    if not len(values):
        return np.full((len(at), *values.shape[1:]), missing, values.dtype)
    found = values.take(at, axis=0)
    found[at < 0] = missing
    return found


@dataclass(frozen=True)
class Ragged:
    offsets: Array
    values: Array

    @classmethod
    def from_rows(cls, rows: Array, values: Array, count: int) -> Self:
        """From values and their row numbers, which are in order."""
        return cls(offsets_of(np.bincount(rows, minlength=count)), values)

    @classmethod
    def from_texts(cls, texts: Iterable[str]) -> Self:
        """Each text as its UTF-8 bytes."""
        encoded = [text.encode() for text in texts]
        lengths = np.fromiter(map(len, encoded), np.int64, len(encoded))
        return cls(offsets_of(lengths), np.frombuffer(b"".join(encoded), np.uint8))

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        lengths = np.concatenate([part.lengths for part in parts])
        filled = [part.values for part in parts if len(part.values)] or [parts[0].values]
        return cls(offsets_of(lengths), np.concatenate(filled))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> Array:
        return self.values[self.offsets[row] : self.offsets[row + 1]]

    def text(self, row: int) -> str:
        return self[row].tobytes().decode()

    def texts(self) -> list[str]:
        data = self.values.tobytes()
        return [data[start:end].decode() for start, end in pairwise(self.offsets.tolist())]

    @property
    def lengths(self) -> Array:
        lengths: Array = self.offsets[1:] - self.offsets[:-1]
        return lengths

    @property
    def rows(self) -> Array:
        """The row of each value."""
        return np.arange(len(self)).repeat(self.lengths)

    def take(self, rows: Array) -> Self:
        starts = self.offsets[rows]
        lengths = self.offsets[rows + 1] - starts
        return type(self)(offsets_of(lengths), self.values.take(spans(starts, lengths), axis=0))

    def sums(self, values: Array) -> Array:
        """Each row's sum of values that are parallel to its own."""
        sums, filled = np.zeros((len(self), *values.shape[1:]), values.dtype), self.lengths > 0
        sums[filled] = np.add.reduceat(values, self.offsets[:-1][filled])
        return sums

    def keep(self, wanted: Array) -> Self:
        """The same rows with only the wanted values."""
        return type(self)(offsets_of(wanted)[self.offsets], self.values[wanted])

    def distinct(self) -> Array:
        """A mask that keeps the first of equal values in each row."""
        keys = pair(self.rows, self.values)
        order = stable_order(keys)
        wanted = np.empty(len(keys), bool)
        wanted[order] = first_of_runs(keys[order])
        return wanted


def best_in_rows(rows: Array, scores: Array, count: int) -> Array:
    """The positions of each row's `count` highest scores, by row and best first. Scores are not negative."""
    order = stable_order(pair(rows, 0x7FFFFFFF - scores.astype(np.float32).view(np.int32)))
    lengths = np.bincount(rows)
    return np.asarray(order[spans(offsets_of(lengths)[:-1], np.minimum(lengths, count))])


def ranks_in_runs(keys: Array) -> Array:
    """0, 1, 2... within each run of equal keys."""
    positions = np.arange(len(keys))
    ranks: Array = positions - np.maximum.accumulate(np.where(first_of_runs(keys), positions, 0))
    return ranks
