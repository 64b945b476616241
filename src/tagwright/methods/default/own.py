"""Evidence from a person's own photos: the votes of those that are like the asked one."""

import numpy as np
from scipy.sparse import csc_array

from tagwright.methods.default.past import Past
from tagwright.methods.default.table import Signals, Table
from tagwright.photo import Array
from tagwright.stats.ragged import Ragged, best_in_rows, find, look_up, numbered, offsets_of, pair, unpair

_PROPOSED = 50
_COUNTED = (
    "hours",
    "days",
    "minutes",
    "spot",
    "area",
    "title",
    "text",
    "look",
    "twin",
    "given",
    "given_sharp",
)
"""Kernels for which the amount of evidence matters beside its shares."""


class Ballots:
    """Counts links' weights by tag. A column is a tag of one window; a cell, that for one asked photo."""

    def __init__(self, past: Past, marks: Ragged) -> None:
        """`marks` are the past photos' tags, or their rejections."""
        self._groups = past.group_of_row
        self.keys, self.columns = numbered(pair(past.group_of_photo[marks.rows], marks.values))
        starts = offsets_of(np.bincount(self.keys >> 32, minlength=len(past.members)))
        self._cells = offsets_of(np.diff(starts)[past.group_of_row])
        self._shifts = self._cells[:-1] - starts[past.group_of_row]
        cast = Ragged(marks.offsets, self.columns).take(past.links.values)
        cells = cast.values + np.repeat(self._shifts, np.diff(cast.offsets[past.links.offsets]))
        self._matrix = csc_array(
            (np.ones(len(cells), np.float32), cells, cast.offsets), (self._cells[-1], len(cast))
        )

    def count(self, weights: Array) -> Array:
        """From weights by link to sums by cell."""
        return np.asarray(self._matrix @ weights)

    def columns_of(self, table: Table) -> Array:
        return find(self.keys, pair(self._groups[table.rows], table.columns))

    def cells_of(self, table: Table) -> Array:
        columns = self.columns_of(table)
        return np.where(columns >= 0, columns + self._shifts[table.rows], -1)

    def of_rows(self, values: Array) -> Array:
        """For each cell, its photo's value."""
        return np.repeat(values, np.diff(self._cells), axis=0)

    def strongest(self, by_cell: Array, count: int) -> Array:
        """Keys of photo and tag for each photo's highest cells."""
        rows = self.of_rows(np.arange(len(self._shifts)))
        best = best_in_rows(rows, by_cell, count)
        return pair(rows[best], unpair(self.keys[best - self._shifts[rows[best]]])[1])


class Own:
    def __init__(self, past: Past, kernels: Signals) -> None:
        self.ballots = Ballots(past, past.photos.tags)
        self._names = list(kernels)
        weights = np.stack(list(kernels.values()), axis=1, dtype=np.float32)
        self._votes = self.ballots.count(weights)
        self._mass = past.links.sums(weights)

    def proposals(self) -> Array:
        shares = self._votes / self.ballots.of_rows(self._mass + 1e-6)
        return self.ballots.strongest(np.einsum("ck,ck->c", shares, shares.clip(0)), _PROPOSED)

    def fill(self, table: Table) -> None:
        votes = np.ascontiguousarray(look_up(self._votes, self.ballots.cells_of(table)).T)
        for name, some, mass in zip(self._names, votes, self._mass.T, strict=True):
            shares = some / (mass + 1e-12)[table.rows]
            table[f"own.{name}"] = np.copysign(np.sqrt(np.abs(shares)), shares)
            if name in _COUNTED:
                table[f"own.{name}.votes"] = np.log1p(10 * some)
                table.of_photos[f"own.{name}.mass"] = np.log1p(10 * mass)

    def tally(self, table: Table, kernel: str) -> tuple[Array, Array]:
        """Under a kernel of ones and zeros: for each pair, the photos with the tag, and all the photos."""
        if kernel not in self._names:
            return np.zeros(len(table), int), np.zeros(len(table), int)
        at = self._names.index(kernel)
        votes = look_up(self._votes[:, at], self.ballots.cells_of(table))
        return votes.round().astype(int), self._mass[table.rows, at].round().astype(int)
