"""JPEG: segments of metadata, then the scan, then perhaps further pictures or a video."""

import re
import struct
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from tagwright.formats.containers.base import SIGNED, Exif, Picture, Writable
from tagwright.formats.containers.directory import Tiff
from tagwright.formats.containers.source import Span, joined
from tagwright.formats.limits import check_count
from tagwright.formats.patches import Patch
from tagwright.formats.problems import DAMAGED, FormatError

_APP0, _APP1, _APP2, _APP11, _APP13, _APP15 = 0xE0, 0xE1, 0xE2, 0xEB, 0xED, 0xEF
_COMMENT, _SCAN = 0xFE, 0xDA
_START, _END = b"\xff\xd8", b"\xff\xd9"
_EXIF, _PHOTOSHOP, _INDEX = b"Exif\0", b"Photoshop 3.0\0", b"MPF\0"
_XMP, _EXTENDED_XMP = b"http://ns.adobe.com/xap/1.0/\0", b"http://ns.adobe.com/xmp/extension/\0"
_MAX_PACKET = 0xFFFF - 2 - len(_XMP)
_INDEX_ENTRIES, _MAKER_NOTE = 0xB002, 0x927C
_MARKER = re.compile(rb"\xff[^\0\xff]")
_TAIL, _RESYNC = 1 << 16, 1 << 10


class _Segment(NamedTuple):
    marker: int
    head: bytes
    whole: Span


class _Indexed(NamedTuple):
    """A picture in the multi-picture index, which counts from its own header."""

    entry: Span
    order: str
    size: int
    offset: int
    data: Span


class Jpeg(Writable):
    def __init__(self, span: Span) -> None:
        super().__init__(span)
        self.segments: list[_Segment] = []
        self.scan = span.part(span.size)
        position, steps = 2, 0
        while len(head := span.read(position, 40)) >= 4:
            check_count(steps := steps + 1)
            if head[0] != 0xFF or head[1] in (0, 0xFF):  # Decoders pass over fill and stray bytes too.
                block = span.read(position, _RESYNC)
                position += found.start() if (found := _MARKER.search(block)) else len(block) - 1
            elif head[1] == _SCAN:
                self.scan = span.part(position)
                break
            else:
                size = 2 + max(int.from_bytes(head[2:4]), 2)
                self.segments.append(_Segment(head[1], head[4:size], span.part(position, size)))
                position += size

    def xmp(self) -> list[bytes]:
        packets = [part.read() for part in self._payloads(_APP1, _XMP)[:1]]
        # The overflow is mostly depth maps and develop settings, so it is parsed only for keywords.
        pieces = sorted(self._payloads(_APP1, _EXTENDED_XMP), key=lambda part: part.read(0, 40))
        overflow = joined([part.part(40) for part in pieces])
        has_keywords = any(name in overflow for name in (b":subject", b":hierarchicalSubject", b":TagsList"))
        return [*packets, overflow] if has_keywords else packets

    def exif(self) -> Exif | None:
        return next((Exif.of(part.part(1)) for part in self._payloads(_APP1, _EXIF)), None)

    def iptc(self) -> bytes:
        return joined(self._payloads(_APP13, _PHOTOSHOP))

    def picture(self) -> Picture:
        tables = [
            each.whole
            for each in self.segments
            if not _APP0 <= each.marker <= _APP15 and each.marker != _COMMENT
        ]
        return Picture(joined(tables), [self.scan.part(0, self._scan_size)] if self.scan.size else [])

    def obstacle(self) -> str | None:
        if not self.scan.size:
            return DAMAGED
        if len(self.xmp()) > 1:
            return "its keywords are in extended XMP, which would hide new ones"
        return SIGNED if any(b"jumdc2pa" in each.head for each in self._segments(_APP11, b"JP")) else None

    def with_xmp(self, packet: bytes) -> list[Patch]:
        if len(packet) > _MAX_PACKET:
            raise FormatError("its XMP would pass the 64 KB that a JPEG segment holds; use a sidecar")
        segment = struct.pack(">BBH", 0xFF, _APP1, 2 + len(_XMP) + len(packet)) + _XMP + packet
        if old := self._segments(_APP1, _XMP):
            start, end = old[0].whole.start, old[0].whole.end
        else:
            leading = self._segments(_APP1, _EXIF)[:1] or [
                each for each in self.segments[:2] if each.marker == _APP0
            ]
            start = end = leading[-1].whole.end if leading else len(_START)
        growth = len(segment) - (end - start)
        if growth and self._has_fixed_offsets():
            raise FormatError(
                "it points to data after the picture, which embedding would move; use a sidecar"
            )
        return [Patch(start, end, segment), *self._index_patches(start, growth)]

    def all_but_xmp(self) -> Iterator[Span]:
        changing = self._segments(_APP1, _XMP)[:1] + (
            self._segments(_APP2, _INDEX)[:1] if self._indexed else []
        )
        yield from (segment.whole for segment in self.segments if segment not in changing)
        yield self.scan
        yield from (each.data for each in self._indexed if each.offset)

    def _segments(self, marker: int, label: bytes) -> list[_Segment]:
        return [each for each in self.segments if each.marker == marker and each.head.startswith(label)]

    def _payloads(self, marker: int, label: bytes) -> list[Span]:
        return [each.whole.part(4 + len(label)) for each in self._segments(marker, label)]

    @cached_property
    def _indexed(self) -> list[_Indexed]:
        pictures = []
        for index in self._payloads(_APP2, _INDEX)[:1]:
            tiff = Tiff(index)
            table = tiff.first.value(_INDEX_ENTRIES)
            for position in range(4, table.size - 11, 16):
                size, offset = table.unpack(tiff.order + "II", position)
                data = self.span.part(index.start - self.span.start + offset, size)
                pictures.append(_Indexed(table.part(position, 8), tiff.order, size, offset, data))
        return pictures

    def _index_patches(self, position: int, growth: int) -> Iterator[Patch]:
        """The first picture grows, and the others move away from the index if the packet lies between."""
        for entry, order, size, offset, _ in self._indexed:
            if size > self.span.size:  # An editor that shrank the picture kept the camera's index.
                continue
            if not offset and size:
                size += growth
            elif offset and entry.start < position:
                offset += growth
            yield Patch(entry.start, entry.end, struct.pack(order + "II", size % 2**32, offset % 2**32))

    @cached_property
    def _scan_size(self) -> int:
        """Up to the end marker. In a large file that is looked for from behind, before any second picture."""
        later = [each.data for each in self._indexed if each.offset]
        if self.scan.size > 16 * _TAIL and all(each.read(0, 2) == _START for each in later):
            start = min((each.start for each in later), default=self.scan.end) - self.scan.start - _TAIL
            tail = self.scan.read(start, _TAIL).rstrip(b"\0\xff")
            if tail.endswith(_END):
                return start + tail.index(_END)
        return self.scan.find(_END) or self.scan.size

    def _has_fixed_offsets(self) -> bool:
        """Whether a maker note or an AFCP trailer holds the position of something after the scan."""
        if b"AXS" in self.span.read(self.span.size - 12, 4):
            return True
        exif = self.exif()
        note = exif.photo.value(_MAKER_NOTE) if exif else None
        trailer = self.scan.part(self.scan.find(_END) or self.scan.size)
        preview = trailer.part(0, _TAIL).find(b"\xd8\xff")
        if not (exif and note and note.size and preview):
            return False
        # Makers count from the EXIF header or from the note, and Sony puts 32 bytes before its preview.
        bases = (exif.main.tiff.span.start, note.start, note.start + 10)
        offsets = [trailer.start + preview - 1 - base - lead for base in bases for lead in (0, 32)]
        data = exif.main.tiff.span.read()
        return any(struct.pack(order, offset % 2**32) in data for offset in offsets for order in ("<I", ">I"))
