"""HEIC and AVIF: a table of items, of which some are picture tiles and some are metadata."""

import io
from collections.abc import Iterator

from tagwright.formats.containers.base import Container, Exif, Picture
from tagwright.formats.containers.boxes import boxes, descend, first
from tagwright.formats.containers.source import Span, joined
from tagwright.formats.limits import check_count, check_size
from tagwright.formats.problems import FormatError

_EXIF, _XMP = b"Exif", b"application/rdf+xml"
_NOT_PICTURES = (_EXIF, _XMP, b"mime", b"uri ")
_MAX_PACKETS = 16
_GEOMETRY = (b"irot", b"imir", b"clap")


class Heif(Container):
    def __init__(self, span: Span) -> None:
        super().__init__(span)
        self.meta = first(span, b"meta")
        self.kinds = dict(self._kinds())
        self.extents = dict(self._extents())

    def xmp(self) -> list[bytes]:
        """Gain maps and depth maps have packets of their own, which say nothing that we read."""
        packets = self._items(_XMP)[:_MAX_PACKETS]
        check_size(sum(extent.size for extents in packets for extent in extents), "the XMP")
        return list(map(joined, packets))

    def exif(self) -> Exif | None:
        for extents in self._items(_EXIF):
            data = Span.of(joined(extents))
            return Exif.of(data.part(4 + data.unpack(">I")[0]))
        return None

    def picture(self) -> Picture:
        properties = boxes(first(self.meta, b"iprp", b"ipco"))
        geometry = b"".join(kind + content.read(0, 32) for kind, content in properties if kind in _GEOMETRY)
        pictures = [item for item in sorted(self.extents) if self.kinds.get(item) not in _NOT_PICTURES]
        data = [extent for item in pictures for extent in self.extents[item]]
        return Picture(geometry + repr([extent.size for extent in data]).encode(), data)

    def _items(self, kind: bytes) -> list[list[Span]]:
        return [extents for item, extents in self.extents.items() if self.kinds.get(item) == kind]

    def _kinds(self) -> Iterator[tuple[int, bytes]]:
        table = first(self.meta, b"iinf")
        for entry in descend(table.part(6 if table.read(0, 1) == b"\0" else 8), b"infe"):
            data = entry.read(0, 256)
            end = 8 if data.startswith(b"\3") else 6  # of the item's number
            kind = data[end + 2 : end + 6]
            yield int.from_bytes(data[4:end]), _XMP if kind == b"mime" and _XMP in data else kind

    def _extents(self) -> Iterator[tuple[int, list[Span]]]:
        table = io.BytesIO(first(self.meta, b"iloc").read())

        def take(size: int) -> int:
            if len(data := table.read(size)) < size:
                raise FormatError("its table of items is cut short")
            return int.from_bytes(data)

        version = take(4) >> 24
        offset_size, length_size = divmod(take(1), 16)
        base_size, index_size = divmod(take(1), 16)
        number_size = 4 if version == 2 else 2
        inline, parts = first(self.meta, b"idat"), 0
        for _ in range(take(number_size)):
            item = take(number_size)
            source = inline if version and take(2) & 15 == 1 else self.span
            take(2)  # the data reference
            base, count = take(base_size), take(2)
            check_count(parts := parts + count + 1)
            if count > 1 and not length_size:  # Each would be the whole file, and take no room here.
                raise FormatError("its table of items is damaged")
            extents = []
            for _ in range(count):
                take(index_size if version else 0)
                extents.append(source.part(base + take(offset_size), take(length_size) or None))
            yield item, extents
