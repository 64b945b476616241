"""The numbers that scripts compute once and the package carries."""

from functools import cache
from pathlib import Path

import numpy as np

from tagwright.photo import Array

CALIBRATION = Path(__file__).with_name("calibration.npz")
"""From scripts/calibrate_int8.py: each int8 site's scales, and the probes' float vectors."""
STARTER = Path(__file__).with_name("starter.npz")
"""From scripts/embed_starter_words.py: texts' digests, and their vectors as `centre + step * codes`."""


@cache
def load(path: Path) -> dict[str, Array]:
    with np.load(path) as arrays:
        return dict(arrays)


def starter_vectors(digests: Array) -> tuple[Array, Array]:
    """Which of the texts have a shipped vector, and those vectors."""
    starter = load(STARTER)
    rows = np.searchsorted(starter["digests"], digests) % len(starter["digests"])
    found = starter["digests"][rows] == digests
    return found, starter["centre"] + starter["step"] * starter["codes"][rows[found]]
