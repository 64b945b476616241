"""Writes an ONNX graph, operation by operation, from NumPy weights."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from tagwright.photo import Array

Value = str
"""The name of a tensor in the graph."""

_OPSET = helper.make_opsetid("", 20)


class Graph:
    def __init__(self) -> None:
        self._model = onnx.ModelProto(opset_import=[_OPSET], ir_version=9)
        self._model.graph.name = "tagwright"

    def input(self, name: str, dtype: type[np.generic], shape: Sequence[int | str]) -> Value:
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._model.graph.input.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def op(self, kind: str, *inputs: Value | Array | list[int], **attributes: Any) -> Value:
        """Add an operation. Arrays and lists among its inputs become constants."""
        names = [item if isinstance(item, str) else self._constant(item) for item in inputs]
        output = f"{kind}{len(self._model.graph.node)}"
        self._model.graph.node.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def descending(self, values: Value, count: int) -> Value:
        """The places of the `count` largest values, the largest first."""
        places = f"{self.op('TopK', values, [count])}.places"
        self._model.graph.node[-1].output.append(places)
        return places

    def picture(self, side: int, mean: Sequence[float], deviation: Sequence[float]) -> Value:
        """Take one RGB picture as bytes; give it standardised, channels first."""
        pixels = self.input("pixels", np.uint8, [1, side, side, 3])
        planes = self.op("Transpose", self.op("Cast", pixels, to=onnx.TensorProto.FLOAT), perm=[0, 3, 1, 2])
        centred = self.op("Sub", planes, 255 * np.reshape(mean, (1, 3, 1, 1)))
        return self.op("Mul", centred, 1 / (255 * np.reshape(deviation, (1, 3, 1, 1))))

    def output(self, name: str, value: Value) -> None:
        self._model.graph.node.append(helper.make_node("Identity", [value], [name]))
        self._model.graph.output.append(helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None))

    def finish(self, outputs: Mapping[str, Value]) -> bytes:
        for name, value in outputs.items():
            self.output(name, value)
        return bytes(self._model.SerializeToString())

    def _constant(self, values: Array | list[int]) -> Value:
        array = np.asarray(values)
        if array.dtype.kind == "f":
            array = array.astype(np.float32, copy=False)
        name = f"constant{len(self._model.graph.initializer)}"
        self._model.graph.initializer.append(numpy_helper.from_array(array, name))
        return name
