"""Token merging (Bolya et al. 2023): patches that look alike go on as one token, and cost as one."""

import numpy as np
from onnx import TensorProto

from tagwright.vision.graph import Graph, Value


def merge_alike(graph: Graph, x: Value, looks: Value, tokens: int, merged: int) -> tuple[Value, Value]:
    """Average the `merged` even tokens that are most like an odd one into it.

    Gives the remaining tokens, and the logarithm of how many patches each stands for. Added to attention
    scores, that lets a token weigh as much as its patches did.
    """
    op, half = graph.op, tokens // 2

    def halves(value: Value) -> list[Value]:
        rows = op("Reshape", value, [tokens, -1])
        return [op("Gather", rows, np.arange(first, tokens, 2)) for first in (0, 1)]

    even, odd = halves(x)
    even_looks, odd_looks = halves(op("LpNormalization", looks, axis=2))
    likeness = op("MatMul", even_looks, op("Transpose", odd_looks))
    order = graph.descending(op("ReduceMax", likeness, [1], keepdims=0), half)
    going, staying = op("Slice", order, [0], [merged]), op("Slice", order, [merged], [half])
    partners = op("Gather", op("ArgMax", likeness, axis=1, keepdims=0), going)
    joins = op("Cast", op("Equal", np.arange(half)[:, None], partners), to=TensorProto.FLOAT)
    counts = op("Add", op("ReduceSum", joins, [1]), np.array(1.0))
    means = op("Div", op("Add", odd, op("MatMul", joins, op("Gather", even, going))), counts)
    x = op("Concat", op("Gather", even, staying), means, axis=0)
    emphasis = op("Concat", np.zeros(half - merged), op("Reshape", op("Log", counts), [half]), axis=0)
    return op("Unsqueeze", x, [0]), emphasis
