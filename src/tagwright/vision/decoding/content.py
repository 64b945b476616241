"""Chooses a decoder by what a file holds, whatever it is called."""

import stat
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from PIL import Image, TiffImagePlugin

from tagwright.vision.decoding import UndecodableError, raw, still, video

VIDEO_FRAMES = 3
_HEIF_BRANDS = {b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1", b"avif", b"avis"}
_SUB_IFDS, _DNG_VERSION = 330, 50706


def decode(source: Path | bytes, side: int, frames: int = VIDEO_FRAMES) -> list[Image.Image]:
    """One upright sRGB picture, or up to `frames` of a video; reduced, but not below `side` either way."""
    with _open(source) as file:
        head = file.read(16)
        if not head:
            raise UndecodableError("the file is empty")
        brand = head[8:12] if head[4:8] == b"ftyp" else None
        if brand in _HEIF_BRANDS:
            return [still.read(still.open_heif(file), side)]
        image = still.identify(file)
        if (image is None or _may_be_raw(image, head)) and (picture := raw.read(source, side)):
            return [picture]
        if image is not None:
            return [still.read(image, side)]
        if brand != b"crx " and (pictures := video.read(file, side, frames)):  # Canon's RAW looks like video
            return pictures
    raise UndecodableError("holds no picture in a known format, or is damaged")


def _open(source: Path | bytes) -> BinaryIO:
    if isinstance(source, bytes):
        return BytesIO(source)
    if not stat.S_ISREG(source.stat().st_mode):
        raise UndecodableError("is not a regular file")
    return source.open("rb")


def _may_be_raw(image: Image.Image, head: bytes) -> bool:
    """Most RAW formats are TIFFs whose first picture is a mere thumbnail."""
    if not isinstance(image, TiffImagePlugin.TiffImageFile):
        return False
    return _SUB_IFDS in image.tag_v2 or _DNG_VERSION in image.tag_v2 or head[8:10] == b"CR"
