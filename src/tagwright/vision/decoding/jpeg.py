"""A large JPEG at an eighth of its size, where each pixel is one block's mean.

At that size libjpeg spends nearly all its time on coefficients that it then drops. This skips them in the
usual kind of file, baseline colour in one scan, and leaves any other kind, or a damaged file, to Pillow.
"""

import struct
from contextlib import suppress
from io import SEEK_END
from typing import IO

import numpy as np
from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

_BASELINE, _HUFFMAN, _SCAN, _RESTART_INTERVAL = 0xC0, 0xC4, 0xDA, 0xDD
_YCBCR = b"\1\2\3"
"""The components' ids."""
_AC = 16
LARGE = 12
"""Times the side wanted. Colour may have one mean for 16 pixels, and so keeps three quarters of that side."""


def block_means(image: Image.Image, side: int) -> Image.Image | None:
    """None unless the picture is of that kind, and large for a `side` of so many pixels."""
    if not isinstance(image, JpegImageFile) or not image.fp or min(image.size) < LARGE * side:
        return None
    if bytes(layer[0] for layer in image.layer) != _YCBCR or image.info.get("adobe_transform", 1) != 1:
        return None
    with suppress(Exception):  # any damage; or no Numba, as on Intel Macs, or no place for it to keep code
        return _decode(image, image.fp)
    return None


def _decode(image: JpegImageFile, file: IO[bytes]) -> Image.Image | None:
    segments, tables = _header(file)
    ids, choices = segments[_SCAN][1:-3:2], segments[_SCAN][2:-3:2]
    _, wides, highs, quantisers = np.array(image.layer).T
    if _BASELINE not in segments or ids != _YCBCR or not {*wides, *highs} <= {1, 2}:
        return None
    from tagwright.vision.decoding.huffman import PADDING, first_coefficients  # Numba is slow to load

    width, height = -(-image.width // 8), -(-image.height // 8)
    across, down = -(-width // wides.max()), -(-height // highs.max())
    components = np.repeat(np.arange(3), wides * highs)
    interval = int.from_bytes(segments.get(_RESTART_INTERVAL, b"")[:2]) or across * down
    chosen = [(tables[choice >> 4], tables[_AC | choice & 15]) for choice in choices]
    start = file.tell()
    scan = np.zeros(file.seek(0, SEEK_END) - start + PADDING, np.uint8)
    file.seek(start)
    file.readinto(scan)  # type: ignore[attr-defined]
    found = first_coefficients(scan, chosen, components, across * down, interval)

    planes = []
    for component, (wide, high, quantiser) in enumerate(zip(wides, highs, quantisers, strict=True)):
        levels = (found[:, components == component] * image.quantization[quantiser][0] + 4 >> 3) + 128
        blocks = levels.clip(0, 255).astype(np.uint8).reshape(down, across, high, wide)
        plane = Image.fromarray(blocks.swapaxes(1, 2).reshape(down * high, across * wide))
        box = (0, 0, width * wide / wides.max(), height * high / highs.max())
        planes.append(plane.resize((width, height), Image.Resampling.NEAREST, box))
    return Image.merge("YCbCr", planes).convert("RGB")


def _header(file: IO[bytes]) -> tuple[dict[int, bytes], dict[int, bytes]]:
    """Reads up to the scan's data: the segments by marker, and the Huffman tables by class and number."""
    segments: dict[int, bytes] = {}
    tables = {}
    file.seek(2)
    while _SCAN not in segments:
        marker, length = struct.unpack(">xBH", file.read(4))
        segments[marker] = rest = file.read(max(length - 2, 0))
        while marker == _HUFFMAN and rest:
            size = 17 + sum(rest[1:17])
            tables[rest[0]], rest = rest[1:size], rest[size:]
    return segments, tables
