"""Inputs whose float vectors ship in the package, so that each machine can check its quicker graphs."""

import numpy as np

from tagwright.photo import Array
from tagwright.vision.encoder import KEYWORD_PROMPT, SIDE

TEXTS = [KEYWORD_PROMPT.format(word) for word in ("lighthouse", "herbstlaub", "京都", "anna's 40th birthday")]


def pictures() -> Array:
    """Four heaps of grainy discs, small ones most common, which have the statistics of photographs."""
    random = np.random.RandomState(0)  # NumPy promises that this generator's stream never changes
    rows, columns = np.ogrid[:SIDE, :SIDE]
    heaps = np.full((4, SIDE, SIDE, 3), 128.0)
    for heap in heaps:
        tint = random.uniform(-40, 40, 3)
        for radius in 120 / np.sqrt(np.arange(1, 150)):
            row, column = random.uniform(0, SIDE, 2)
            disc = (rows - row) ** 2 + (columns - column) ** 2 < radius**2
            heap[disc] = random.uniform(30, 220) + tint + random.uniform(-25, 25, 3)
    heaps += random.uniform(-8, 8, (4, SIDE, SIDE, 1))
    return heaps.clip(0, 255).astype(np.uint8)
