"""Fujifilm's RAW: a JPEG preview that holds the metadata, then the sensor data."""

from tagwright.formats.containers.base import Container, Exif, Picture
from tagwright.formats.containers.jpeg import Jpeg
from tagwright.formats.containers.source import Span


class Raf(Container):
    def __init__(self, span: Span) -> None:
        super().__init__(span)
        start, size, _, _, sensor_start, sensor_size = span.unpack(">6I", 84)
        self.preview = Jpeg(span.part(start, size))
        self.sensor = span.part(sensor_start, sensor_size)

    def xmp(self) -> list[bytes]:
        return self.preview.xmp()

    def exif(self) -> Exif | None:
        return self.preview.exif()

    def iptc(self) -> bytes:
        return self.preview.iptc()

    def picture(self) -> Picture:
        preview = self.preview.picture()
        return Picture(preview.header, [*preview.data, self.sensor])
