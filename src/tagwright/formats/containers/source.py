"""Bounded reads at any place in a file, or in a part of one."""

import io
import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, BinaryIO

from tagwright.formats.limits import MAX_PARTS, check_count, check_size
from tagwright.formats.problems import DAMAGED, FormatError

_BLOCK = 1 << 20


@dataclass(frozen=True, slots=True)
class Span:
    """A run of a file's bytes, read only when asked for. Offsets count from its start."""

    file: BinaryIO
    start: int
    size: int

    @classmethod
    def of(cls, content: BinaryIO | bytes) -> "Span":
        file = io.BytesIO(content) if isinstance(content, bytes) else content
        return cls(file, 0, file.seek(0, io.SEEK_END))

    @property
    def end(self) -> int:
        return self.start + self.size

    def part(self, offset: int, size: int | None = None) -> "Span":
        """As much of that range as exists."""
        offset = min(max(offset, 0), self.size)
        rest = self.size - offset
        return Span(self.file, self.start + offset, rest if size is None else min(max(size, 0), rest))

    def read(self, offset: int = 0, size: int | None = None) -> bytes:
        if not 0 <= offset < self.size:
            return b""
        size = self.size - offset if size is None else min(max(size, 0), self.size - offset)
        check_size(size, "a block of metadata")
        self.file.seek(self.start + offset)
        return self.file.read(size)

    def unpack(self, layout: str, offset: int = 0) -> tuple[Any, ...]:
        try:
            return struct.unpack(layout, self.read(offset, struct.calcsize(layout)))
        except struct.error:
            raise FormatError(DAMAGED) from None

    def blocks(self) -> Iterator[bytes]:
        return (self.read(offset, _BLOCK) for offset in range(0, self.size, _BLOCK))

    def find(self, wanted: bytes) -> int | None:
        for offset in range(0, self.size, _BLOCK):
            if (found := self.read(offset, _BLOCK + len(wanted)).find(wanted)) >= 0:
                return offset + found
        return None


def bounded(parts: Iterable[Span], file: Span) -> list[Span]:
    """The parts, unless they are too many, or cover the file many times over."""
    listed = list(islice(parts, MAX_PARTS + 1))
    check_count(len(listed))
    if sum(part.size for part in listed if part.file is file.file) > 4 * file.size:
        raise FormatError("its parts overlap")
    return listed


def joined(parts: list[Span]) -> bytes:
    check_size(sum(part.size for part in parts), "a block of metadata")
    return b"".join(part.read() for part in parts)
