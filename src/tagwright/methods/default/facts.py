"""The names of a photo's circumstances: its place, date and camera."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from tagwright.lexicon import Gazetteer, Nearby, Place
from tagwright.lexicon.countries import ALIASES
from tagwright.methods.default.kinds import MONTHS, SEASONS, Kind
from tagwright.methods.default.mentions import FIELDS, TextMentions
from tagwright.photo import Array, Batch

_BORDER_KM, _TOWN_KM = 150, 15

_OTHER_NAMES = defaultdict(list, {"autumn": ["fall"]})
for _other, _name in ALIASES.items():
    _OTHER_NAMES[_name].append(_other)


class Fact(NamedTuple):
    row: int
    word: str
    kind: Kind
    source: str
    """gps, text, date, camera or picture."""
    strength: float
    within: Mapping[Kind, str]
    """The wider things that hold it, such as a town's country."""
    alias: bool = False
    """Another name for the same thing, offered only if it is already a tag."""

    @property
    def from_photo(self) -> bool:
        """Whether it comes from the photo's own text or place."""
        return self.source in ("gps", "text")


def facts_of(photos: Batch, places: Array, text: TextMentions, gazetteer: Gazetteer) -> list[Fact]:
    facts = [*_places(places, gazetteer), *_named_places(text, gazetteer)]
    southern = (places[:, 0] < 0).tolist()
    for row, (taken, camera) in enumerate(
        zip(photos["taken"].to_list(), photos["camera"].to_list(), strict=True)
    ):
        if taken:
            season, year = SEASONS[(taken.month // 3 + 2 * southern[row]) % 4], {Kind.YEAR: str(taken.year)}
            facts.append(Fact(row, str(taken.year), Kind.YEAR, "date", 1, {}))
            facts.append(Fact(row, MONTHS[taken.month - 1].title(), Kind.MONTH, "date", 1, year))
            facts.append(Fact(row, season, Kind.SEASON, "date", 1 if taken.month % 3 else 0.5, year))
        if camera and (words := camera.split()):
            names = {" ".join(words): 0.4, " ".join(words[1:]): 0.5, words[-1]: 0.7, words[0]: 1}
            facts += [
                Fact(row, name, Kind.CAMERA, "camera", strength, {}) for name, strength in names.items()
            ]
    facts += [
        fact._replace(word=other, alias=True) for fact in facts for other in _OTHER_NAMES.get(fact.word, ())
    ]
    return [fact for fact in facts if fact.word]


def _places(places: Array, gazetteer: Gazetteer) -> Iterator[Fact]:
    for row, near in enumerate(gazetteer.near(*places.T)):
        if near and near.town_km < _BORDER_KM:
            areas = within(near)
            if near.town_km < _TOWN_KM:
                strength = _size(near.city_population) / (1 + near.town_km / 10)
                yield Fact(row, near.city, Kind.CITY, "gps", strength, areas)
                if near.town != near.city:
                    yield Fact(row, near.town, Kind.CITY, "gps", 0.1, areas)
            yield from (Fact(row, name, kind, "gps", 1, areas) for kind, name in areas.items())


def _named_places(text: TextMentions, gazetteer: Gazetteer) -> Iterator[Fact]:
    """The places that the text names, and the areas that hold them."""
    described, in_folder = (text.fields == FIELDS.index(field) for field in ("description", "folder"))
    standing_out = (text.shape["letters"] > 1) & (text.shape["early"] > 0.2) & (text.words <= 3)
    names = np.flatnonzero(
        standing_out & np.where(described, text.shape["whole_name"], text.is_name | in_folder)
    )
    _, first, same = np.unique(text.terms[names], return_index=True, return_inverse=True)
    places = [gazetteer.named(text.text(index)) for index in names[first].tolist()]
    for index, place in zip(names.tolist(), map(places.__getitem__, same.tolist()), strict=True):
        if place:
            row, areas = int(text.rows[index]), within(place)
            strength = _size(place.population) * (0.6 if described[index] else 1)
            if place.kind == "town":
                yield Fact(row, place.name, Kind.CITY, "text", strength, areas)
            yield from (
                Fact(row, areas[kind], kind, "text", strength, areas) for kind in (Kind.REGION, Kind.COUNTRY)
            )


def within(place: Nearby | Place) -> dict[Kind, str]:
    region = "" if place.region[-1:].isdigit() else place.region  # no one tags "Province 4"
    return {Kind.REGION: region, Kind.COUNTRY: place.country, Kind.CONTINENT: place.continent}


def _size(population: int) -> float:
    """From 0.2 for a village to 1 for ten million people."""
    return max(0.2, math.log10(population + 1) / 5 - 0.4)
