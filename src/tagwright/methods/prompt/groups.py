"""Groups of users who tag alike."""

import numpy as np
from scipy.sparse import csr_array

from tagwright.photo import Array
from tagwright.stats.corpus import Corpus
from tagwright.stats.ragged import Ragged
from tagwright.stats.sparse import incidence, unit_rows

MOST_GROUPS = 64
_FITTED_ON = 30_000
_ROUNDS = 20


def tagging_vectors(corpus: Corpus) -> csr_array:
    """A row for each user: on how many photos they used each tag."""
    used, vocabulary = corpus.spellings_used, corpus.vocabulary
    tags = Ragged(used.offsets.copy(), vocabulary.tag_of[used.values])
    vectors = incidence(tags, len(vocabulary), corpus.times_used.astype(np.float32))
    vectors.sum_duplicates()
    return vectors


def find_centres(vectors: csr_array, count: int) -> Array:
    """Spherical k-means: a unit column for each group, along the mean of its members' unit vectors."""
    tagging = np.flatnonzero(np.diff(vectors.indptr))
    members = unit_rows(vectors[tagging[:: len(tagging) // _FITTED_ON + 1]])
    size = members.shape[0]
    if not size:
        return np.zeros((vectors.shape[1], 0), np.float32)
    centres, groups = _first_centres(members, count), np.full(size, -1)
    for _ in range(_ROUNDS):
        previous, groups = groups, np.unique((members @ centres).argmax(axis=1), return_inverse=True)[1]
        if np.array_equal(groups, previous):
            break
        sums = incidence(Ragged(np.arange(size + 1), groups), groups.max() + 1).T @ members
        centres = np.ascontiguousarray(unit_rows(sums.tocsr()).toarray().T)
    return centres


def place(vectors: csr_array, centres: Array) -> Array:
    """The group nearest each vector by cosine. For one like no group, the number of groups: everyone."""
    likeness = np.column_stack([vectors.astype(np.float32) @ centres, np.full(vectors.shape[0], 1e-9)])
    return np.asarray(likeness.argmax(axis=1), np.int32)


def _first_centres(members: csr_array, count: int) -> Array:
    """Of unit vectors, the nearest by distance is the nearest by cosine, so k-means++ applies."""
    if count == 1:
        return np.asarray(members[[0]].toarray().T)
    from sklearn.cluster import kmeans_plusplus

    members.indices, members.indptr = members.indices.astype(np.int32), members.indptr.astype(np.int32)
    return np.ascontiguousarray(kmeans_plusplus(members, min(count, members.shape[0]), random_state=0)[0].T)
