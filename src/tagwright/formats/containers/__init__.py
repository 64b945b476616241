"""The file formats that hold a picture and its metadata. They are told apart by content, never by name."""

from typing import BinaryIO

from tagwright.formats.containers.base import Container
from tagwright.formats.containers.boxes import first
from tagwright.formats.containers.heif import Heif
from tagwright.formats.containers.jpeg import Jpeg
from tagwright.formats.containers.movie import Movie
from tagwright.formats.containers.png import Png
from tagwright.formats.containers.raf import Raf
from tagwright.formats.containers.source import Span
from tagwright.formats.containers.tiff import TiffFile
from tagwright.formats.containers.webp import WebP

_TIFF = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+", b"IIRO", b"IIRS", b"MMOR", b"IIU\0")
_FIRST_BOXES = (b"ftyp", b"moov", b"mdat", b"wide", b"free", b"skip", b"pnot")


def open_container(file: BinaryIO) -> Container:
    span = Span.of(file)
    head = span.read(0, 16)
    if head.startswith(b"\xff\xd8\xff"):
        return Jpeg(span)
    if head.startswith(b"\x89PNG\r\n\x1a\n"):
        return Png(span)
    if head.startswith(b"RIFF") and head[8:12] == b"WEBP":
        return WebP(span)
    if head.startswith(_TIFF):
        return TiffFile(span)
    if head.startswith(b"FUJIFILMCCD-RAW"):
        return Raf(span)
    if head[4:8] in _FIRST_BOXES:
        has_items = first(span, b"meta", b"pitm").size and head[8:12] != b"crx "
        return Heif(span) if has_items else Movie(span)
    return Container(span)
