"""ResNet-18: the small encoder, and the source of local descriptors."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from tagwright.errors import FileError
from tagwright.photo import Array
from tagwright.vision.checkpoint import WEIGHTS, Checkpoint
from tagwright.vision.encoder import SIDE, Encoder
from tagwright.vision.networks import Recipe
from tagwright.vision.runtimes import Network


class ResNet18(Encoder):
    name = "resnet18"
    dimensions = 512
    checkpoint = Checkpoint(
        "timm/resnet18.a1_in1k", "491b427b45c94c7fb0e78b5474cc919aff584bbf", {WEIGHTS: 46_807_446}
    )

    def local_descriptors(self, paths: Iterable[str | Path]) -> Iterator[list[Array] | FileError]:
        """For each file, the feature maps of the four stages, each as (positions, channels)."""

        def stages(network: Network, frames: Array) -> list[Array]:
            _, *maps = network.run(pixels=frames[len(frames) // 2][None])
            return [np.ascontiguousarray(planes.reshape(planes.shape[1], -1).T) for planes in maps]

        return self._each_file(paths, stages)

    def _picture_network(self) -> Network:
        return self._networks.quickest(Recipe("pictures", self._build))

    def _build(self) -> bytes:
        from tagwright.vision.graph import Graph, Value

        weights, graph = self.checkpoint.tensors(self._progress), Graph()
        op = graph.op

        def convolve(x: Value, conv: str, norm: str, stride: int = 1) -> Value:
            """A convolution with the batch normalisation after it folded in."""
            gain = weights[f"{norm}.weight"] / np.sqrt(weights[f"{norm}.running_var"] + 1e-5)
            bias = weights[f"{norm}.bias"] - weights[f"{norm}.running_mean"] * gain
            kernel = weights[f"{conv}.weight"] * gain[:, None, None, None]
            return op("Conv", x, kernel, bias, strides=[stride] * 2, pads=[kernel.shape[-1] // 2] * 4)

        def block(x: Value, name: str, stride: int) -> Value:
            inner = op("Relu", convolve(x, f"{name}.conv1", f"{name}.bn1", stride))
            if stride > 1:
                x = convolve(x, f"{name}.downsample.0", f"{name}.downsample.1", stride)
            return op("Relu", op("Add", convolve(inner, f"{name}.conv2", f"{name}.bn2"), x))

        x = graph.picture(SIDE, mean=[0.485, 0.456, 0.406], deviation=[0.229, 0.224, 0.225])
        x = op("Relu", convolve(x, "conv1", "bn1", stride=2))
        x = op("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
        stages = {}
        for stage, stride in {"layer1": 1, "layer2": 2, "layer3": 2, "layer4": 2}.items():
            x = stages[stage] = block(block(x, f"{stage}.0", stride), f"{stage}.1", 1)
        return graph.finish({"vector": op("GlobalAveragePool", x), **stages})
