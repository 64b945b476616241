"""Turns signals into probabilities. It knows no word, so one ranker serves everyone."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Self

import numpy as np
from scipy.special import expit

from tagwright.methods.default.table import Signals, Table
from tagwright.photo import Array
from tagwright.stats.arrays import flatten, unflatten

SHIPPED = Path(__file__).with_name("ranker.npz")


@dataclass(frozen=True)
class Ranker:
    """A network with two hidden layers of rectifiers. `first` has a row for each of `names`."""

    names: Array
    first: Array
    first_bias: Array
    second: Array
    second_bias: Array
    last: Array
    last_bias: Array

    @classmethod
    @cache
    def load(cls, path: Path = SHIPPED) -> Self:
        with np.load(path) as arrays:
            return unflatten(cls, arrays)

    def save(self, path: Path) -> None:
        np.savez_compressed(path, allow_pickle=False, **flatten(self))

    def chances(self, table: Table) -> Array:
        """For each pair, that the photo's owner would use the word."""
        of_photos = self._weighted(table.of_photos, table.photo_count) + self.first_bias
        hidden = self._weighted(table.signals, len(table))
        hidden += of_photos.take(table.rows, axis=0)
        hidden = np.maximum(hidden, 0, out=hidden) @ self.second
        hidden += self.second_bias
        return np.asarray(expit(np.maximum(hidden, 0, out=hidden) @ self.last + self.last_bias))

    def _weighted(self, signals: Signals, count: int) -> Array:
        names = [name for name in signals if name in self._rows]
        values = np.array([signals[name] for name in names], np.float32).reshape(len(names), count)
        return np.asarray(values.T @ self.first[[self._rows[name] for name in names]])

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.names.tolist())}
