"""Evidence from words of like meaning: those that the photo has, and those that it is likely to get."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tagwright.methods.default.picture import Picture
from tagwright.methods.default.table import Table
from tagwright.photo import Array
from tagwright.stats.ragged import Ragged, find, ranks_in_runs


@dataclass(frozen=True)
class Kin:
    """For one group. `alike` is a square over `columns`; `given` are positions in them, by photo."""

    rows: Array
    columns: Array
    alike: Array
    given: Ragged

    @classmethod
    def of(cls, picture: Picture, table: Table, tags: Ragged) -> Self:
        rows = picture.looks.rows
        given = tags.take(rows)
        at = find(picture.columns, given.values)
        used = np.union1d(table.within(rows, picture.columns)[2], at[at >= 0])
        meanings = picture.meanings[used]
        alike = (meanings @ meanings.T).clip(0)
        np.fill_diagonal(alike, 0)
        return cls(
            rows, picture.columns[used], alike, Ragged(given.offsets, used.searchsorted(at)).keep(at >= 0)
        )

    def fill(self, table: Table, chances: Array) -> None:
        at, lines, words = table.within(self.rows, self.columns)
        if not len(at):
            return
        slots = ranks_in_runs(lines)
        grid = np.zeros((len(self.rows), slots.max() + 1), np.int64)
        likely = np.zeros(grid.shape, np.float32)
        grid[lines, slots], likely[lines, slots] = words, chances[at]
        alike, likely = self.alike[words[:, None], grid[lines]] ** 2, likely[lines]
        table.set(
            at,
            {
                "kin.likely": 4 * (alike * likely).sum(axis=1) / (likely.sum(axis=1) + 0.5),
                "kin.rival": (alike * (likely > chances[at, None])).max(axis=1),
            },
        )
        if len(self.given.values):
            given = self.given.take(lines)
            cosines = self.alike[words[given.rows], given.values]
            table.set(at, {"kin.given.mean": 2 * given.sums(cosines) / np.maximum(given.lengths, 1)})
            table["kin.given.best"] += table.highest(at[given.rows], cosines)
