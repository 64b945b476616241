"""Lessons as one matrix, with a row for each (photo, candidate) pair."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from scripts.ranker.lessons import Lesson

_TABLE_WEIGHT = 2
_LIBRARY_BLUR = 0.06
_BLUR_OF_PHOTOS = 1.5  # a photo's own signals say most about which set it is from

# Each situation's weight within its set.
_OF_A_LIBRARY = {
    "new shoot": 0.5,
    "rest of shoot": 0.05,
    "next photo": 0.22,
    "some tags": 0.23,
    "shared": 0.04,
}
_OF_A_TABLE = {"table": 0.5, "small table": 0.2, "table, some tags": 0.07} | {
    situation: 0.23 * share for situation, share in _OF_A_LIBRARY.items()
}

# Cases too rare to be learned at their own weight: a signal, the value that it exceeds, and the factor.
# The factor goes by the signals and never by the answer, so the scores stay probabilities.
_STRESSED = (
    ("text.in_folder", 0, 8),
    ("kind.confirmed", 0, 3),
    ("own.hours", 0.8, 3),
    ("company.best", 0.7, 3),
    ("company.never", 1.5, 3),
)


@dataclass(frozen=True)
class Examples:
    """Blur is noise on the signals, which keeps a small set from being learned by heart."""

    names: list[str]
    blur_of_names: np.ndarray
    signals: np.ndarray
    right: np.ndarray
    weights: np.ndarray
    blur: np.ndarray
    rows_of: dict[str, slice]
    """By set."""

    @classmethod
    def of(cls, sets: Mapping[str, Sequence[Lesson]]) -> Self:
        lessons, weights, blurs, rows_of, start = [], [], [], {}, 0
        for name, its in sets.items():
            photos = Counter[str]()
            for one in its:
                photos[one.situation] += one.table.photo_count
            shares, weight, blur = (
                (_OF_A_TABLE, _TABLE_WEIGHT, 0) if "table" in photos else (_OF_A_LIBRARY, 1, _LIBRARY_BLUR)
            )
            lessons += its
            weights += [weight * shares[one.situation] / photos[one.situation] for one in its]
            blurs += [blur] * len(its)
            rows_of[name] = slice(start, start := start + sum(len(one.right) for one in its))
        of_photos = {name for one in lessons for name in one.table.of_photos}
        names = sorted(of_photos.union(*(one.table.signals for one in lessons)))
        sizes = [len(one.right) for one in lessons]
        signals, stress = _matrix(lessons, sizes, names), np.ones(sum(sizes))
        for name, least, factor in _STRESSED:
            if name in names:
                stress = np.maximum(stress, factor * (signals[:, names.index(name)] > least))
        return cls(
            names,
            np.float32([_BLUR_OF_PHOTOS if name in of_photos else 1 for name in names]),
            signals,
            np.concatenate([one.right for one in lessons]),
            np.repeat(weights, sizes) * stress,
            np.repeat(np.float32(blurs), sizes),
            rows_of,
        )


def _matrix(lessons: Sequence[Lesson], sizes: list[int], names: list[str]) -> np.ndarray:
    columns = {name: column for column, name in enumerate(names)}
    signals = np.zeros((sum(sizes), len(names)), np.float32)
    for one, block in zip(lessons, np.split(signals, np.cumsum(sizes)[:-1]), strict=True):
        for source, rows in ((one.table.signals, slice(None)), (one.table.of_photos, one.table.rows)):
            values = np.array([*source.values()], np.float32)
            block[:, [columns[name] for name in source]] = values[:, rows].T
    return signals
