"""Place names for coordinates, and places for names, offline."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
import numpy.typing as npt

from tagwright.lexicon import geonames
from tagwright.photo import Array

_FILE = "places-1.npz"  # numbered by the layout of its arrays
_STRIP_DEGREES = 0.1
_PAIRS_AT_ONCE = 2_000_000


@dataclass(frozen=True, slots=True)
class Nearby:
    """What lies around a point. Far from any town, as at sea, only the distance says so."""

    town: str
    city: str
    """The city of which the town is a district or suburb; otherwise the town itself."""
    region: str
    country: str
    continent: str
    town_km: float
    city_population: int


@dataclass(frozen=True, slots=True)
class Place:
    name: str
    kind: str
    """One of town, region, country and continent."""
    region: str
    country: str
    continent: str
    population: int
    """Of an area, the sum over its listed towns."""


class Gazetteer:
    """The world's towns of about 1,000 people or more, from GeoNames. An unknown name is empty."""

    def __init__(self, cache: Path) -> None:
        self.cache = cache

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        return Gazetteer, (self.cache,)

    @cached_property
    def _arrays(self) -> dict[str, Array]:
        return _load(self.cache / _FILE)

    def near(self, lats: npt.ArrayLike, lons: npt.ArrayLike) -> list[Nearby | None]:
        """One answer a point; none where a coordinate is missing or out of range."""
        lat, lon = np.asarray(lats, float), np.asarray(lons, float)
        found: list[Nearby | None] = [None] * len(lat)
        valid = np.flatnonzero((np.abs(lat) <= 90) & (np.abs(lon) <= 180))
        if not len(valid):
            return found
        arrays = self._arrays
        points = geonames.on_sphere(lat[valid], lon[valid])
        towns = self._nearest(lat[valid], points)
        cities = arrays["city"][towns]
        names: dict[int, list[Any]] = {
            town: [*map(self._name, (town, city, *arrays["within"][town].tolist()))]
            for town, city in set(zip(towns.tolist(), cities.tolist(), strict=True))
        }
        columns = valid, towns, self._km(points, towns), arrays["population"][cities]
        for index, town, *figures in zip(*(column.tolist() for column in columns), strict=True):
            found[index] = Nearby(*names[town], *figures)
        return found

    def named(self, name: str) -> Place | None:
        """The most populous place of that name, whatever its case, accents, spaces and punctuation."""
        arrays, key = self._arrays, geonames.name_key(name)
        at = arrays["keys"].searchsorted(key)
        if at == len(arrays["keys"]) or arrays["keys"][at] != key:
            return None
        row = arrays["key_rows"][at]
        region, country, continent = map(self._name, arrays["within"][row].tolist())
        kind, population = geonames.KINDS[arrays["kind"][row]], int(arrays["population"][row])
        return Place(self._name(row), kind, region, country, continent, population)

    def _nearest(self, lats: Array, points: Array) -> Array:
        """Search a band of latitude around each strip of points, and widen it for those that need more."""
        town_lats, town_points = self._arrays["town_lats"], self._arrays["points"]
        towns = np.zeros(len(lats), np.int64)
        left, width = np.argsort(lats), _STRIP_DEGREES
        while len(left):
            for strip in np.split(left, np.flatnonzero(np.diff(lats[left] // width)) + 1):
                start, stop = town_lats.searchsorted([lats[strip[0]] - width, lats[strip[-1]] + width])
                start = min(start, len(town_lats) - 1)
                band = town_points[start : max(stop, start + 1)]
                step = _PAIRS_AT_ONCE // len(band)
                for part in (strip[n : n + step] for n in range(0, len(strip), step)):
                    towns[part] = start + (points[part] @ band.T).argmax(axis=1)
            left = left[self._km(points[left], towns[left]) > np.radians(width) * geonames.EARTH_KM]
            width *= 4
        return towns

    def _km(self, points: Array, rows: Array) -> Array:
        chords = np.linalg.norm(points - self._arrays["points"][rows], axis=1)
        distances: Array = 2 * geonames.EARTH_KM * np.arcsin(np.minimum(chords / 2, 1))
        return distances

    def _name(self, row: int) -> str:
        offsets = self._arrays["offsets"]
        return self._arrays["text"][offsets[row] : offsets[row + 1]].tobytes().decode() if row >= 0 else ""


@cache
def _load(path: Path) -> dict[str, Array]:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f"{uuid4().hex}.{path.name}")
        np.savez(draft, allow_pickle=False, **geonames.derive())
        draft.replace(path)
    with np.load(path) as stored:
        return dict(stored)
