"""Neighbour voting (eq. 3, 4)."""

import numpy as np
from scipy.sparse import csr_array

from tagwright.photo import Array
from tagwright.stats.corpus import Corpus
from tagwright.stats.ragged import Ragged
from tagwright.stats.sparse import incidence, rows_of, with_values


def votes(neighbours: Ragged, corpus: Corpus) -> csr_array:
    """For each list of corpus rows, its tags' votes less those that chance would give."""
    width, voters = len(corpus.vocabulary), len(neighbours.values)
    ballots = incidence(corpus.rows.tags.take(neighbours.values), width)
    counted = incidence(Ragged(neighbours.offsets, np.arange(voters)), voters) @ ballots
    shares: Array = corpus.vocabulary.photos[counted.indices] / len(corpus)
    return with_values(counted, counted.data - neighbours.lengths[rows_of(counted)] * shares)
