"""The corpus photos nearest to a vector: exact, or through FAISS where that is too slow."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from tagwright.photo import Array
from tagwright.stats.arrays import release
from tagwright.stats.corpus import Corpus
from tagwright.stats.rows import Rows

EXACT_UP_TO = 200_000
_FITTED_ON = 50_000
_REDUCED_DIMENSIONS = 128
_LISTS_SEARCHED = 16
_SIMILARITIES_AT_ONCE = 20_000_000
_ROWS_IN_CACHE = 256
_BUNDLE = 32


class NearestVectors:
    """Vectors are compared about their mean, which all pictures share and which says nothing."""

    def __init__(self, corpus: Corpus, learned: Mapping[str, Array]) -> None:
        self._vectors = corpus.rows.vectors.values
        self._learned = learned
        self._rows = learned["nearest.rows"]
        self.centre = learned["nearest.centre"]

    @staticmethod
    def learn(corpus: Corpus, exact_up_to: int = EXACT_UP_TO) -> dict[str, Array]:
        vectors = corpus.rows.vectors.values
        sample = vectors[:: len(vectors) // _FITTED_ON + 1]
        centre = sample.sum(axis=0) / (len(sample) + 1)
        learned = {"nearest.rows": np.flatnonzero(corpus.rows.vectors.lengths), "nearest.centre": centre}
        if len(vectors) > exact_up_to:
            return learned | {"nearest.index": _index(vectors, sample, centre)}
        along = vectors @ centre
        return learned | {"nearest.scale": (1 + 1e-6 - 2 * along + centre @ centre) ** -0.5}

    def search(self, vectors: Array, count: int) -> tuple[Array, Array]:
        """Corpus rows and their cosines, one line a query, in no order."""
        count = min(count, len(self._rows))
        queries = centred(vectors, self.centre)
        if "nearest.index" in self._learned:
            found = self._index.search(queries, min(3 * count, len(self._rows)))[1]
            cosines = np.stack(
                [centred(self._vectors[at], self.centre) @ q for at, q in zip(found, queries, strict=True)]
            )
            best, cosines = highest(np.where(found >= 0, cosines, -1), count)
            return self._rows[np.take_along_axis(found, best, 1)], cosines
        step = _SIMILARITIES_AT_ONCE // len(self._rows) + 1
        parts = [
            highest(self._cosines(part), count) for part in np.split(queries, range(step, len(queries), step))
        ]
        best, cosines = map(np.concatenate, zip(*parts, strict=True))
        return self._rows[best], cosines

    def _cosines(self, queries: Array) -> Array:
        cosines: Array = queries @ self._vectors.T
        cosines -= (queries @ self.centre)[:, None]
        cosines *= self._learned["nearest.scale"]
        return cosines

    @cached_property
    def _index(self) -> Any:
        import faiss

        return faiss.deserialize_index(self._learned["nearest.index"])


def most_alike(photos: Rows, among: Array, one: Rows, count: int) -> Array:
    """Of these rows, the others that look most like the one photo, or else are nearest to it in time."""
    among = among[photos.keys[among] != one.keys[0]]
    likeness = np.zeros(len(among), np.float32)
    if photos.dimensions and one.dimensions:
        for start in range(0, len(among), _ROWS_IN_CACHE):
            vectors = photos.vectors.take(among[start : start + _ROWS_IN_CACHE])
            likeness[start + vectors.rows] = vectors.values @ one.vectors.values[0]
    order = np.lexsort((np.abs(photos.days[among] - one.days[0]), -likeness))
    return np.asarray(among[order[:count]])


def centred(vectors: Array, centre: Array) -> Array:
    """Unit vectors about the centre. A zero row, which stands for no vector, stays zero."""
    moved = vectors - centre
    lengths = np.sqrt(np.einsum("ij,ij->i", moved, moved)) + 1e-6
    moved *= (vectors.any(axis=1) / lengths)[:, None]
    return moved


def highest(values: Array, count: int) -> tuple[Array, Array]:
    """The columns of each line's `count` highest values, in no order, and those values."""
    lines, width = values.shape
    if (bundles := width // _BUNDLE) < 4 * count:
        best = np.argpartition(values, -count, axis=1)[:, -count:].copy()  # a view would keep the rest alive
        return best, np.take_along_axis(values, best, 1)
    # The highest values lie in the bundles with the highest maxima, which are far quicker to find.
    chosen, _ = highest(values[:, : bundles * _BUNDLE].reshape(lines, _BUNDLE, bundles).max(axis=1), count)
    members = (chosen[:, :, None] + bundles * np.arange(_BUNDLE)).reshape(lines, -1)
    columns = np.hstack([members, np.tile(np.arange(bundles * _BUNDLE, width), (lines, 1))])
    best, found = highest(np.take_along_axis(values, columns, 1), count)
    return np.take_along_axis(columns, best, 1), found


def _index(vectors: Array, sample: Array, centre: Array) -> Array:
    import faiss

    reduced = min(_REDUCED_DIMENSIONS, vectors.shape[1], len(sample))
    lists = max(1, min(int(len(vectors) ** 0.5), len(sample) // 40))
    index = faiss.index_factory(vectors.shape[1], f"PCA{reduced},IVF{lists},SQ8")
    faiss.extract_index_ivf(index).cp.min_points_per_centroid = 1
    index.train(centred(sample, centre))
    faiss.extract_index_ivf(index).nprobe = min(_LISTS_SEARCHED, lists // 2 + 1)
    for start in range(0, len(vectors), _FITTED_ON):
        index.add(centred(vectors[start : start + _FITTED_ON], centre))
        release([vectors])
    return np.asarray(faiss.serialize_index(index))
