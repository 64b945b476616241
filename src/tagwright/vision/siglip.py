"""SigLIP 2: the default encoder, of both pictures and words."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from tagwright.photo import Array
from tagwright.vision.checkpoint import WEIGHTS, Checkpoint
from tagwright.vision.encoder import SIDE, Encoder, unit
from tagwright.vision.runtimes import Network, OnnxRuntime, OpenVino
from tagwright.vision.text_cache import STORED, TextCache


class SigLIP2(Encoder):
    name = "siglip2"
    dimensions = 768
    reads_text = True
    checkpoint = Checkpoint(
        "google/siglip2-base-patch16-224",
        "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
        {"tokenizer.model": 4_241_003, WEIGHTS: 1_500_800_904},
    )

    def embed_texts(self, texts: Sequence[str]) -> Array:
        texts = [text.lower() for text in texts]
        cache = TextCache(self._folder / "texts.1.sqlite")
        known = cache.get(texts)
        missing = list(dict.fromkeys(text for text in texts if text not in known))
        if missing:
            tokenizer, weights, network = self._once(self._text_tower)
            table = weights["text_model.embeddings.token_embedding.weight"]

            def embed(text: str) -> Array:
                ids = ([*tokenizer.encode(text)[:63], 1] + [0] * 64)[:64]
                return unit(network.run(tokens=table[ids][None])[0][0]).astype(STORED)

            with ThreadPoolExecutor(2) as threads:
                for start in range(0, len(missing), 64):
                    batch = missing[start : start + 64]
                    fresh = dict(zip(batch, threads.map(embed, batch), strict=True))
                    cache.put(fresh)
                    known |= fresh
        return unit(np.array([known[text] for text in texts]).reshape(-1, self.dimensions))

    def _text_tower(self) -> tuple[Any, dict[str, Array], Network]:
        from sentencepiece import SentencePieceProcessor

        tokenizer = SentencePieceProcessor(str(self.checkpoint.fetch(self._progress)["tokenizer.model"]))
        network = OpenVino(self._graphs.get("words-float32", lambda: self._build(texts=True)))
        return tokenizer, self.checkpoint.tensors(self._progress), network

    def _picture_network(self) -> Network:
        return OnnxRuntime(self._graphs.get("pictures-float32", self._build))

    def _build(self, texts: bool = False) -> bytes:
        from tagwright.vision.transformer import Tower

        tower = Tower(self.checkpoint.tensors(self._progress))
        return tower.graph.finish({"vector": tower.for_texts() if texts else tower.for_pictures(SIDE)})
