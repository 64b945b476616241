"""Ways in which two of a person's photos can be alike. Each gives a weight to every link."""

from functools import cached_property

import numpy as np

from tagwright.methods.default.kinds import Kind
from tagwright.methods.default.looks import UNKNOWN_GAP_DAYS, Looks
from tagwright.methods.default.overlap import Overlap
from tagwright.methods.default.past import Past
from tagwright.methods.default.table import Signals
from tagwright.photo import Array
from tagwright.stats.nearest import highest
from tagwright.stats.ragged import look_up
from tagwright.stats.rows import Rows

_MOST_SIMILAR = 9
_NEAREST_IN_TIME = 10
_KM_A_DEGREE = 111.2
_SAME_PLACE_KM = {Kind.CITY: 8, Kind.REGION: 80, Kind.COUNTRY: 300, Kind.CONTINENT: 1_500}


class Kernels:
    def __init__(self, asked: Rows, past: Past) -> None:
        self._asked, self._past = asked, past
        self._rows, self._photos = past.links.rows, past.links.values
        self.others = asked.keys[self._rows] != past.photos.keys[self._photos]
        """A photo is no evidence about itself."""
        self.balance = past.balance[self._photos] * self.others
        self._voting = self.balance > 0
        self._apart = (asked.days[self._rows] - past.photos.days[self._photos]).astype(np.float32)
        self.gaps = np.where(np.isnan(self._apart), np.float32(UNKNOWN_GAP_DAYS), np.abs(self._apart))

    def time(self) -> Signals:
        gaps, balance, voting = self.gaps, self.balance, self._voting
        earlier = ~(self._apart < 0)
        before = np.cumsum(np.append(0, voting))
        turn = self._past.links.offsets[:-1] + np.bincount(self._rows[earlier], minlength=len(self._asked))
        ranks = np.abs(before[:-1] + earlier - before[turn][self._rows]).astype(np.float32)
        shoots = self._past.shoots[self._photos]
        latest = look_up(
            shoots, np.maximum(turn - 1, self._past.links.offsets[:-1]).clip(max=len(shoots) - 1)
        )
        outings = np.abs(shoots - latest[self._rows]).astype(np.float32)
        return {
            "all": balance,
            "last": np.exp(-np.minimum(ranks, 40) / 1.2) * voting,
            "nearest": (ranks < _NEAREST_IN_TIME) & voting,
            "lately": balance / (ranks + 4) ** 1.3,
            "minutes": (1 + gaps / 0.003) ** -1.5 * voting,
            "hours": balance / (1 + np.square(np.square(gaps / 0.3))),
            "days": balance / (1 + (gaps / 6) ** 2),
            "outings": balance**2 * 0.6 ** np.minimum(outings, 30),
            "camera": self._same_camera * balance / np.sqrt(ranks + 10),
        }

    def place(self) -> Signals:
        if (km2 := self._square_km) is None:
            return {}
        return {"spot": self.balance / (1 + km2 / 0.1**2), "area": self.balance / (1 + km2 / 30**2)}

    def same_circumstances(self) -> Array:
        """By link and `Kind`, the link's weight if the two photos would get the same word of that kind."""
        same = np.zeros((len(Kind), len(self._rows)), bool)
        if self._square_km is not None:
            for kind, km in _SAME_PLACE_KM.items():
                same[kind] = self._square_km < km**2
        here, there = _months(self._asked.days)[self._rows], _months(self._past.photos.days)[self._photos]
        dated = ~np.isnan(self._apart)
        same[Kind.YEAR] = dated & (here // 12 == there // 12)
        same[Kind.MONTH] = dated & (here % 12 == there % 12)
        same[Kind.SEASON] = dated & ((here + 1) // 3 % 4 == (there + 1) // 3 % 4)
        same[Kind.CAMERA] = self._same_camera
        return np.ascontiguousarray((same * self.balance).T)

    def text(self, overlaps: dict[str, Overlap]) -> Signals:
        return {name: overlap.cosines() ** 2 * self.balance for name, overlap in overlaps.items()}

    def look(self, groups: list[Looks]) -> Signals:
        if not any(looks.links.size for looks in groups):
            return {}
        look, twin, similar, ridge, ridge_time = np.zeros((5, len(self._rows)), np.float32)
        for looks in groups:
            if count := min(_MOST_SIMILAR, len(looks.photos)):
                links, others = looks.links, self.others[looks.links]
                cosines = np.where(others, looks.cosines, np.float32(-2))
                look[links], twin[links] = np.exp(7 * (cosines - 0.5)), np.exp(20 * (cosines - 0.7)) * others
                similar[np.take_along_axis(links, highest(cosines, count)[0], 1)] = 1
                ridge[links], ridge_time[links] = looks.ridge, looks.ridge_time
        look *= self.balance
        return {
            "look": look,
            "twin": twin,
            "similar": similar * self.others,
            "look_time": look / np.sqrt(self.gaps + 0.02),
            "ridge": ridge,
            "ridge_time": ridge_time,
        }

    def tags(self) -> Signals:
        if not len(self._asked.tags.values):
            return {}
        shares = Overlap(self._past, [self._asked.tags], [self._past.photos.tags]).shares()
        given = shares**3 * self.balance
        return {
            "given": given,
            "given_time": given / np.sqrt(self.gaps + 0.02),
            "given_sharp": shares**10 * self.balance,
        }

    @cached_property
    def _same_camera(self) -> Array:
        cameras = self._asked.cameras[self._rows]
        return np.asarray((cameras == self._past.photos.cameras[self._photos]) & (cameras > 0))

    @cached_property
    def _square_km(self) -> Array | None:
        here, there = self._asked.places, self._past.photos.places
        if np.isnan(here[:, 0]).all() or np.isnan(there[:, 0]).all():
            return None
        north, east = (here.take(self._rows, axis=0) - there.take(self._photos, axis=0)).T
        east = (180 - np.abs(180 - np.abs(east))) * np.cos(np.radians(here[:, 0]))[self._rows]
        return np.asarray(np.nan_to_num((north**2 + east**2) * _KM_A_DEGREE**2, nan=1e30))


def _months(days: Array) -> Array:
    """Since January 1970."""
    dates: Array = np.floor(np.nan_to_num(days)).astype("datetime64[D]")
    return dates.astype("datetime64[M]").astype(np.int32)
