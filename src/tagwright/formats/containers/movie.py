"""MP4 and QuickTime video, and Canon's CR3, which is built like one."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta

from tagwright.formats.containers.base import Container, Exif, Picture
from tagwright.formats.containers.boxes import boxes, descend, first
from tagwright.formats.containers.directory import Tiff
from tagwright.formats.containers.source import Span
from tagwright.formats.metadata import Metadata
from tagwright.formats.values import camera_name, legacy_text, parse_time, place, tidy_all

_XMP = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")
_CANON = bytes.fromhex("85c0b687820f11e08111f4ce462b6a48")
_EPOCH = datetime(1904, 1, 1)
_PLAUSIBLE_SECONDS = range(67 * 365 * 86400, 300 * 365 * 86400)  # An unset clock says 1904 or 1970.
_LOCATION = re.compile(r"([+-]\d+\.?\d*)([+-]\d+\.?\d*)")
_USER_DATA = {
    b"\xa9nam": "title",
    b"\xa9des": "description",
    b"desc": "description",
    b"\xa9day": "creationdate",
    b"\xa9xyz": "location.ISO6709",
    b"\xa9mak": "make",
    b"\xa9mod": "model",
    b"keyw": "keywords",
}
_MAX_TEXT = 1 << 16


class Movie(Container):
    def __init__(self, span: Span) -> None:
        super().__init__(span)
        self.movie = first(span, b"moov")

    def xmp(self) -> list[bytes]:
        packets = (first(self.span, _XMP), first(self.movie, b"udta", b"XMP_"))
        return [packet.read() for packet in packets if packet.size]

    def exif(self) -> Exif | None:
        main, photo, gps = (first(self.movie, _CANON, kind) for kind in (b"CMT1", b"CMT2", b"CMT4"))
        if not main.size:
            return None
        return Exif(
            Tiff(main).first, Tiff(photo).first, Tiff(gps).first if gps.size else Tiff(main).directory(0)
        )

    def native(self) -> Metadata:
        texts = {name: text for name, text in self._texts() if text}
        location = _LOCATION.match(texts.get("location.ISO6709", ""))
        return Metadata.of_keywords(
            tidy_all(texts.get("keywords", "").split(",")),
            title=texts.get("title"),
            description=texts.get("description"),
            taken=parse_time(texts.get("creationdate")) or self._created(),
            camera=camera_name(texts.get("make"), texts.get("model")),
            **(place(float(location[1]), float(location[2])) if location else {}),
        )

    def picture(self) -> Picture:
        # A track header ends with the matrix that rotates it, and its size.
        geometry = b"".join(header.read(header.size - 44) for header in descend(self.movie, b"trak", b"tkhd"))
        return Picture(geometry, list(descend(self.span, b"mdat")))

    def _created(self) -> datetime | None:
        """Cameras write their own clock here, phones UTC."""
        header = first(self.movie, b"mvhd")
        seconds = int.from_bytes(header.read(4, 8 if header.read(0, 1) == b"\1" else 4))
        return _EPOCH + timedelta(seconds=seconds) if seconds in _PLAUSIBLE_SECONDS else None

    def _texts(self) -> Iterator[tuple[str, str]]:
        """QuickTime's user data, then its item lists, under the names of Apple's keys."""
        for kind, content in boxes(first(self.movie, b"udta")):
            if kind in _USER_DATA and kind.startswith(b"\xa9"):  # a length and a language, then the text
                yield _USER_DATA[kind], legacy_text(content.read(4, int.from_bytes(content.read(0, 2))))
        for meta in (first(self.movie, b"udta", b"meta"), first(self.movie, b"meta")):
            keys = enumerate(boxes(first(meta, b"keys").part(8)), start=1)
            names = _USER_DATA | {
                number.to_bytes(4): legacy_text(key.read(0, 100)) for number, (_, key) in keys
            }
            for kind, item in boxes(first(meta, b"ilst")):
                if kind in names:
                    text = legacy_text(first(item, b"data").read(8, _MAX_TEXT))
                    yield names[kind].removeprefix("com.apple.quicktime."), text
