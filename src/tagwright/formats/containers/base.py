"""What every kind of file offers: where its metadata is, and where its picture is."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

from tagwright.formats.containers.directory import Directory, Tiff
from tagwright.formats.containers.source import Span
from tagwright.formats.metadata import Metadata
from tagwright.formats.patches import Patch

EXIF_POINTER, GPS_POINTER = 0x8769, 0x8825
SIGNED = "embedding would invalidate its Content Credentials"


class Exif(NamedTuple):
    main: Directory
    photo: Directory
    gps: Directory

    @classmethod
    def of(cls, span: Span) -> "Exif":
        main = Tiff(span.part(6) if span.read(0, 5) == b"Exif\0" else span).first
        return cls(main, main.child(EXIF_POINTER), main.child(GPS_POINTER))


class Picture(NamedTuple):
    """The bytes that make the picture and that no metadata write changes."""

    header: bytes
    data: list[Span]
    every_byte: bool = False
    """A retouch could leave the data's length and most of its bytes as they were, so samples will not do."""


class Container:
    """As it stands, a file of a format whose insides we do not know."""

    def __init__(self, span: Span) -> None:
        self.span = span

    def xmp(self) -> list[bytes]:
        """The XMP packets, the main one first."""
        return []

    def exif(self) -> Exif | None:
        return None

    def iptc(self) -> bytes:
        return b""

    def native(self) -> Metadata:
        """What the format's own fields say."""
        return Metadata()

    def picture(self) -> Picture:
        return Picture(b"", [self.span])


class Writable(Container, ABC):
    """A format into which XMP can be spliced."""

    @abstractmethod
    def obstacle(self) -> str | None:
        """Why this file must not be written into, if there is a reason."""

    @abstractmethod
    def with_xmp(self, packet: bytes) -> list[Patch]:
        """The patches that make this the main packet."""

    @abstractmethod
    def all_but_xmp(self) -> Iterator[Span]:
        """Everything that a write must leave as it is, found the way a reader finds it."""
