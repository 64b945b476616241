"""SigLIP 2: the default encoder, of both pictures and words."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tagwright.photo import Array
from tagwright.vision.checkpoint import WEIGHTS, Checkpoint
from tagwright.vision.encoder import SIDE, Encoder, unit
from tagwright.vision.runtimes import Network, OnnxRuntime
from tagwright.vision.text_cache import STORED, TextCache


class SigLIP2(Encoder):
    name = "siglip2"
    dimensions = 768
    reads_text = True
    checkpoint = Checkpoint(
        "google/siglip2-base-patch16-224",
        "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
        {"tokenizer.json": 34_363_039, WEIGHTS: 1_500_800_904},
    )

    def embed_texts(self, texts: Sequence[str]) -> Array:
        texts = [text.lower() for text in texts]
        cache = TextCache(self._folder / "texts.1.sqlite")
        known = cache.get(texts)
        for text in texts:
            if text not in known:
                tokenizer, weights, network = self._once(self._text_tower)
                tokens = weights["text_model.embeddings.token_embedding.weight"][
                    tokenizer.encode(text).ids[:64]
                ]
                tokens = tokens + weights["text_model.embeddings.position_embedding.weight"]
                [vector] = network.run(tokens=tokens[None], log_counts=np.zeros((1, 1, 1, 64), np.float32))
                known[text] = unit(vector[0]).astype(STORED)
                cache.put({text: known[text]})
        return unit(np.array([known[text] for text in texts]).reshape(-1, self.dimensions))

    def _text_tower(self) -> tuple[Any, dict[str, Array], Network]:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(self.checkpoint.fetch(self._progress)["tokenizer.json"]).compile()
        network = OnnxRuntime(self._graphs.get("texts-float32", lambda: self._build(texts=True)))
        return tokenizer, self.checkpoint.tensors(self._progress), network

    def _picture_network(self) -> Network:
        return OnnxRuntime(self._graphs.get("pictures-float32", self._build))

    def _build(self, texts: bool = False) -> bytes:
        from tagwright.vision.transformer import Tower

        tower = Tower(self.checkpoint.tensors(self._progress))
        return tower.graph.finish({"vector": tower.for_texts() if texts else tower.for_pictures(SIDE)})
