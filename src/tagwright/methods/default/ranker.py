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
    """The mean of a few networks, each with two hidden layers of rectifiers.

    The weights' first axis is the network. Each one's `first` has a row for each of `names`.
    """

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
        photos, of_photos = self._inputs(table.of_photos, table.photo_count)
        pairs, of_pairs = self._inputs(table.signals, len(table))

        def logits(n: int) -> Array:
            hidden = pairs @ of_pairs[n]
            hidden += (photos @ of_photos[n] + self.first_bias[n]).take(table.rows, axis=0)
            hidden = np.maximum(hidden, 0, out=hidden) @ self.second[n]
            hidden += self.second_bias[n]
            return np.asarray(np.maximum(hidden, 0, out=hidden) @ self.last[n] + self.last_bias[n])

        return np.asarray(expit(np.mean([*map(logits, range(len(self.first)))], axis=0)))

    def _inputs(self, signals: Signals, count: int) -> tuple[Array, Array]:
        """The known signals as columns, and their weights."""
        names = [name for name in signals if name in self._rows]
        values = np.array([signals[name] for name in names], np.float32).reshape(len(names), count)
        return values.T, self.first.take([self._rows[name] for name in names], axis=1)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.names.tolist())}
