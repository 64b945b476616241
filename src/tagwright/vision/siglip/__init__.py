"""SigLIP 2: the default encoder, of both pictures and words."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

import numpy as np

from tagwright.photo import Array
from tagwright.vision.checkpoint import WEIGHTS, Checkpoint
from tagwright.vision.decoding.pool import WORKERS
from tagwright.vision.encoder import Encoder, unit
from tagwright.vision.networks import Recipe
from tagwright.vision.runtimes import Network
from tagwright.vision.siglip import probes, shipped
from tagwright.vision.siglip.tokens import BATCH, TABLE, Tokenizer
from tagwright.vision.text_cache import STORED, TextCache, digests_of

if TYPE_CHECKING:
    from tagwright.vision.siglip.towers import Tower

FAITHFUL = 0.98
"""Vectors with at least this cosine to the float ones may be mixed with them."""
_TOKENIZER = "tokenizer.model"
_KEPT_AT_ONCE = 16 * BATCH * WORKERS


class SigLIP2(Encoder):
    name = "siglip2"
    dimensions = 768
    reads_text = True
    checkpoint = Checkpoint(
        "google/siglip2-base-patch16-224",
        "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
        {_TOKENIZER: 4_241_003, WEIGHTS: 1_500_800_904},
    )

    def embed_texts(self, texts: Sequence[str]) -> Array:
        texts = [text.lower() for text in texts]
        digests, first, places = np.unique(digests_of(texts), return_index=True, return_inverse=True)
        vectors = np.empty((len(digests), self.dimensions), np.float32)
        cache = TextCache(self._folder, "exact-texts" if self._exact else "texts", self.dimensions)
        missing = np.arange(len(digests))
        for look_up in [cache.get] if self._exact else [shipped.starter_vectors, cache.get]:
            found, known = look_up(digests[missing])
            vectors[missing[found]] = known
            missing = missing[~found]
        for fresh in self._compute([texts[index] for index in first[missing]]):
            done, missing = np.split(missing, [len(fresh)])
            vectors[done] = fresh
            cache.put(digests[done], fresh)
        return unit(vectors)[places]

    def tokenizer(self) -> Tokenizer:
        model = self.checkpoint.fetch(self._progress)[_TOKENIZER]
        return Tokenizer(model, self.checkpoint.tensors(self._progress)[TABLE])

    def tower(self, *, int8: bool = False) -> "Tower":
        from tagwright.vision.siglip.int8 import Int8Tower
        from tagwright.vision.siglip.towers import Tower

        weights = self.checkpoint.tensors(self._progress)
        return Int8Tower(weights, shipped.load(shipped.CALIBRATION)) if int8 else Tower(weights)

    def _compute(self, texts: Sequence[str]) -> Iterator[Array]:
        """The texts' vectors as they are stored, a second's work at a time."""
        if not texts:
            return
        tokenizer, network = self._once(self.tokenizer), self._once(self._text_network)

        def embed(batch: Sequence[str]) -> Array:
            return network.run(tokens=tokenizer.rows(batch))[0][: len(batch)]

        with (
            ThreadPoolExecutor(2 * WORKERS, "embed") as threads,
            self._progress.task("Embedding new keywords", len(texts), "keywords") as advance,
        ):
            for part in _parts(texts, _KEPT_AT_ONCE):
                yield unit(np.concatenate(list(threads.map(embed, _parts(part, BATCH))))).astype(STORED)
                advance(len(part))

    def _text_network(self) -> Network:
        def is_faithful(network: Network) -> bool:
            [vectors] = network.run(tokens=self._once(self.tokenizer).rows(probes.TEXTS))
            return _agree(vectors, "texts")

        return self._network("texts", lambda tower: tower.texts(), is_faithful)

    def _picture_network(self) -> Network:
        def is_faithful(network: Network) -> bool:
            vectors = [self._vector(network, picture[None]) for picture in probes.pictures()]
            return _agree(np.stack(vectors), "pictures")

        return self._network("pictures", lambda tower: tower.pictures(), is_faithful)

    def _network(
        self, name: str, graph: Callable[["Tower"], bytes], is_faithful: Callable[[Network], bool]
    ) -> Network:
        int8 = None if self._exact else lambda: graph(self.tower(int8=True))
        return self._networks.quickest(Recipe(name, lambda: graph(self.tower()), int8, is_faithful))


def _agree(vectors: Array, kind: str) -> bool:
    cosines = (unit(vectors) * shipped.load(shipped.CALIBRATION)[kind]).sum(axis=1)
    return bool(cosines.mean() >= FAITHFUL)


def _parts(texts: Sequence[str], size: int) -> list[Sequence[str]]:
    return [texts[start : start + size] for start in range(0, len(texts), size)]
