"""TIFF's directories of tags, which EXIF and most RAW formats use too."""

import struct
from dataclasses import dataclass, field
from typing import NamedTuple

from tagwright.formats.containers.source import Span
from tagwright.formats.limits import check_count
from tagwright.formats.problems import FormatError
from tagwright.formats.values import legacy_text

_SIZES = dict(enumerate((1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 0, 0, 8, 8, 8), start=1))
_INTEGERS = {1: "B", 3: "H", 4: "I", 8: "H", 9: "I", 13: "I", 16: "Q", 18: "Q"}
_FRACTIONS = {5: "I", 10: "i"}
_MAX_TAGS = 4096
BIG_TIFF = 43


class Entry(NamedTuple):
    kind: int
    length: int
    """The number of values."""
    inline: bytes
    """The values if they fit here, else their offset."""


class Tiff:
    """A TIFF header and the bytes that its offsets refer to."""

    def __init__(self, span: Span) -> None:
        self.span = span
        mark = span.read(0, 2)
        if mark not in (b"II", b"MM"):
            raise FormatError("the EXIF has no TIFF header")
        self.order = "<" if mark == b"II" else ">"
        (self.version,) = span.unpack(self.order + "H", 2)
        big = self.version == BIG_TIFF
        self.pointer = struct.Struct(self.order + ("Q" if big else "I"))
        self.count = struct.Struct(self.order + ("Q" if big else "H"))
        self.entry = struct.Struct(self.order + ("HHQ8s" if big else "HHI4s"))
        (first,) = span.unpack(self.pointer.format, self.pointer.size)
        self.first = self.directory(first)

    def directory(self, offset: int | None) -> "Directory":
        """An empty one where the offset leads nowhere, as it does in many edited files."""
        if not offset or offset + self.count.size > self.span.size:
            return Directory(self)
        (count,) = self.span.unpack(self.count.format, offset)
        size = count * self.entry.size
        if count > _MAX_TAGS or offset + self.count.size + size > self.span.size:
            return Directory(self)
        table = self.span.read(offset + self.count.size, size + self.pointer.size)
        entries = {row[0]: row[1:] for row in self.entry.iter_unpack(table[:size])}
        (following,) = self.pointer.unpack(table[size:].ljust(self.pointer.size, b"\0"))
        return Directory(self, offset, count, entries, following)


@dataclass(frozen=True, slots=True)
class Directory:
    """A tag that is missing, or of another type than expected, reads as empty."""

    tiff: Tiff
    offset: int = 0
    count: int = 0
    entries: dict[int, tuple[int, int, bytes]] = field(default_factory=dict)
    following: int = 0

    def entry(self, tag: int) -> Entry:
        return Entry(*self.entries.get(tag, (0, 0, b"")))

    def value(self, tag: int) -> Span:
        kind, length, inline = self.entry(tag)
        size = _SIZES.get(kind, 0) * length
        if size <= len(inline):
            return Span.of(inline[:size])
        return self.tiff.span.part(self.tiff.pointer.unpack(inline)[0], size)

    def raw(self, tag: int) -> bytes:
        return self.value(tag).read() if tag in self.entries else b""

    def text(self, tag: int) -> str:
        return legacy_text(self.raw(tag))

    def numbers(self, tag: int) -> tuple[int, ...]:
        return self._unpack(tag, _INTEGERS)

    def number(self, tag: int) -> int | None:
        return next(iter(self.numbers(tag)), None)

    def fractions(self, tag: int) -> list[float]:
        terms = self._unpack(tag, _FRACTIONS)
        return [
            above / below if below else 0.0 for above, below in zip(terms[::2], terms[1::2], strict=False)
        ]

    def child(self, tag: int) -> "Directory":
        return self.tiff.directory(self.number(tag))

    def _unpack(self, tag: int, codes: dict[int, str]) -> tuple[int, ...]:
        kind, length, _ = self.entry(tag)
        if kind not in codes:
            return ()
        check_count(length)
        data, code = self.raw(tag), codes[kind]
        return struct.unpack_from(f"{self.tiff.order}{len(data) // struct.calcsize('=' + code)}{code}", data)
