"""The second look: each candidate in the light of the others, on its photo and across its shoot."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from tagwright.methods.default.askers import Askers
from tagwright.methods.default.clues import tag_clues
from tagwright.methods.default.crowd import Associations
from tagwright.methods.default.index import Index
from tagwright.methods.default.kin import Kin
from tagwright.methods.default.own import Ballots
from tagwright.methods.default.table import Table, is_tag
from tagwright.photo import Array
from tagwright.stats.ragged import Ragged, look_up, ranks_in_runs

_LEADERS = 6


@dataclass(frozen=True)
class Agreement:
    index: Index
    shoots: Array
    fellows: csr_array
    """For each asked photo, how like it the others in its shoot are."""
    links: Ragged
    tag_counts: Array
    """By past photo."""
    balance: Array
    """By link."""
    ballots: Ballots
    kin: list[Kin]

    def fill(self, table: Table, chances: Array) -> None:
        """`chances` are the first look's, for each pair."""
        order = np.lexsort((-chances, table.rows))
        ranks = np.empty(len(table), np.float32)
        ranks[order] = ranks_in_runs(table.rows[order])
        table["first.odds"] = np.log((chances + 1e-5) / (1 - chances + 1e-5)) / 2
        table["first.rank"] = np.log1p(ranks)
        table.of_photos["first.expected"] = np.log1p(np.bincount(table.rows, chances, table.photo_count))
        self._fill_shoot(table, chances)
        self._fill_company(table, chances, ranks < _LEADERS)
        for kin in self.kin:
            kin.fill(table, chances)

    def _fill_shoot(self, table: Table, chances: Array) -> None:
        sizes = np.bincount(self.shoots)[self.shoots]
        if sizes.max() == 1:
            return
        words, word = np.unique(table.columns, return_inverse=True)
        _, same = np.unique(self.shoots[table.rows] * len(words) + word, return_inverse=True)
        others = (sizes - 1)[table.rows]
        table["shoot.mean"] = np.sqrt(
            (np.bincount(same, chances)[same] - chances).clip(0) / np.maximum(others, 1)
        )
        best = np.zeros(len(table), np.float32)
        np.maximum.at(best, same, chances)
        table["shoot.best"] = np.sqrt(best[same]) * (others > 0)
        theirs = self.fellows @ csr_array((chances, (table.rows, word)), (table.photo_count, len(words)))
        theirs.sort_indices()
        closeness = self.fellows.sum(axis=1)
        table["shoot.alike"] = np.sqrt(theirs[table.rows, word] / (closeness + 1e-9)[table.rows])
        table.of_photos.update(
            {"shoot.others": 1 - 1 / sizes, "shoot.closeness": closeness / (closeness + 1)}
        )

    def _fill_company(self, table: Table, chances: Array, leading: Array) -> None:
        """Tags that go with the likely ones: on the owner's photos, and on everyone's."""
        links, cells = self.links, self.ballots.cells_of(table)
        expected = np.bincount(table.rows, chances, table.photo_count).astype(np.float32) + 1
        lengths = self.tag_counts[links.values].astype(np.float32) + 1
        fit = self.ballots.spread(cells, chances) / np.sqrt(expected[links.rows] * lengths)
        weights = fit**4 * self.balance
        votes = look_up(self.ballots.count(weights), cells)
        table["company.own"] = np.sqrt(votes / (links.sums(weights) + 1e-9)[table.rows])

        leaders = np.flatnonzero(leading & is_tag(table.columns))
        linked = Associations(self.index, table.rows[leaders], tag_clues(table.columns[leaders]))
        leader = leaders[linked.clues]
        at = np.where(linked.tags == table.columns[leader], -1, table.find(linked.rows, linked.tags))
        table["company.best"] = np.sqrt(table.highest(at, linked.chances * chances[leader]))
        table["company.sum"] = np.sqrt(
            table.total(at, linked.chances * chances[leader]) / expected[table.rows]
        )


def fellows(askers: Askers, days: Array, vectors: Array, reach: int = 12) -> csr_array:
    """How like each photo its neighbours in the shoot are, in look or else in time."""
    order = askers.in_order
    steps = np.concatenate([np.arange(-reach, 0), np.arange(1, reach + 1)])
    here, there = (
        np.repeat(np.arange(len(order)), len(steps)),
        np.add.outer(np.arange(len(order)), steps).ravel(),
    )
    inside = (there >= 0) & (there < len(order))
    rows, others = order[here[inside]], order[there[inside]]
    together = askers.shoots[rows] == askers.shoots[others]
    rows, others = rows[together], others[together]
    weights = 1 / (1 + np.abs(days[rows] - days[others]) / 0.005)
    if vectors.shape[1]:
        cosines = (vectors @ vectors.T)[rows, others]
        weights = np.where(cosines != 0, np.exp(15 * (cosines - 0.85)) * (0.5 + weights), weights)
    return csr_array((weights.astype(np.float32), (rows, others)), (len(order), len(order)))
