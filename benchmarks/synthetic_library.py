"""Synthetic photo libraries of any size. They measure time and memory, never accuracy."""

import io
import struct
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from tagwright import Workspace
from tagwright.formats.xmp.editing import add_keywords
from tagwright.library.vectors import VectorStore

SHOOT_PHOTOS = 100
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_BRANCHES = ("", "", "Places|", "Nature|", "Things|")
_DATE = "2000:01:01 00:00:00"


def make(folder: Path, photos: int, untagged: int, width: int = 48, words: int = 0) -> None:
    """JPEGs in a folder a shoot, the last `untagged` without keywords. `words` seeds the made-up keywords.

    Every other shoot has its keywords in sidecars, and the rest in the photos.
    """
    spelling, random = np.random.default_rng(words), np.random.default_rng(0)
    vocabulary = [
        _BRANCHES[number % len(_BRANCHES)] + "".join(spelling.choice(_SYLLABLES, 4))
        for number in range(int(6 * photos**0.5))
    ]
    shares = 1 / np.arange(5, len(vocabulary) + 5)
    for shoot, first in enumerate(range(0, photos, SHOOT_PHOTOS)):
        start = datetime(2005, 1, 1, 9) + timedelta(days=7 * shoot)
        place = folder / f"{start:%Y}" / f"{start:%Y-%m-%d} {vocabulary[shoot % len(vocabulary)][-8:]}"
        place.mkdir(parents=True)
        pool = random.choice(vocabulary, min(20, len(vocabulary)), replace=False, p=shares / shares.sum())
        scenes = [add_keywords(None, [*pool[:3], *random.choice(pool[3:], 4)]).data for _ in range(8)]
        for number in range(first, min(first + SHOOT_PHOTOS, photos)):
            path = place / f"IMG_{number:06}.jpg"
            packet = scenes[(number - first) * 8 // SHOOT_PHOTOS] if number < photos - untagged else None
            taken = start + timedelta(minutes=number - first)
            path.write_bytes(_jpeg(number, width, taken, None if shoot % 2 else packet))
            if packet and shoot % 2:
                Path(f"{path}.xmp").write_bytes(packet)


def index_with_random_vectors(folder: Path, workspace: Workspace) -> None:
    """As `tagwright index` would leave it, without the hours of embedding. Like keywords get like vectors."""
    library, encoder = workspace.library(folder), workspace.open_encoder()
    library.scan()
    store, random = VectorStore(workspace.home, encoder), np.random.default_rng(0)
    direction = cache(lambda keyword: random.standard_normal(encoder.dimensions, np.float32))

    def vector(keywords: list[str]) -> np.ndarray:
        mixed = sum(map(direction, ["", *keywords])) + random.standard_normal(encoder.dimensions, np.float32)
        return mixed / np.linalg.norm(mixed)

    rows = library.photos().select("id", "tags").iter_rows()
    store.put((library.fingerprint(photo), vector(tags)) for photo, tags in rows)


def _jpeg(number: int, width: int, taken: datetime, packet: bytes | None) -> bytes:
    """One of a few pictures, made unlike any other by the last steps of its quantisation table."""
    data = bytearray(
        _template(number % 16, width).replace(_DATE.encode(), f"{taken:%Y:%m:%d %H:%M:%S}".encode())
    )
    table = data.index(b"\xff\xdb\x00\x43")
    data[table + 66 : table + 69] = (1 + number // 128**digit % 128 for digit in range(3))
    if packet:
        segment = b"http://ns.adobe.com/xap/1.0/\0" + packet
        data[table:table] = struct.pack(">2sH", b"\xff\xe1", 2 + len(segment)) + segment
    return bytes(data)


@cache
def _template(seed: int, width: int) -> bytes:
    noise = np.random.default_rng(seed).integers(
        0, 256, (max(2, width // 24), max(3, width // 16), 3), np.uint8
    )
    exif = Image.Exif()
    exif[ExifTags.Base.Model] = "Synthetic"
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = _DATE
    Image.fromarray(noise).resize((width, width * 2 // 3)).save(
        out := io.BytesIO(), "JPEG", exif=exif.tobytes()
    )
    return out.getvalue()
