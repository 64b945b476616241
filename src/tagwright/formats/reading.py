"""Reading a photo's metadata from its file and its sidecars."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from tagwright.formats.containers import open_container
from tagwright.formats.containers.base import Container
from tagwright.formats.exif import read_digitized, read_exif
from tagwright.formats.iptc import read_iptc
from tagwright.formats.limits import read_limited
from tagwright.formats.metadata import Metadata, merge
from tagwright.formats.problems import FormatError, naming, opened
from tagwright.formats.suffixes import PHOTO_SUFFIXES
from tagwright.formats.xmp.reading import read_xmp

_T = TypeVar("_T")
_OTHER_PICTURES = (b"GIF8", b"BM", b"8BPS", b"\0\0\0\x0cjP")


def read_sidecar(path: Path) -> Metadata:
    with naming(path):
        return read_xmp(read_limited(path))


def read_embedded(path: Path) -> Metadata:
    with opened(path) as file:
        container = open_container(file)
        if not container.span.size:
            raise FormatError("the file is empty")
        unknown = type(container) is Container and not container.span.read(0, 8).startswith(_OTHER_PICTURES)
        if unknown and path.suffix.lower() in PHOTO_SUFFIXES:
            raise FormatError("not a picture in a known format")
        return read_container(container)


def read_container(container: Container) -> Metadata:
    """Reconcile a file's kinds of metadata. One that is damaged does not keep the others from being read."""

    def from_exif() -> tuple[Metadata, Metadata]:
        exif = container.exif()
        return (read_exif(exif), read_digitized(exif)) if exif else (Metadata(), Metadata())

    problems: list[str] = []

    def attempt(read: Callable[[], _T], otherwise: _T) -> _T:
        try:
            return read()
        except FormatError as error:
            problems.append(str(error))
            return otherwise

    nothing = Metadata()
    packets: list[bytes] = attempt(container.xmp, [])
    xmp = merge(attempt(partial(read_xmp, packet), nothing) for packet in packets)
    iptc = attempt(lambda: read_iptc(container.iptc()), nothing)
    exif, digitized = attempt(from_exif, (nothing, nothing))
    native = attempt(container.native, nothing)
    # Older keyword fields go stale, so only the first that has any counts. For the rest,
    # the Metadata Working Group puts EXIF first, except that it has no title but Windows's.
    keyworded = next((part for part in (xmp, iptc, exif, native) if part.stated), nothing)
    parts = [part for part in (exif, xmp, iptc, digitized, native) if part != nothing]
    return replace(
        merge(replace(part, keywords=(), stated=()) for part in parts),
        keywords=keyworded.keywords,
        stated=keyworded.stated,
        title=xmp.title or iptc.title or exif.title or native.title,
        problems=tuple(problems),
    )
