"""Training photos by their description vectors, to serve as neighbours and as exemplars."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from scipy.sparse import csr_array, vstack

from tagwright.methods.base import Setting
from tagwright.methods.prompt.options import Options
from tagwright.methods.prompt.seeds import Seeder
from tagwright.photo import Array
from tagwright.stats.corpus import Corpus
from tagwright.stats.history import Histories
from tagwright.stats.ragged import Ragged, offsets_of, pair, spans, tally, unpair
from tagwright.stats.sparse import (
    Packed,
    incidence,
    keep,
    keys_of,
    paired_dots,
    rows_of,
    unit_rows,
    with_values,
)

MOST_PHOTOS = 2_000_000
_PHOTOS_FOR_SIGMA = 500


@dataclass(frozen=True)
class Pool:
    """Photos that have a seed, numbered group by group."""

    rows: Array
    """Their rows in the corpus."""
    bounds: Array
    """For each scope, its first photo and the one after its last."""
    weights: Array
    """Of each tag in a description vector."""
    vectors: Packed
    postings: Array
    """Keys of a seed and a photo that has it, in order."""
    tagged: Ragged
    """An even sample of the photos on which people put each tag."""
    sigma: Array
    """The median distance between two photos."""

    @classmethod
    def learn(
        cls,
        corpus: Corpus,
        seeder: Seeder,
        group_of_user: Array,
        groups: int,
        options: Options,
        setting: Setting,
    ) -> Self:
        rows, width = np.sort(corpus.sample(MOST_PHOTOS)), len(corpus.vocabulary)
        parts = []
        with setting.progress.task("Describing photos", len(rows)) as advance:
            blocks = (photos for _, photos in corpus.blocks(rows))
            for part in setting.runner.map(partial(seeder.seeds, options), blocks):
                parts.append(Packed.of(part).matrix())
                advance(part.shape[0])
        seeds, group = vstack(parts, "csr"), group_of_user[corpus.owners[rows]]
        order = np.flatnonzero((np.diff(seeds.indptr) > 0) & (corpus.rows.tags.lengths[rows] > 0))
        order = order[np.argsort(group[order], kind="stable")]
        rows, seeds = rows[order], seeds[order]

        starts = np.searchsorted(group[order], np.arange(groups + 1))
        bounds = np.column_stack([np.append(starts[:-1], 0), np.append(starts[1:], len(rows))])
        frequency = (np.bincount(seeds.indices, minlength=width) + 0.5) / (len(rows) + 1)
        weights = ((-np.log(frequency)) ** options.rarity).astype(np.float32)
        vectors = _vectors(seeds, weights)
        holders = incidence(corpus.rows.tags.take(rows), width).T.tocsr()
        lengths = np.diff(holders.indptr).astype(np.int64)
        taken = np.minimum(lengths, options.photos_a_tag)
        tagged = Ragged(offsets_of(taken), holders.indices[_spread(holders.indptr[:-1], lengths, taken)])
        postings = keys_of(vectors.T.tocsr())
        return cls(rows, bounds, weights, Packed.of(vectors), postings, tagged, _median_distance(vectors))

    def describe(self, seeds: csr_array) -> csr_array:
        return _vectors(seeds, self.weights)

    def cosines(self, asked: csr_array, scopes: Array, shortlist: int, histories: Histories) -> csr_array:
        """With photos of the query's scope that share a seed: at most `shortlist`, rarest seeds first."""
        rows = rows_of(asked)
        starts, ends = (
            np.searchsorted(self.postings, pair(asked.indices, b[rows])) for b in self.bounds[scopes].T
        )
        order = np.lexsort((ends - starts, rows))
        starts, lengths = starts[order], (ends - starts)[order]
        before = offsets_of(lengths)
        taken = np.clip(shortlist - (before[:-1] - before[asked.indptr[rows]]), 0, lengths)
        photos = unpair(self.postings[_spread(starts, lengths, taken)])[1]
        rows, photos = unpair(tally(pair(np.repeat(rows, taken), photos))[0])
        cosines = paired_dots(asked, rows, self.vectors.matrix(), photos)
        found = incidence(Ragged.from_rows(rows, photos, asked.shape[0]), len(self.rows), cosines)
        return keep(found, histories.usable(self.rows[photos])) if histories.forgotten else found


def _vectors(seeds: csr_array, weights: Array) -> csr_array:
    return unit_rows(with_values(seeds, seeds.data * weights[seeds.indices]))


def _spread(starts: Array, lengths: Array, taken: Array) -> Array:
    """`taken` evenly spaced positions within each span."""
    steps = np.repeat(lengths / np.maximum(taken, 1), taken)
    return np.asarray(
        np.repeat(starts, taken) + (spans(np.zeros_like(taken), taken) * steps).astype(np.int64)
    )


def _median_distance(vectors: csr_array) -> Array:
    sample = vectors[:: vectors.shape[0] // _PHOTOS_FOR_SIGMA + 1]
    cosines = (sample @ sample.T).toarray()[np.triu_indices(sample.shape[0], 1)]
    median = np.sqrt(max(0.0, 2 - 2 * float(np.median(cosines)))) if len(cosines) else 0.0
    return np.array(median if median > 1e-2 else 1.0)
