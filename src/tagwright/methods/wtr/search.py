"""Recommending the tags of the nearest photos: among all of them, or within one cluster."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from tagwright.methods import scoring
from tagwright.methods.base import Arrays, Candidates, Query, Setting
from tagwright.methods.wtr.clustering import assign, cluster, router
from tagwright.methods.wtr.features import FeatureMethod, Options
from tagwright.photo import Array
from tagwright.stats.corpus import Corpus
from tagwright.stats.history import Histories
from tagwright.stats.nearest import highest
from tagwright.stats.ragged import offsets_of
from tagwright.stats.sparse import incidence, scaled

MOST_CLUSTERS = 256
_CLUSTERED_ON = 10_000


class Knn(FeatureMethod):
    """Each of the nearest photos votes for its tags, with the weight 1 / (1 + distance)."""

    def score(self, query: Query, histories: Histories) -> Candidates:
        at, asked = self.code(query)
        queries, photos, distances = self.search(asked, histories)
        ballots = incidence(self.corpus.rows.tags.take(photos), len(self.corpus.vocabulary))
        voters = (at[queries], np.arange(len(photos)))
        votes = csr_array((1 / (1 + distances), voters), (len(query.photos), len(photos))) @ ballots
        scores = scaled(scoring.showable(votes, query, histories))
        return scoring.explained(scores, [], "on photos that look like this one")

    def search(self, asked: Array, histories: Histories) -> tuple[Array, Array, Array]:
        """The matches: the query of each, its corpus row, and its distance."""
        found = [(np.zeros(0, int), np.zeros(0, int), np.zeros(0, np.float32))]
        for queries, features, among in self._routed(asked):
            for squares in self.distances(features, histories, among):
                count = min(self.options.neighbours, squares.shape[1])
                best, negated = highest(np.negative(squares, out=squares), count)
                nearest = np.sqrt((-negated).clip(0))
                line, place = np.nonzero(np.isfinite(nearest))
                found.append((queries[line], self.rows[among][best[line, place]], nearest[line, place]))
                queries = queries[len(squares) :]
        queries, photos, distances = map(np.concatenate, zip(*found, strict=True))
        return queries, photos, distances

    def _routed(self, asked: Array) -> Iterator[tuple[Array, Array, slice]]:
        """Some queries, their features, and the training photos to compare them with."""
        yield np.arange(len(asked)), asked, slice(None)


class Wtr(Knn):
    """As `Knn`, within the cluster that an SVM picks, and by weighted distance."""

    defaults = Options(centres=8, dimensions=8, neighbours=4)

    @classmethod
    def learn(cls, corpus: Corpus, setting: Setting) -> Arrays:
        learned = dict(super().learn(corpus, setting))
        rows, features = learned["rows"], learned["features"]
        count = round(scoring.tuned(cls.defaults, setting).clusters * len(rows) ** 0.5)
        sample = slice(None, None, len(rows) // _CLUSTERED_ON + 1)
        tags = incidence(corpus.rows.tags.take(rows[sample]), len(corpus.vocabulary))
        centres, weights = cluster(features[sample], tags, min(max(count, 2), MOST_CLUSTERS))
        centres = centres[np.unique(assign(features[sample], centres, weights))]
        labels = assign(features, centres, weights)
        order, scale = np.argsort(labels, kind="stable"), np.sqrt(weights / weights.mean())
        return learned | {
            "rows": rows[order],
            "features": features[order] * scale,
            "scale": scale,
            "starts": offsets_of(np.bincount(labels)),
            "router": router(features[sample], labels[sample]),
        }

    def _routed(self, asked: Array) -> Iterator[tuple[Array, Array, slice]]:
        planes, starts = self.learned["router"], self.learned["starts"]
        labels = (asked @ planes[:-1] + planes[-1]).argmax(axis=1)
        for label in np.unique(labels):
            queries = np.flatnonzero(labels == label)
            yield queries, asked[queries] * self.learned["scale"], slice(starts[label], starts[label + 1])
