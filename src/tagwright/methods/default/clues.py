"""What a photo says about itself, as terms that can be counted against tags."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Self

import numpy as np

from tagwright.photo import Array
from tagwright.stats.ragged import Ragged, first_of_runs, pair
from tagwright.stats.rows import Rows

_CELL_DEGREES = np.array([0.001, 0.004, 0.016, 0.1, 0.5, 3.0])
_CLOSE_CELLS = 3


class Source(IntEnum):
    TITLE = 0
    """With the names of the folder or albums, and a classifier's labels."""
    DESCRIPTION = 1
    SPOT = 2
    AREA = 3
    TAG = 4


@dataclass(frozen=True)
class Clues:
    """Distinct (photo, term) pairs in order. A word in both title and description counts as the title's."""

    rows: Array
    terms: Array
    sources: Array

    @classmethod
    def of(cls, photos: Rows) -> Self:
        parts = [
            *((text.rows, text.values, Source.TITLE) for text in headlines(photos)),
            (photos.description.rows, photos.description.values, Source.DESCRIPTION),
            *_cells(photos.places),
            (photos.tags.rows, tag_clues(photos.tags.values), Source.TAG),
        ]
        keys = np.concatenate([pair(rows, terms) << 3 | source for rows, terms, source in parts])
        keys.sort()
        keys = keys[first_of_runs(keys >> 3)]
        return cls((keys >> 35).astype(np.int32), (keys >> 3).astype(np.uint32), (keys & 7).astype(np.int8))


def headlines(photos: Rows) -> tuple[Ragged, ...]:
    return photos.title, photos.group_words, photos.visual_tags


def tag_clues(tags: Array) -> Array:
    return _salted(tags, 2)


def _cells(places: Array) -> list[tuple[Array, Array, Source]]:
    """Two staggered map cells at each scale, so that neighbours across a border still share one."""
    rows = np.flatnonzero(np.isfinite(places).all(axis=1))
    sizes, shifts = np.repeat(_CELL_DEGREES, 2), np.tile([0, 0.5], len(_CELL_DEGREES))
    lat, lon = np.floor(places[rows].T[:, :, None] / sizes + shifts).astype(np.int64)
    terms = _salted((lat << 24) + (lon << 4) + np.arange(len(sizes)), 3)
    close, wide = np.hsplit(terms, [2 * _CLOSE_CELLS])
    return [
        (np.repeat(rows, close.shape[1]), close.ravel(), Source.SPOT),
        (np.repeat(rows, wide.shape[1]), wide.ravel(), Source.AREA),
    ]


def _salted(numbers: Array, salt: int) -> Array:
    mixed = (numbers.astype(np.uint64) * np.uint64(16) + np.uint64(salt)) * np.uint64(0x9E3779B97F4A7C15)
    terms: Array = ((mixed ^ (mixed >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)) >> np.uint64(32)
    return terms.astype(np.uint32)
