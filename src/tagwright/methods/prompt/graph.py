"""The random walk over each photo's candidate tags (eq. 5, 8, 9, 10)."""

import numpy as np
from scipy.sparse import csr_array

from tagwright.methods.prompt.pool import Pool
from tagwright.photo import Array
from tagwright.stats.ragged import Ragged, pair, ranks_in_runs
from tagwright.stats.sparse import incidence, paired_dots, rows_of, strongest

LAMBDA = 0.5


class Graphs:
    """A graph for each photo. Nodes are the entries of a sparse matrix of photos by tags, in its order."""

    def __init__(self, nodes: csr_array, asked: csr_array, pool: Pool) -> None:
        self._pool, self._rows = pool, rows_of(nodes)
        self._slots = ranks_in_runs(self._rows)
        size = int(self._slots.max(initial=0)) + 1
        self._shape = (nodes.shape[0], size, size)
        sample = pool.tagged.take(nodes.indices)
        cosines = paired_dots(asked, self._rows[sample.rows], pool.vectors.matrix(), sample.values)
        self._cosines = incidence(sample, len(pool.rows), cosines)

    def densities(self) -> Array:
        """For each node, the kernel density at the query of the photos with its tag."""
        cosines = self._cosines
        kernels = self._kernel(cosines.data)
        totals = np.bincount(rows_of(cosines), kernels, cosines.shape[0])
        return np.asarray(totals / np.maximum(np.diff(cosines.indptr), 1))

    def edges(self) -> tuple[Array, Array]:
        """Every two nodes of one graph, once."""
        numbers = np.full(self._shape[:2], -1)
        numbers[self._rows, self._slots] = np.arange(len(self._rows))
        first, second = (numbers[:, slots] for slots in np.triu_indices(self._shape[1], 1))
        return first[second >= 0], second[second >= 0]

    def exemplar_similarity(self, first: Array, second: Array, count: int) -> Array:
        """Eq. 5. Of unit vectors, the mean squared distance over pairs follows from the two means."""
        nearest = strongest(self._cosines, count)
        sizes = np.diff(nearest.indptr)
        chosen = Ragged(nearest.indptr, np.arange(nearest.nnz))
        averaging = incidence(chosen, nearest.nnz, (1 / sizes[chosen.rows]).astype(np.float32))
        means = averaging @ self._pool.vectors.matrix()[nearest.indices]
        # Each graph gets columns of its own, so that one product gives the dots within every graph.
        columns, apart = np.unique(pair(self._rows[rows_of(means)], means.indices), return_inverse=True)
        means = incidence(Ragged(means.indptr, apart), len(columns), means.data)
        products, dots = (means @ means.T).tocoo(), np.zeros((len(sizes), self._shape[1]), np.float32)
        dots[products.row, self._slots[products.col]] = products.data
        return np.where(sizes[first] * sizes[second] > 0, self._kernel(dots[first, self._slots[second]]), 0)

    def walk(self, first: Array, second: Array, similarity: Array, start: Array, alpha: float) -> Array:
        """Each node's score where eq. 10 converges."""
        links, starts = np.zeros(self._shape), np.zeros(self._shape[:2])
        links[self._rows[first], self._slots[first], self._slots[second]] = similarity
        starts[self._rows, self._slots] = start
        return settle(links + links.mT, starts, alpha)[self._rows, self._slots]

    def _kernel(self, cosines: Array) -> Array:
        return np.asarray(np.exp(-(2 - 2 * cosines) / self._pool.sigma**2))


def settle(links: Array, starts: Array, alpha: float) -> Array:
    """The fixed point of eq. 10 for a stack of graphs, solved for directly."""
    moves = links / np.maximum(links.sum(axis=2, keepdims=True), 1e-30)
    system = np.eye(links.shape[1]) - alpha * moves.mT
    return np.asarray(np.linalg.solve(system, (1 - alpha) * starts[..., None])[..., 0])
