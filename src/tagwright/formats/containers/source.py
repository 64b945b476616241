"""Bounded reads at any place in a file, or in a part of one."""

import io
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO

from tagwright.formats.problems import FormatError, check_size
from tagwright.formats.xmp.packet import MAX_MEGABYTES

MAX_PARTS = 500_000
"""Segments, chunks, boxes or strips in one file."""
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
        check_size(size, MAX_MEGABYTES, "a block of metadata")
        self.file.seek(self.start + offset)
        return self.file.read(size)

    def unpack(self, layout: str, offset: int = 0) -> tuple[Any, ...]:
        try:
            return struct.unpack(layout, self.read(offset, struct.calcsize(layout)))
        except struct.error:
            raise FormatError("the file is cut short or damaged") from None

    def blocks(self) -> Iterator[bytes]:
        return (self.read(offset, _BLOCK) for offset in range(0, self.size, _BLOCK))

    def find(self, wanted: bytes) -> int | None:
        for offset in range(0, self.size, _BLOCK):
            if (found := self.read(offset, _BLOCK + len(wanted)).find(wanted)) >= 0:
                return offset + found
        return None


def check_parts(count: int) -> None:
    if count > MAX_PARTS:
        raise FormatError(f"the file has more than the limit of {MAX_PARTS:,} parts")


def joined(parts: list[Span]) -> bytes:
    check_size(sum(part.size for part in parts), MAX_MEGABYTES, "a block of metadata")
    return b"".join(part.read() for part in parts)
