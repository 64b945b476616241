"""Kinds of keyword that describe a photo's circumstances rather than its picture."""

import re
from enum import IntEnum
from functools import lru_cache

import numpy as np

from tagwright.keywords import leaf
from tagwright.lexicon import Gazetteer
from tagwright.methods.default.table import is_tag
from tagwright.photo import Array
from tagwright.stats.vocabulary import Vocabulary

MONTHS = ["january", "february", "march", "april", "may", "june"]
MONTHS += ["july", "august", "september", "october", "november", "december"]
SEASONS = ("winter", "spring", "summer", "autumn")
_YEAR = re.compile(r"(19|20)\d\d")
_CAMERA = re.compile(
    r"canon|nikon|sony|olympus|fuji|pentax|panasonic|lumix|leica|ricoh|hasselblad|iphone|pixel\b|gopro|dji\b"
)
SMALLEST_CITY = 100_000  # the names of smaller towns are too often ordinary words


class Kind(IntEnum):
    OTHER = 0
    CITY = 1
    REGION = 2
    COUNTRY = 3
    CONTINENT = 4
    YEAR = 5
    MONTH = 6
    SEASON = 7
    CAMERA = 8


class Kinds:
    """Looks each tag up once."""

    def __init__(self, gazetteer: Gazetteer, trained_tags: int) -> None:
        self._gazetteer = gazetteer
        self._known = np.full(trained_tags, -1, np.int8)
        self.of_word = lru_cache(100_000)(self._of_word)

    def of(self, columns: Array, vocabulary: Vocabulary) -> Array:
        """A coined word is of no kind here."""
        trained = columns < len(self._known)
        kinds = np.where(is_tag(columns), -1, Kind.OTHER).astype(np.int8)
        kinds[trained] = self._known[columns[trained]]
        if (kinds < 0).any():
            unknown, positions = np.unique(columns[kinds < 0], return_inverse=True)
            found = [self.of_word(leaf(vocabulary.name(tag))) for tag in unknown]
            kinds[kinds < 0] = np.array(found)[positions]
            self._known[columns[trained]] = kinds[trained]
        return kinds

    def _of_word(self, word: str) -> Kind:
        word = word.casefold()
        if _YEAR.fullmatch(word):
            return Kind.YEAR
        if word in MONTHS:
            return Kind.MONTH
        if word in SEASONS or word == "fall":
            return Kind.SEASON
        if _CAMERA.match(word):
            return Kind.CAMERA
        place = self._gazetteer.named(word)
        if place is None or place.population < SMALLEST_CITY:
            return Kind.OTHER
        return Kind.CITY if place.kind == "town" else Kind[place.kind.upper()]
