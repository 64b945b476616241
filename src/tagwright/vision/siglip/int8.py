"""The towers with their large products in 8 bits.

A few channels of a transformer's activations are far larger than the rest, so each channel gets its own
step, and the steps are folded into the weights (SmoothQuant). scripts/calibrate_int8.py chooses them.
"""

from collections.abc import Mapping

import numpy as np

from tagwright.photo import Array
from tagwright.vision.graph import Value
from tagwright.vision.siglip.towers import Tower


def weight_steps(weight: Array) -> Array:
    """The finest step for each row at which no CPU saturates.

    Without VNNI, x86 adds the products of two neighbouring weights in 16 bits. Activations reach 255, so
    two neighbours must add up to 128 at most; rounding can add 1 to the 127 aimed at here.
    """
    pairs = np.abs(weight[:, ::2] + weight[:, 1::2]).max(axis=1)
    return np.maximum(np.maximum(pairs, np.abs(weight).max(axis=1)), 1e-20) / 127  # type: ignore[no-any-return]


class Int8Tower(Tower):
    merged = 68

    def __init__(self, weights: Mapping[str, Array], calibration: Mapping[str, Array]) -> None:
        """For each int8 site, `calibration` has three rows: each channel's step, code for zero, and mean."""
        super().__init__(weights)
        self._calibration = calibration

    def project(self, x: Value, site: str, layers: list[tuple[Array, Array]]) -> list[Value]:
        if site not in self._calibration:
            return super().project(x, site, layers)
        op = self.graph.op
        step, zero, mean = self._calibration[site].astype(np.float32)
        as_bytes = np.array(1.0), np.array(0, np.uint8)
        codes = op("QuantizeLinear", op("Add", op("Mul", x, 1 / step), zero), *as_bytes)
        codes = op("DequantizeLinear", codes, *as_bytes)
        outputs = []
        for weight, bias in layers:
            scaled = weight * step
            steps = weight_steps(scaled)
            rounded = np.rint(scaled / steps[:, None])
            # The bias takes away the codes for zero, and the mean error of rounding the weights.
            shift = weight @ mean - steps * (rounded @ (mean / step + zero).astype(np.float64))
            matrix = op("DequantizeLinear", rounded.astype(np.int8), steps, axis=0)
            outputs.append(op("Add", op("MatMul", codes, op("Transpose", matrix, perm=[1, 0])), bias + shift))
        return outputs
