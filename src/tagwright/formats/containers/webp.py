"""WebP: RIFF chunks, led by a header that says which of them there are."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from tagwright.formats.containers.base import SIGNED, Exif, Picture, Writable
from tagwright.formats.containers.source import Span
from tagwright.formats.limits import check_count
from tagwright.formats.patches import Patch
from tagwright.formats.problems import DAMAGED, FormatError

_XMP, _HEADER = b"XMP ", b"VP8X"
_PIXELS = (b"VP8 ", b"VP8L", b"ALPH", b"ANMF")
_HAS_XMP, _HAS_ALPHA = 0x04, 0x10


class _Chunk(NamedTuple):
    kind: bytes
    data: Span


class WebP(Writable):
    def __init__(self, span: Span) -> None:
        super().__init__(span)
        self.chunks: list[_Chunk] = []
        self.end = 8 + span.unpack("<I", 4)[0]
        position = 12
        while position + 8 <= min(self.end, span.size):
            check_count(len(self.chunks))
            kind, size = span.unpack("<4sI", position)
            self.chunks.append(_Chunk(kind, span.part(position + 8, size)))
            position += 8 + size + size % 2
        self.complete = position == self.end <= span.size

    def xmp(self) -> list[bytes]:
        return [data.read() for data in self._data(_XMP)[:1]]

    def exif(self) -> Exif | None:
        return next(map(Exif.of, self._data(b"EXIF")), None)

    def picture(self) -> Picture:
        return Picture(b"", self._data(*_PIXELS))

    def obstacle(self) -> str | None:
        if not (self.complete and self._data(*_PIXELS)):
            return DAMAGED
        return SIGNED if self._data(b"C2PA") else None

    def with_xmp(self, packet: bytes) -> list[Patch]:
        if old := self._data(_XMP):
            patches = [Patch(old[0].start - 8, old[0].end + old[0].size % 2, _chunk(_XMP, packet))]
        else:
            patches = [Patch(self.end, self.end, _chunk(_XMP, packet))]
        kind, first = self.chunks[0]
        if kind == _HEADER:
            patches.append(Patch(first.start, first.start + 1, bytes([first.unpack("B")[0] | _HAS_XMP])))
        else:
            patches.append(Patch(12, 12, _chunk(_HEADER, _header_for(kind, first))))
        size = self.end - 8 + sum(len(data) - (end - start) for start, end, data in patches)
        if size >= 2**32:
            raise FormatError("it would pass the 4 GB that a WebP file holds")
        return [Patch(4, 8, struct.pack("<I", size)), *patches]

    def all_but_xmp(self) -> Iterator[Span]:
        yield from (data for kind, data in self.chunks if kind not in (_XMP, _HEADER))
        yield self.span.part(self.end)

    def _data(self, *kinds: bytes) -> list[Span]:
        return [data for kind, data in self.chunks if kind in kinds]


def _chunk(kind: bytes, data: bytes) -> bytes:
    return kind + struct.pack("<I", len(data)) + data + bytes(len(data) % 2)


def _header_for(kind: bytes, bitstream: Span) -> bytes:
    """A simple file has no header, and metadata needs one. It holds the width and the height, less one."""
    flags = _HAS_XMP
    if kind == b"VP8L":
        (bits,) = bitstream.unpack("<I", 1)
        sides = [bits & 0x3FFF, bits >> 14 & 0x3FFF]
        flags |= _HAS_ALPHA * (bits >> 28 & 1)
    elif kind == b"VP8 ":
        sides = [(side - 1) & 0x3FFF for side in bitstream.unpack("<HH", 6)]
    else:
        raise FormatError(DAMAGED)
    return struct.pack("<I", flags) + b"".join(side.to_bytes(3, "little") for side in sides)
