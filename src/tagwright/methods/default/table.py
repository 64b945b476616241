"""The (photo, candidate) pairs of a query, and their signals."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np

from tagwright.photo import Array
from tagwright.stats.ragged import find, pair, spans

Signals: TypeAlias = dict[str, Array]

_COINED = 1 << 31


def coined_column(terms: Array) -> Array:
    """A candidate's column is its tag id or, for a word that is no one's tag, made from its term."""
    return terms.astype(np.int64) | _COINED


def is_tag(columns: Array) -> Array:
    return columns < _COINED


def term_of(column: int) -> int:
    return column - _COINED


@dataclass(frozen=True)
class Table:
    """Pairs in order of photo, then column. A signal that was never set is zero."""

    photo_count: int
    rows: Array
    columns: Array
    signals: Signals = field(default_factory=dict)
    of_photos: Signals = field(default_factory=dict)
    """Signals with one value a photo."""

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, name: str) -> Array:
        return self.signals[name] if name in self.signals else np.zeros(len(self), np.float32)

    def __setitem__(self, name: str, values: Array) -> None:
        self.signals[name] = values.astype(np.float32, copy=False)

    @cached_property
    def keys(self) -> Array:
        return pair(self.rows, self.columns)

    def find(self, rows: Array, columns: Array) -> Array:
        return find(self.keys, pair(rows, columns))

    def within(self, rows: Array, columns: Array) -> tuple[Array, Array, Array]:
        """The pairs among these rows and sorted columns: their positions here, in `rows` and in `columns`."""
        starts = self.rows.searchsorted(rows)
        lengths = self.rows.searchsorted(rows, "right") - starts
        at, lines = spans(starts, lengths), np.repeat(np.arange(len(rows)), lengths)
        found = find(columns, self.columns[at])
        return at[found >= 0], lines[found >= 0], found[found >= 0]

    def take(self, at: Array) -> Self:
        signals = {name: values[at] for name, values in self.signals.items()}
        return type(self)(self.photo_count, self.rows[at], self.columns[at], signals, dict(self.of_photos))

    def set(self, at: Array, signals: Mapping[str, Array | float]) -> None:
        for name, values in signals.items():
            self.signals.setdefault(name, self[name])[at] = values

    def total(self, at: Array, values: Array) -> Array:
        """For each pair, the sum of the values at its position; -1 is no position."""
        return np.bincount(at + 1, values, len(self) + 1)[1:].astype(np.float32)

    def highest(self, at: Array, values: Array) -> Array:
        highest = np.zeros(len(self) + 1, np.float32)
        np.maximum.at(highest, at, values.astype(np.float32, copy=False))
        return highest[:-1]

    def terms(self, of_tags: Array) -> Array:
        return np.where(is_tag(self.columns), self.of_tags(of_tags), self.columns - _COINED)

    def of_tags(self, values: Array) -> Array:
        """For each pair, its tag's value; zero for a coined word."""
        spread, tags = np.zeros(len(self), values.dtype), is_tag(self.columns)
        spread[tags] = values[self.columns[tags]]
        return spread
