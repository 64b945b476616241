"""How often tags meet, within each group of users and over all photos (eq. 1, 2, 6, 7)."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Self

import numpy as np
from scipy.sparse import csr_array, vstack

from tagwright.methods.base import Setting
from tagwright.methods.scoring import most_used
from tagwright.partitions import PARTITION_ROWS
from tagwright.photo import Array
from tagwright.stats.arrays import release
from tagwright.stats.corpus import Corpus
from tagwright.stats.ragged import Ragged, find, pair
from tagwright.stats.sparse import Packed, incidence, keep, keys_of, rows_of, strongest, with_values

PARTNERS = 5
_FAVOURITES = 100


@dataclass(frozen=True)
class Counts:
    """A scope is a group, or the last: everyone."""

    seeds: Array
    """Keys of scope and tag, in order."""
    partners: Packed
    """A row for each of `seeds`: the tag itself and its strongest partners, with their eq. 1."""
    favourites: Packed
    """A row for each scope: its most used tags."""
    pairs: Array
    """Keys of two tags that meet, the lower first, in order."""
    together: Array
    """Parallel to `pairs`: the photos with both."""

    @classmethod
    def learn(cls, corpus: Corpus, group_of_user: Array, groups: int, setting: Setting) -> Self:
        width, group = len(corpus.vocabulary), group_of_user.astype(np.uint8)[corpus.owners]
        sizes = np.bincount(group, minlength=groups + 1)
        parts = setting.runner.map(partial(_count, width), _blocks(corpus, group, groups))
        everyone, summaries = csr_array((width, width), dtype=np.int32), []
        with setting.progress.task("Counting tags", len(corpus)) as advance:
            for scope, size in enumerate(sizes.tolist()):
                together = sum(
                    islice(parts, -(-size // PARTITION_ROWS)), csr_array((width, width), dtype=np.int32)
                )
                everyone = everyone + together
                summaries.append(_summary(scope, together if scope < groups else everyone, corpus))
                advance(size)
        seeds, partners, favourites = zip(*summaries, strict=True)
        met = keep(everyone, rows_of(everyone) < everyone.indices).sorted_indices()
        packed = (Packed.of(vstack(matrices, "csr")) for matrices in (partners, favourites))
        return cls(np.concatenate(seeds), next(packed), next(packed), keys_of(met), met.data)

    def cooccurrence(self, seeds: csr_array, scopes: Array) -> csr_array:
        """Eq. 2, summed over each photo's seeds. A seed that the group never used adds only itself."""
        at = find(self.seeds, pair(scopes[rows_of(seeds)], seeds.indices))
        known = keep(seeds, at >= 0)
        chosen = incidence(Ragged(known.indptr, np.arange(known.nnz)), known.nnz, known.data)
        return chosen @ self.partners.matrix()[at[at >= 0]] + keep(seeds, at < 0)

    def concurrence(self, first: Array, second: Array, uses: Array, photos: int) -> Array:
        """Eq. 6 and 7 for pairs of different tags. `uses` counts each tag's photos."""
        at = find(self.pairs, pair(np.minimum(first, second), np.maximum(first, second)))
        met = at >= 0
        logs = np.log([uses[first[met]], uses[second[met]]])
        apart = logs.max(axis=0) - np.log(self.together[at[met]])
        similarity = np.zeros(len(at))
        similarity[met] = np.exp(-apart / np.maximum(np.log(max(photos, 1)) - logs.min(axis=0), 1e-9))
        return similarity


def _blocks(corpus: Corpus, group: Array, groups: int) -> Iterator[Ragged]:
    """The photos' tags, scope by scope, a partition at a time."""
    tags = corpus.rows.tags
    for scope in range(groups + 1):
        rows = np.flatnonzero(group == scope)
        for start in range(0, len(rows), PARTITION_ROWS):
            yield tags.take(rows[start : start + PARTITION_ROWS])
    release([tags.offsets, tags.values])


def _count(width: int, tags: Ragged) -> csr_array:
    tagged = incidence(Ragged(tags.offsets.astype(np.int32), tags.values), width, np.ones_like(tags.values))
    return (tagged.T @ tagged).tocsr()


def _summary(scope: int, together: csr_array, corpus: Corpus) -> tuple[Array, csr_array, csr_array]:
    """A scope's seeds, their partners, and its favourites."""
    uses, rows = together.diagonal(), rows_of(together)
    itself = rows == together.indices
    best = strongest(keep(together, ~itself), PARTNERS) + keep(together, itself)
    shares = with_values(best, (best.data / uses[rows_of(best)]).astype(np.float32))
    used = np.flatnonzero(uses)
    favourites = most_used(csr_array(uses[None]), corpus.vocabulary.users, _FAVOURITES)
    return pair(np.full(len(used), scope), used), shares[used], favourites
