"""The weighted random walk over a photo's neighbours and their tags (eq. 2 to 7)."""

from itertools import chain

import numpy as np

from tagwright.methods import scoring
from tagwright.methods.base import Candidates, Query
from tagwright.methods.wtr.features import FeatureMethod
from tagwright.photo import Array
from tagwright.stats.history import Histories
from tagwright.stats.nearest import highest
from tagwright.stats.ragged import Ragged, offsets_of
from tagwright.stats.sparse import incidence, scaled

DAMPING = 0.85


class Walk(FeatureMethod):
    def score(self, query: Query, histories: Histories) -> Candidates:
        at, asked = self.code(query)
        groups = self.corpus.rows.groups.take(self.rows)
        groups = groups.keep(groups.distinct())
        lengths = np.zeros(len(query.photos), int)
        tags, ranks = [np.zeros(0, int)], [np.zeros(0)]
        for row, squares in zip(at, chain.from_iterable(self.distances(asked, histories)), strict=True):
            usable = np.flatnonzero(np.isfinite(squares))
            if not len(usable):
                break
            overlap = jaccard(query.rows.groups[row], groups)[usable]
            weights = correlation(np.sqrt(squares[usable].clip(0)), overlap, self.options.delta)
            count = min(self.options.neighbours, len(usable))
            [best], _ = highest(weights[None], count)
            neighbours = self.corpus.rows.tags.take(self.rows[usable[best]])
            found, rank = page_rank(neighbours, weights[best], query.rows.tags[row])
            lengths[row] = len(found)
            tags.append(found)
            ranks.append(rank)
        lists = Ragged(offsets_of(lengths), np.concatenate(tags))
        scores = incidence(lists, len(self.corpus.vocabulary), np.concatenate(ranks))
        scores = scaled(scoring.showable(scores, query, histories))
        return scoring.explained(scores, [], "on photos that look like this one or share its album")


def jaccard(own: Array, others: Ragged) -> Array:
    """The overlap of one set with each of many; 0 where both are empty."""
    own = np.unique(own)
    shared = others.keep(np.isin(others.values, own)).lengths
    return np.asarray(shared / np.maximum(len(own) + others.lengths - shared, 1))


def correlation(distances: Array, overlap: Array, delta: float) -> Array:
    """Eq. 4 and 5."""
    similarity = 1 - (distances - distances.min()) / max(np.ptp(distances), 1e-9)
    return np.asarray(delta * similarity + (1 - delta) * overlap)


def page_rank(neighbours: Ragged, weights: Array, own: Array) -> tuple[Array, Array]:
    """The neighbours' tags, and their rank where eq. 6 converges. `own` are the target's tags."""
    tags, column = np.unique(neighbours.values, return_inverse=True)
    links = np.zeros((1 + len(neighbours), len(tags)))  # the target is photo 0
    links[0], links[1 + neighbours.rows, column] = np.isin(tags, own), 1
    to_tags = links * (np.append(1, weights) / np.maximum(links.sum(axis=1), 1))[:, None]
    # Tags pass on all that they get, so the walk can be solved over the photos alone.
    flow = DAMPING * to_tags @ (links / links.sum(axis=0)).T
    if not links[0].any():
        flow[0, 1:] = weights / max(weights.sum(), 1e-9)
    photos = np.linalg.solve(np.eye(len(links)) - DAMPING * flow.T, (1 - DAMPING) * np.eye(len(links))[0])
    return tags, DAMPING * photos @ to_tags
