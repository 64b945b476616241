"""Finds a photo again after it, its folder or its whole library was moved or renamed."""

from collections import defaultdict
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import polars as pl


class Sighting(NamedTuple):
    """A photo as it was when something was recorded about it."""

    path: str
    fingerprint: str
    taken: str


class Whereabouts:
    """Matches sightings to the photos under a root. It changes no record, so a missing drive is harmless."""

    def __init__(self, root: Path, shots: pl.DataFrame) -> None:
        self._prefix = root.as_posix().rstrip("/") + "/"
        self._shots = shots

    @cached_property
    def positions(self) -> dict[str, int]:
        return {photo: position for position, photo in enumerate(self._shots["id"].to_list())}

    @cached_property
    def fingerprints(self) -> dict[str, str]:
        return dict(zip(self.positions, self._shots["fingerprint"].to_list(), strict=True))

    @cached_property
    def _by_fingerprint(self) -> dict[str, list[str]]:
        photos = defaultdict(list)
        for photo, fingerprint in self.fingerprints.items():
            photos[fingerprint].append(photo)
        return photos

    def sighting(self, photo: str) -> Sighting:
        taken = self._shots.item(self.positions[photo], "taken")
        when = taken.isoformat(" ", "microseconds") if taken else ""
        return Sighting(self._prefix + photo, self.fingerprints[photo], when)

    def covers(self, path: str) -> bool:
        return path.startswith(self._prefix)

    def find(self, seen: Sighting) -> str | None:
        """The photo's id today: the same picture in its place, or elsewhere, or else an edit of it."""
        place = seen.path.removeprefix(self._prefix)
        if self.fingerprints.get(place) == seen.fingerprint:
            return place
        same = self._by_fingerprint.get(seen.fingerprint)
        if same and not self._is_still_elsewhere(seen.path):
            return max(same, key=lambda photo: _common_ending(photo, seen.path))
        is_edit = place in self.positions and seen.taken and self.sighting(place).taken == seen.taken
        return place if is_edit else None

    def _is_still_elsewhere(self, path: str) -> bool:
        """Then the same picture here is a copy, with its own history. A link to here is no other place."""
        if self.covers(path):
            return False
        try:
            return not self.covers(Path(path).resolve(strict=True).as_posix())
        except (OSError, RuntimeError):
            return False


def _common_ending(one: str, other: str) -> int:
    pairs = zip(reversed(one), reversed(other), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
