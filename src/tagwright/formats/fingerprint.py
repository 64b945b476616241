"""A name for a file's picture that survives keyword writes, moves and renames."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from tagwright.formats.containers import open_container
from tagwright.formats.containers.base import Container, Picture
from tagwright.formats.containers.source import Span
from tagwright.formats.exif import read_orientation
from tagwright.formats.problems import FormatError, opened

_SAMPLES, _SAMPLE_SIZE = 8, 16 << 10
_READ_WHOLE = 1 << 20
_XMP_ORIENTATION = re.compile(rb"""tiff:Orientation(?:=["']|>)([1-8])""")


def fingerprint(path: Path) -> str:
    with opened(path) as file:
        return fingerprint_of(file)


def fingerprint_of(file: BinaryIO) -> str:
    """Hash the picture's data and its orientation. A file with no picture that we can find counts whole."""
    picture, orientation = Picture(b"", [Span.of(file)]), 1
    with suppress(FormatError):
        container = open_container(file)
        found = container.picture()
        if any(span.size for span in found.data):
            picture = found
        orientation = _orientation(container)
    size = sum(span.size for span in picture.data)
    digest = hashlib.sha256(b"%d %d %b" % (orientation, size, picture.header))
    for span in picture.data if picture.every_byte or size <= _READ_WHOLE else _samples(picture.data, size):
        for block in span.blocks():
            digest.update(block)
    return digest.hexdigest()[:32]


def _samples(spans: list[Span], size: int) -> Iterator[Span]:
    """Even samples from the first byte to the last. In compressed data, a change shifts all that follows."""
    starts = [number * (size - _SAMPLE_SIZE) // (_SAMPLES - 1) for number in range(_SAMPLES)]
    position = 0
    for span in spans:
        for start in starts:
            if position - _SAMPLE_SIZE < start < position + span.size:
                yield span.part(start - position, _SAMPLE_SIZE + min(start - position, 0))
        position += span.size


def _orientation(container: Container) -> int:
    """As a decoder takes it: from EXIF, else from XMP."""
    exif = container.exif()
    if exif and (orientation := read_orientation(exif)):
        return orientation
    match = _XMP_ORIENTATION.search(b"".join(container.xmp()[:1]))
    return int(match[1]) if match else 1
