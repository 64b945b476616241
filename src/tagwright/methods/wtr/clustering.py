"""WTR's clusters: k-means, refined by weighting each dimension (eq. 8 to 15), and the SVM that picks one."""

import numpy as np
from scipy.sparse import csr_array

from tagwright.methods.wtr.coding import k_means, squared_distances
from tagwright.photo import Array

BINS = 8
FIRST_WEIGHT = 0.1
_ROUNDS = 10
_FEEDBACK_PAIRS = 20_000


def cluster(features: Array, tags: csr_array, count: int) -> tuple[Array, Array]:
    """The centres, and each dimension's weight. `tags` has a row of ones for each photo."""
    bins = binned(features)
    pairs = np.random.default_rng(0).integers(len(features), size=(2, _FEEDBACK_PAIRS))
    agreement = feedback(features, tags, *pairs[:, pairs[0] != pairs[1]])
    centres, weights = k_means(features, count), np.full(features.shape[1], FIRST_WEIGHT, np.float32)
    labels, best = assign(features, centres, weights), -np.inf
    gains = gain_ratios(bins, labels)
    for _ in range(_ROUNDS):
        if not (gains + agreement).any():
            break
        next_weights = (gains + agreement).astype(np.float32)
        next_centres = np.stack([features[labels == label].mean(axis=0) for label in np.unique(labels)])
        labels = assign(features, next_centres, next_weights)
        gains = gain_ratios(bins, labels)
        if gains.sum() <= best:
            break
        centres, weights, best = next_centres, next_weights, gains.sum()
    return centres, weights


def assign(features: Array, centres: Array, weights: Array) -> Array:
    """The nearest centre by the weighted distance of eq. 13."""
    roots = np.sqrt(weights)
    parts = np.split(features, range(10_000, len(features), 10_000))
    return np.concatenate([squared_distances(part * roots, centres * roots).argmin(axis=1) for part in parts])


def binned(features: Array) -> Array:
    """Each value's quantile along its dimension."""
    edges = np.quantile(features, np.arange(1, BINS) / BINS, axis=0)
    return np.asarray((features > edges[:, None]).sum(axis=0))


def gain_ratios(bins: Array, labels: Array) -> Array:
    """Eq. 11 and 12 for each dimension. What the bin tells of the label is H(label) + H(bin) - H(both)."""
    gains = np.zeros(bins.shape[1])
    for dimension, column in enumerate(bins.T):
        if own := _entropy(column):
            gains[dimension] = (_entropy(labels) + own - _entropy(labels * BINS + column)) / own
    return gains.clip(0)


def feedback(features: Array, tags: csr_array, first: Array, second: Array) -> Array:
    """Eq. 15: over pairs of photos, how distance along each dimension correlates with tag distance, or 0."""
    if not len(first):
        return np.zeros(features.shape[1])
    shared, sizes = (tags[first] * tags[second]).sum(axis=1), np.diff(tags.indptr)
    apart = 1 - shared / (sizes[first] + sizes[second] - shared)
    along = np.abs(features[first] - features[second])
    apart, along = apart - apart.mean(), along - along.mean(axis=0)
    spreads = np.linalg.norm(apart) * np.linalg.norm(along, axis=0)
    return np.asarray((apart @ along / np.maximum(spreads, 1e-6)).clip(0))


def router(features: Array, labels: Array) -> Array:
    """A one-against-the-rest linear SVM: a column for each distinct label, its intercept in the last row."""
    from sklearn.svm import LinearSVC

    if len(np.unique(labels)) == 1:
        return np.zeros((features.shape[1] + 1, 1), np.float32)
    machine = LinearSVC(dual=False, tol=1e-2).fit(features, labels)
    planes = np.column_stack([machine.coef_, machine.intercept_]).T.astype(np.float32)
    return planes if planes.shape[1] > 1 else np.column_stack([-planes, planes])


def _entropy(values: Array) -> float:
    shares = np.bincount(values) / len(values)
    return float(-(shares * np.log2(shares, where=shares > 0, out=np.zeros_like(shares))).sum())
