"""From local descriptors to a short vector: VLAD for each layer, then PCA."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tagwright.photo import Array
from tagwright.vision.encoder import unit

_DESCRIPTORS_A_CENTRE = 100


def squared_distances(some: Array, others: Array, lengths: Array | None = None) -> Array:
    """A line for each of `some`. `lengths` are the others' squared lengths, if known."""
    distances: Array = (-2 * some) @ others.T
    distances += squared_lengths(others) if lengths is None else lengths
    distances += squared_lengths(some)[:, None]
    return distances


def squared_lengths(vectors: Array) -> Array:
    return np.asarray(np.einsum("ij,ij->i", vectors, vectors))


def k_means(points: Array, count: int) -> Array:
    """The centres (eq. 8 to 10), no more of them than there are distinct points."""
    from sklearn.cluster import KMeans
    from threadpoolctl import threadpool_limits

    count = min(count, len({point.tobytes() for point in points}))
    with threadpool_limits(1, "openmp"):  # with more threads, sums vary from run to run
        return np.asarray(KMeans(count, n_init=1, max_iter=20, random_state=0).fit(points).cluster_centers_)


def codebook(pictures: list[Array], count: int) -> Array:
    """Centres for one layer, from a sample of its descriptors in these pictures."""
    random, each = np.random.default_rng(0), count * _DESCRIPTORS_A_CENTRE // len(pictures) + 1
    sample = [picture[random.permutation(len(picture))[:each]] for picture in pictures]
    return k_means(np.concatenate(sample).astype(np.float32), count)


def vlad(descriptors: Array, centres: Array) -> Array:
    """For each centre, the sum of the residuals of the descriptors nearest it; signed roots, length one."""
    descriptors = descriptors.astype(np.float32)
    nearest = (descriptors @ centres.T - squared_lengths(centres) / 2).argmax(axis=1)
    members = (nearest == np.arange(len(centres))[:, None]).astype(np.float32)
    residuals = (members @ descriptors - members.sum(axis=1, keepdims=True) * centres).ravel()
    return unit(np.sign(residuals) * np.sqrt(np.abs(residuals)))


@dataclass(frozen=True)
class Projection:
    """Principal components."""

    mean: Array
    axes: Array

    @classmethod
    def learn(cls, sample: Array, dimensions: int) -> Self:
        """Through the Gram matrix, since a sample has far fewer rows than columns."""
        mean = sample.mean(axis=0)
        moved = sample - mean
        spreads, mixes = np.linalg.eigh((moved @ moved.T).astype(np.float64))
        kept = np.flatnonzero(spreads > max(1e-5 * spreads[-1], 1e-9))[::-1][:dimensions]
        axes = moved.T @ (mixes[:, kept] / np.sqrt(spreads[kept])).astype(np.float32)
        return cls(mean, axes if len(kept) else np.zeros((len(mean), 1), np.float32))

    def reduce(self, vectors: Array) -> Array:
        return unit((vectors - self.mean) @ self.axes)
