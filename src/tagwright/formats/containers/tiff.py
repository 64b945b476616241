"""TIFF, DNG, and the RAW formats that are built on TIFF."""

from collections.abc import Iterator
from functools import cached_property

from tagwright.formats.containers.base import EXIF_POINTER, GPS_POINTER, SIGNED, Exif, Picture, Writable
from tagwright.formats.containers.directory import BIG_TIFF, Directory, Tiff
from tagwright.formats.containers.source import Span, bounded
from tagwright.formats.patches import Patch
from tagwright.formats.problems import DAMAGED, FormatError

_SUBFILE_TYPE, _WIDTH, _HEIGHT, _COMPRESSION, _COLOR_MODEL, _PALETTE = 254, 256, 257, 259, 262, 320
_SUBDIRECTORIES, _XMP, _IPTC, _PHOTOSHOP, _DNG_VERSION = 330, 700, 33723, 34377, 50706
_STRIPS, _TILES, _THUMBNAIL = (273, 279), (324, 325), (513, 514)
_PANASONIC, _PANASONIC_SENSOR = 0x55, 0x118
_SENSOR_COLOR_MODELS = (32803, 34892)
_CREDENTIALS = 52545
_UNCOMPRESSED = 1
_MAX_DIRECTORIES = 256


class TiffFile(Writable):
    def __init__(self, span: Span) -> None:
        super().__init__(span)
        self.tiff = Tiff(span)
        self.main = self.tiff.first
        if not self.main.entries:
            raise FormatError(DAMAGED)

    @property
    def is_proprietary(self) -> bool:
        """Whether this is a camera maker's RAW, whatever its name."""
        if _DNG_VERSION in self.main.entries:
            return False
        odd_header = self.tiff.version not in (42, BIG_TIFF) or self.span.read(8, 3) == b"CR\2"
        return odd_header or any(map(_is_sensor_data, self._images))

    def xmp(self) -> list[bytes]:
        return list(filter(None, [self.main.raw(_XMP)]))

    def exif(self) -> Exif | None:
        return Exif.of(self.span)

    def iptc(self) -> bytes:
        return self.main.raw(_IPTC) or self.main.raw(_PHOTOSHOP)

    def picture(self) -> Picture:
        if self.tiff.version == _PANASONIC and (start := self.main.number(_PANASONIC_SENSOR)):
            return Picture(b"", [self.span.part(start)])
        images = [image for image in self._images if not _is_preview(image)]
        data = self._data(images, _STRIPS, _TILES)
        shape = [[image.number(tag) for tag in (_WIDTH, _HEIGHT, _COLOR_MODEL)] for image in images]
        header = repr([shape, [span.size for span in data], self.main.numbers(_PALETTE)]).encode()
        plain = self.main.number(_COMPRESSION) in (None, _UNCOMPRESSED)
        return Picture(
            header, data, plain and _DNG_VERSION not in self.main.entries and not self.is_proprietary
        )

    def obstacle(self) -> str | None:
        if self.is_proprietary:
            return "it is a camera maker's RAW file, which is never modified"
        cut_short = self.main.value(_XMP).size < self.main.entry(_XMP).length
        has_pixels = any(part.size for part in self.picture().data)
        if cut_short or not has_pixels or self.main.count != len(self.main.entries):
            return DAMAGED
        return SIGNED if any(_CREDENTIALS in image.entries for image in self._images) else None

    def with_xmp(self, packet: bytes) -> list[Patch]:
        """Nothing moves: a packet that outgrows its place goes to the end, and so does a longer directory."""
        tiff, main, end = self.tiff, self.main, self.span.size
        old = main.value(_XMP)
        in_file = old.file is self.span.file
        if in_file and old.size == len(packet):
            return [Patch(old.start, old.end, packet)]
        start = end + end % 2
        tail = bytes(start - end) + packet + bytes(len(packet) % 2)
        if tiff.version != BIG_TIFF and end + len(tail) + (1 << 16) >= 2**32:
            raise FormatError("it would pass the 4 GB that a TIFF file holds; use a sidecar")
        entries = {**main.entries, _XMP: (1, len(packet), tiff.pointer.pack(start))}
        rows = [
            tiff.entry.pack(tag, *entries[tag])
            for tag in (entries if _XMP in main.entries else sorted(entries))
        ]
        directory = tiff.count.pack(len(rows)) + b"".join(rows) + tiff.pointer.pack(main.following)
        if _XMP not in main.entries:
            pointer = Patch(tiff.pointer.size, 2 * tiff.pointer.size, tiff.pointer.pack(end + len(tail)))
            return [pointer, Patch(end, end, tail + directory)]
        # The old packet is blanked, lest a program that scans for XMP find it first.
        blank = [Patch(old.start, old.end, bytes(old.size))] if in_file else []
        return [*blank, Patch(main.offset, main.offset + len(directory), directory), Patch(end, end, tail)]

    def all_but_xmp(self) -> Iterator[Span]:
        for directory in (*self._images, self.main.child(EXIF_POINTER), self.main.child(GPS_POINTER)):
            for tag in sorted(directory.entries.keys() - {_XMP}):
                yield Span.of(repr((tag, directory.entries[tag])).encode())
                yield directory.value(tag)
        yield from self._data(self._images, _STRIPS, _TILES, _THUMBNAIL)

    @cached_property
    def _images(self) -> list[Directory]:
        """The first pages, with their previews and sensor data."""
        images, seen = [self.main], {0, self.main.offset}
        for image in images:
            for offset in (*image.numbers(_SUBDIRECTORIES)[:_MAX_DIRECTORIES], image.following):
                if offset not in seen and len(images) < _MAX_DIRECTORIES:
                    seen.add(offset)
                    if (directory := self.tiff.directory(offset)).entries:
                        images.append(directory)
        return images

    def _data(self, images: list[Directory], *tags: tuple[int, int]) -> list[Span]:
        spans = (
            span
            for image in images
            for offsets, sizes in tags
            for span in map(self.span.part, image.numbers(offsets), image.numbers(sizes))
        )
        return bounded(spans, self.span)


def _is_preview(image: Directory) -> bool:
    return bool((image.number(_SUBFILE_TYPE) or 0) & 1)


def _is_sensor_data(image: Directory) -> bool:
    return image.number(_COLOR_MODEL) in _SENSOR_COLOR_MODELS
