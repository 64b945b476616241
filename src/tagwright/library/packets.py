"""A file's XMP packet, whether the file is a sidecar or a photo."""

import hashlib
import zlib
from pathlib import Path
from typing import BinaryIO

from tagwright.formats.embedding import embed, embedded_xmp, restore
from tagwright.formats.limits import read_limited
from tagwright.library.shots import is_sidecar


def read_packet(path: Path) -> bytes | None:
    if not is_sidecar(path.name):
        return embedded_xmp(path)
    return read_limited(path) if path.exists() else None


def digest(packet: bytes | None) -> str | None:
    return None if packet is None else hashlib.sha256(packet).hexdigest()


def write_packet(path: Path, copy: BinaryIO, old: bytes | None, new: bytes) -> bytes:
    """Fill `copy` with the file as it will be. Returns the delta that leads back."""
    if not is_sidecar(path.name):
        return embed(path, copy, old, new)
    copy.write(new)
    return zlib.compress(old or b"")


def write_original(path: Path, copy: BinaryIO, delta: bytes, has_our_packet: bool) -> bool:
    """Fill `copy` with the file as it was. False if it has changed since, so that the delta does not fit."""
    if not is_sidecar(path.name):
        return restore(path, copy, delta)
    if has_our_packet:
        copy.write(zlib.decompress(delta))
    return has_our_packet
