"""Changes to a run of bytes that leave all the others where they were."""

from collections.abc import Iterable
from typing import NamedTuple


class Patch(NamedTuple):
    """Put `data` in place of the bytes from `start` to `end`."""

    start: int
    end: int
    data: bytes


def in_order(patches: Iterable[Patch]) -> list[Patch]:
    """Front to back. Insertions at one place keep their order."""
    return sorted(patches, key=lambda patch: (patch.start, patch.end))


def patched(data: bytes, patches: Iterable[Patch]) -> bytes:
    pieces, position = [], 0
    for patch in in_order(patches):
        pieces += [data[position : patch.start], patch.data]
        position = patch.end
    return b"".join([*pieces, data[position:]])
