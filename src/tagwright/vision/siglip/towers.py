"""SigLIP's two towers as ONNX graphs."""

from collections.abc import Mapping

import numpy as np

from tagwright.photo import Array
from tagwright.vision.encoder import SIDE
from tagwright.vision.graph import Graph, Value
from tagwright.vision.siglip.merging import merge_alike
from tagwright.vision.siglip.tokens import BATCH, LENGTH

WIDTH, HEADS, LAYERS, PATCH = 768, 12, 12, 16
HEAD_WIDTH = WIDTH // HEADS
PATCHES = (SIDE // PATCH) ** 2
MERGING_LAYER = 6
"""Of the layers tried, merging here saves most for the least change to the vector."""


class Tower:
    """Builds one graph, in floats."""

    merged = 0
    """How many of a picture's tokens are merged into others."""

    def __init__(self, weights: Mapping[str, Array]) -> None:
        self.graph = Graph()
        self.weights = weights

    def project(self, x: Value, site: str, layers: list[tuple[Array, Array]]) -> list[Value]:
        """Apply each (weight, bias) to `x`. Nearly all the arithmetic is here, so int8 overrides this."""
        return [self._affine(x, *layer) for layer in layers]

    def pictures(self) -> bytes:
        op, name = self.graph.op, "vision_model"
        planes = self.graph.picture(SIDE, mean=[0.5] * 3, deviation=[0.5] * 3)
        patches = op("Conv", planes, *self._layer(f"{name}.embeddings.patch_embedding"), strides=[PATCH] * 2)
        x = op("Transpose", op("Reshape", patches, [1, WIDTH, -1]), perm=[0, 2, 1])
        x = op("Add", x, self.weights[f"{name}.embeddings.position_embedding.weight"])
        emphasis = None
        for index in range(LAYERS):
            layer = f"{name}.encoder.layers.{index}"
            x = op("Add", x, self._attend(x, layer, emphasis))
            if index == MERGING_LAYER and self.merged:
                looks = self._norm(x, f"{layer}.layer_norm2")
                x, emphasis = merge_alike(self.graph, x, looks, PATCHES, self.merged)
            x = op("Add", x, self._feed_forward(x, layer))
        pooled = self._pool(self._norm(x, f"{name}.post_layernorm"), f"{name}.head", emphasis)
        return self.graph.finish({"vector": pooled})

    def texts(self) -> bytes:
        """Takes the tokens' rows of the token table, which is too large to put in the graph."""
        op, name = self.graph.op, "text_model"
        x = self.graph.input("tokens", np.float32, [BATCH, LENGTH, WIDTH])
        x = op("Add", x, self.weights[f"{name}.embeddings.position_embedding.weight"])
        for index in range(LAYERS):
            layer = f"{name}.encoder.layers.{index}"
            x = op("Add", x, self._attend(x, layer))
            if index == LAYERS - 1:  # only the last token is read
                x = op("Gather", x, [LENGTH - 1], axis=1)
            x = op("Add", x, self._feed_forward(x, layer))
        x = self._affine(self._norm(x, f"{name}.final_layer_norm"), *self._layer(f"{name}.head"))
        return self.graph.finish({"vectors": op("Reshape", x, [BATCH, WIDTH])})

    def _attend(self, x: Value, name: str, emphasis: Value | None = None) -> Value:
        op = self.graph.op
        layers = [self._layer(f"{name}.self_attn.{part}_proj") for part in "qkv"]
        layers[0] = (layers[0][0] * HEAD_WIDTH**-0.5, layers[0][1] * HEAD_WIDTH**-0.5)
        projected = self.project(self._norm(x, f"{name}.layer_norm1"), f"{name}.qkv", layers)
        query, key, value = (op("Reshape", part, [0, 0, HEADS, HEAD_WIDTH]) for part in projected)
        scores = op(
            "MatMul", op("Transpose", query, perm=[0, 2, 1, 3]), op("Transpose", key, perm=[0, 2, 3, 1])
        )
        mixed = op("MatMul", self._shares(scores, emphasis), op("Transpose", value, perm=[0, 2, 1, 3]))
        mixed = op("Reshape", op("Transpose", mixed, perm=[0, 2, 1, 3]), [0, 0, WIDTH])
        return self.project(mixed, f"{name}.out", [self._layer(f"{name}.self_attn.out_proj")])[0]

    def _feed_forward(self, x: Value, name: str) -> Value:
        normal = self._norm(x, f"{name}.layer_norm2")
        [hidden] = self.project(normal, f"{name}.fc1", [self._layer(f"{name}.mlp.fc1")])
        hidden = self.graph.op("Gelu", hidden, approximate="tanh")
        return self.project(hidden, f"{name}.fc2", [self._layer(f"{name}.mlp.fc2")])[0]

    def _pool(self, x: Value, name: str, emphasis: Value | None) -> Value:
        """Attention by one learned query. It is constant, so tokens are mixed first and projected after."""
        op = self.graph.op
        queries, keys, values = self.weights[f"{name}.attention.in_proj_weight"].reshape(3, HEADS, -1, WIDTH)
        query_bias, _, value_bias = self.weights[f"{name}.attention.in_proj_bias"].reshape(3, HEADS, -1)
        query = (queries @ self.weights[f"{name}.probe"].ravel() + query_bias) * HEAD_WIDTH**-0.5
        scores = op("Transpose", op("MatMul", x, np.einsum("hd,hdw->wh", query, keys)), perm=[0, 2, 1])
        mixed = op("Reshape", op("MatMul", self._shares(scores, emphasis), x), [HEADS, 1, WIDTH])
        x = op("Reshape", op("MatMul", mixed, values.transpose(0, 2, 1)), [1, WIDTH])
        x = self._affine(op("Add", x, value_bias.ravel()), *self._layer(f"{name}.attention.out_proj"))
        hidden = self._affine(self._norm(x, f"{name}.layernorm"), *self._layer(f"{name}.mlp.fc1"))
        hidden = op("Gelu", hidden, approximate="tanh")
        return op("Add", x, self._affine(hidden, *self._layer(f"{name}.mlp.fc2")))

    def _shares(self, scores: Value, emphasis: Value | None) -> Value:
        op = self.graph.op
        return op("Softmax", op("Add", scores, emphasis) if emphasis else scores, axis=-1)

    def _layer(self, name: str) -> tuple[Array, Array]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def _norm(self, x: Value, name: str) -> Value:
        return self.graph.op("LayerNormalization", x, *self._layer(name), epsilon=1e-6)

    def _affine(self, x: Value, weight: Array, bias: Array) -> Value:
        return self.graph.op("Add", self.graph.op("MatMul", x, weight.T), bias)
