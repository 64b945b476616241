"""Visual tags for photos that come with none: the words that the encoder finds closest to the picture."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from tagwright.methods.base import Setting
from tagwright.photo import Array
from tagwright.stats.corpus import Corpus
from tagwright.stats.nearest import highest
from tagwright.stats.ragged import Ragged, offsets_of
from tagwright.stats.rows import Rows
from tagwright.stats.sparse import incidence

MOST_LABELS = 2_000
_CENTRED_ON = 10_000


@dataclass(frozen=True)
class Labeller:
    """Labels pictures with some of the vocabulary's tags."""

    tags: Array
    vectors: Array
    usual: Array
    """Each tag's mean cosine with the training pictures. Some words are close to every picture."""

    @classmethod
    def learn(cls, corpus: Corpus, setting: Setting) -> Self:
        """Over the most used tags. It knows none if the encoder cannot read."""
        pictures = corpus.rows.vectors.values
        if not (setting.encoder and setting.encoder.reads_text and len(pictures) and len(corpus.vocabulary)):
            return cls(np.zeros(0, np.int32), np.zeros((0, 0), np.float32), np.zeros(0, np.float32))
        tags = np.argsort(-corpus.vocabulary.photos, kind="stable")[:MOST_LABELS].astype(np.int32)
        vectors = setting.encoder.embed_keywords([corpus.vocabulary.name(tag) for tag in tags])
        sample = pictures[:: len(pictures) // _CENTRED_ON + 1]
        return cls(tags, vectors, vectors @ (sample.sum(axis=0) / (len(sample) + 1)))

    def label(self, photos: Rows, width: int, count: int, sharpness: float, centring: float) -> csr_array:
        """The `count` best tags of each photo with a vector and no visual tags, with their confidence."""
        wanted = (photos.vectors.lengths > 0) & (photos.visual_tags.lengths == 0)
        if not (len(self.tags) and wanted.any()):
            return csr_array((len(photos), width), dtype=np.float32)
        pictures = photos.vectors.take(np.flatnonzero(wanted)).values
        best, confidences = closest_words(pictures, self.vectors, count, sharpness, centring * self.usual)
        labels = Ragged(offsets_of(wanted * best.shape[1]), self.tags[best].ravel())
        return incidence(labels, width, confidences.ravel())


def closest_words(
    pictures: Array, words: Array, count: int, sharpness: float, usual: Array | float = 0
) -> tuple[Array, Array]:
    """For each picture, the positions of its closest words and their confidence. The best has 1."""
    count = min(count, len(words))
    positions, confidences = [], []
    for part in np.split(pictures, range(1_000, len(pictures), 1_000)):
        best, found = highest(part @ words.T - usual, count)
        behind = found - found.max(axis=1, keepdims=True)
        positions.append(best)
        confidences.append(np.exp(sharpness * behind).astype(np.float32))
    return np.concatenate(positions), np.concatenate(confidences)
