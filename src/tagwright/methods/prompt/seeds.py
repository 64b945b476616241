"""What a photo says of itself, in the vocabulary's tags. The tags that a person gave it play no part."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from tagwright.methods.base import Setting
from tagwright.methods.prompt.options import Options
from tagwright.methods.visual_tags import Labeller
from tagwright.photo import Array
from tagwright.stats.corpus import Corpus
from tagwright.stats.ragged import Ragged, find, offsets_of, tally
from tagwright.stats.rows import Rows
from tagwright.stats.sparse import incidence, keep


@dataclass(frozen=True)
class Seeder:
    terms: Array
    """The distinct terms of the tags, in order."""
    tags: Ragged
    """The tags with each term."""
    labeller: Labeller

    @classmethod
    def learn(cls, corpus: Corpus, setting: Setting) -> Self:
        terms = corpus.vocabulary.terms
        distinct, counts = tally(terms.copy())
        tags = Ragged(offsets_of(counts), np.argsort(terms, kind="stable").astype(np.int32))
        return cls(distinct, tags, Labeller.learn(corpus, setting))

    def named(self, photos: Rows) -> csr_array:
        """Ones for the tags in the title or description."""
        return self._matched(photos.title).maximum(self._matched(photos.description))

    def seen(self, photos: Rows, options: Options) -> csr_array:
        """The visual tags, with their confidence."""
        once = photos.visual_tags.distinct()
        given = self._matched(photos.visual_tags.keep(once), photos.confidences.values[once])
        width = len(self.tags.values)
        seen = given + self.labeller.label(photos, width, options.labels, options.sharpness, options.centring)
        return keep(seen, seen.data > 1e-6)

    def seeds(self, options: Options, photos: Rows) -> csr_array:
        return self.named(photos).maximum(self.seen(photos, options))

    def _matched(self, terms: Ragged, confidences: Array | None = None) -> csr_array:
        at = find(self.terms, terms.values)
        known = (at >= 0) & (terms.values != 0)
        found, tags = terms.keep(known), self.tags.take(at[known])
        values = None if confidences is None else confidences[known][tags.rows]
        return incidence(Ragged(tags.offsets[found.offsets], tags.values), len(self.tags.values), values)
