"""The base of the three methods: every training photo as a short feature vector."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import ClassVar

import numpy as np

from tagwright.errors import UsageError
from tagwright.methods import scoring
from tagwright.methods.base import Arrays, Method, Query, Setting
from tagwright.methods.wtr.coding import Projection, codebook, squared_distances, squared_lengths, vlad
from tagwright.methods.wtr.descriptors import REMEMBERED, Describer
from tagwright.photo import Array
from tagwright.stats.arrays import flatten, unflatten
from tagwright.stats.corpus import Corpus
from tagwright.stats.history import Histories
from tagwright.stats.rows import Rows

_FITTED_ON = REMEMBERED // 2
_AT_ONCE = 500
_DISTANCES_AT_ONCE = 5_000_000


@dataclass(frozen=True)
class Options:
    """`Setting.parameters` overrides them by name; scripts/tune.py chose them."""

    centres: int = 16
    """Of each layer's VLAD."""
    dimensions: int = 32
    neighbours: int = 10
    delta: float = 0.8
    """`walk`: the share of visual similarity in eq. 5."""
    clusters: float = 0.3
    """`wtr`: their number, as a multiple of the root of the number of photos."""


class Coder:
    """Codes picture files if it has codebooks, and else the vectors that photos come with."""

    def __init__(self, learned: Arrays, describer: Describer) -> None:
        self.codebooks = [learned[name] for name in sorted(learned) if name.startswith("codebook.")]
        self._learned, self._describer = learned, describer

    def code(self, photos: Rows) -> tuple[Array, Array]:
        """The positions of the photos that have features, and those features."""
        projection = unflatten(Projection, self._learned, "projection.")
        positions, features = [np.zeros(0, int)], [np.zeros((0, projection.axes.shape[1]), np.float32)]
        for at, long in self.long_vectors(photos):
            positions.append(at)
            features.append(projection.reduce(long))
        return np.concatenate(positions), np.concatenate(features)

    def long_vectors(self, photos: Rows) -> Iterator[tuple[Array, Array]]:
        if not self.codebooks:
            if photos.dimensions:
                yield np.flatnonzero(photos.vectors.lengths), photos.vectors.values
            return
        at = np.flatnonzero(photos.images.lengths)
        described = zip(at, self._describer.describe(photos.images.take(at).texts()), strict=True)
        coded = (
            (n, np.concatenate([*map(vlad, layers, self.codebooks)])) for n, layers in described if layers
        )
        while part := list(islice(coded, _AT_ONCE)):
            yield np.array([n for n, _ in part]), np.stack([vector for _, vector in part])


class FeatureMethod(Method):
    """Its `features` are those of the corpus's `rows`."""

    needs_pixels = True
    defaults: ClassVar[Options] = Options()

    def __init__(self, corpus: Corpus, learned: Arrays, setting: Setting) -> None:
        super().__init__(corpus, learned, setting)
        self.options, self.coder = scoring.tuned(self.defaults, setting), Coder(learned, Describer(setting))
        self.rows, self.features = learned["rows"], learned["features"]

    @classmethod
    def learn(cls, corpus: Corpus, setting: Setting) -> Arrays:
        options, rows = scoring.tuned(cls.defaults, setting), corpus.rows
        tagged = rows.tags.lengths > 0
        if not tagged.any():
            raise UsageError("This method needs tagged photos to compare with, and none has tags.")
        files = np.flatnonzero(tagged & (rows.images.lengths > 0))
        describer = Describer(setting)
        learned = _codebooks(rows.images.take(_sample(files)).texts(), options.centres, describer)
        usable = files if learned else np.flatnonzero(tagged & (rows.vectors.lengths > 0))
        if not len(usable):
            raise scoring.needs_pixels("a folder of photos, or a table with images or vectors")
        coder = Coder(learned, describer)
        sample = np.concatenate([long for _, long in coder.long_vectors(rows.take(_sample(usable)))])
        learned |= flatten(Projection.learn(sample, options.dimensions), "projection.")
        found, features = [], []
        with setting.progress.task("Coding pictures", len(usable)) as advance:
            for block, photos in corpus.blocks(usable):
                at, coded = coder.code(photos)
                found.append(block[at])
                features.append(coded)
                advance(len(block))
        return learned | {"rows": np.concatenate(found), "features": np.concatenate(features)}

    def code(self, query: Query) -> tuple[Array, Array]:
        photos = query.rows
        if self.coder.codebooks:
            scoring.require_pixels(
                self.corpus, len(photos.images.values) > 0, "picture files, as it was trained on"
            )
        else:
            scoring.require_pixels(self.corpus, photos.dimensions > 0, "vectors, as it was trained on")
        return self.coder.code(photos)

    def distances(self, asked: Array, histories: Histories, among: slice = slice(None)) -> Iterator[Array]:
        """Squared, to the training photos, some queries at a time. A forgotten user's are infinitely far."""
        features = self.features[among]
        step = _DISTANCES_AT_ONCE // max(len(features), 1) + 1
        gone = np.flatnonzero(~histories.usable(self.rows[among])) if histories.forgotten else slice(0)
        for start in range(0, len(asked), step):
            distances = squared_distances(asked[start : start + step], features, self._lengths[among])
            distances[:, gone] = np.inf
            yield distances

    @cached_property
    def _lengths(self) -> Array:
        return squared_lengths(self.features)


def _sample(rows: Array) -> Array:
    return rows[:: len(rows) // _FITTED_ON + 1]


def _codebooks(paths: list[str], centres: int, describer: Describer) -> dict[str, Array]:
    layers = zip(*filter(None, describer.describe(paths)), strict=True)
    return {f"codebook.{number}": codebook(list(layer), centres) for number, layer in enumerate(layers)}
