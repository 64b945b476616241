"""The words, or the tags, that asked photos share with the photos of their windows."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from tagwright.methods.default.past import Past
from tagwright.photo import Array
from tagwright.stats.ragged import Ragged, find, numbered, pair

_SIEVE_SLOTS_A_TERM = 32


class Overlap:
    """`keys` are the asked (group, term) in order. `photos` have those at `shared`."""

    def __init__(self, past: Past, asked: Sequence[Ragged], had: Sequence[Ragged]) -> None:
        self._past = past
        self._rows = np.concatenate([part.rows for part in asked])
        self.has_terms = np.bincount(self._rows, minlength=len(past.links)) > 0
        terms = np.concatenate([part.values for part in asked])
        self.keys, self._asked = numbered(pair(past.group_of_row[self._rows], terms))
        self._lengths = sum(part.lengths for part in had)
        self.photos, self.shared = map(np.concatenate, zip(*map(self._met, had), strict=True))
        self.uses = np.bincount(self.shared, minlength=len(self.keys))
        sizes = past.windows.lengths[self.keys >> 32]
        self._rarity = np.log((sizes + 1) / (np.minimum(self.uses, sizes) + 0.5))

    def cosines(self) -> Array:
        """For each link, how much the two have in common, counting rare terms most."""
        links = self._past.links
        lengths = np.bincount(self._rows, minlength=len(links))[links.rows]
        shorter = np.minimum(1, lengths / (np.asarray(self._lengths)[links.values] + 1e-6), dtype=np.float32)
        return np.asarray(self._shares(self._rarity) * np.sqrt(shorter))

    def shares(self) -> Array:
        """For each link, the share that the past photo has of the asked terms that any has."""
        return self._shares(self._rarity * (self.uses > 0))

    def _shares(self, weights: Array) -> Array:
        past, weights = self._past, weights[self._asked]
        weights = weights / (np.bincount(self._rows, weights)[self._rows] + 1e-6)
        asked = csr_array((weights, (self._rows, self._asked)), (len(past.links), len(self.keys)))
        having = csr_array(
            (np.ones(len(self.shared)), (self.shared, self.photos)), (len(self.keys), len(past.photos))
        )
        met = asked @ having
        shares = np.zeros(len(past.links.values), np.float32)
        shares[np.repeat(past.links.offsets[:-1], np.diff(met.indptr)) + past.positions[met.indices]] = (
            met.data
        )
        return shares.clip(max=1)

    def _met(self, had: Ragged) -> tuple[Array, Array]:
        """Few terms are shared, so a sieve on their low bits spares most of the search."""
        mask = (1 << (_SIEVE_SLOTS_A_TERM * len(self.keys)).bit_length()) - 1
        sieve = np.zeros(mask + 1, bool)
        sieve[(self.keys + (self.keys >> 32)) & mask] = True
        groups = np.repeat(self._past.group_of_photo.astype(np.uint32), had.lengths)
        likely = np.flatnonzero(sieve.take((had.values + groups) & mask))
        shared = find(self.keys, pair(groups[likely], had.values[likely]))
        return had.offsets.searchsorted(likely[shared >= 0], "right") - 1, shared[shared >= 0]
