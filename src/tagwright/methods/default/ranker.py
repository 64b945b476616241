"""Turns signals into probabilities, in two looks. It knows no word, so one ranker serves everyone."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Self

import numpy as np
from scipy.special import expit

from tagwright.methods.default.agreement import Agreement
from tagwright.methods.default.table import Signals, Table
from tagwright.photo import Array
from tagwright.stats.arrays import flatten, unflatten
from tagwright.stats.ragged import best_in_rows

SHIPPED = Path(__file__).with_name("ranker.npz")
SHORTLIST = 30


@dataclass(frozen=True)
class Network:
    """Two hidden layers of rectifiers. `first` has a row for each of `names`."""

    names: Array
    first: Array
    first_bias: Array
    second: Array
    second_bias: Array
    last: Array
    last_bias: Array

    def logits(self, table: Table) -> Array:
        hidden = self._weighted(table.signals, len(table))
        hidden += (self._weighted(table.of_photos, table.photo_count) + self.first_bias).take(
            table.rows, axis=0
        )
        hidden = np.maximum(hidden, 0, out=hidden) @ self.second
        hidden += self.second_bias
        return np.asarray(np.maximum(hidden, 0, out=hidden) @ self.last + self.last_bias)

    def _weighted(self, signals: Signals, count: int) -> Array:
        names = [name for name in signals if name in self._rows]
        values = np.array([signals[name] for name in names], np.float32).reshape(len(names), count)
        return np.asarray(values.T @ self.first[[self._rows[name] for name in names]])

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.names.tolist())}


@dataclass(frozen=True)
class Ranker:
    first: Network
    second: Network
    """Corrects the first."""

    @classmethod
    @cache
    def load(cls, path: Path = SHIPPED) -> Self:
        with np.load(path) as arrays:
            return unflatten(cls, arrays)

    def save(self, path: Path) -> None:
        np.savez_compressed(path, allow_pickle=False, **flatten(self))

    def rank(self, table: Table, agreement: Agreement, count: int) -> tuple[Array, Array]:
        """The positions of each photo's likeliest pairs, `count` or more, and their chances."""
        logits = self.first.logits(table)
        at, shortlist = shortlisted(table, logits, agreement, max(count, SHORTLIST))
        return at, expit(logits[at] + self.second.logits(shortlist))


def shortlisted(
    table: Table, logits: Array, agreement: Agreement, count: int = SHORTLIST
) -> tuple[Array, Table]:
    """The best pairs at first look, with the signals of the second."""
    chances = expit(logits)
    at = np.sort(best_in_rows(table.rows, chances, count))
    shortlist = table.take(at)
    if len(at):
        agreement.fill(shortlist, chances[at])
    return at, shortlist
