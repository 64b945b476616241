"""The public libraries and tables beside the checkout, as batches of photos."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image, ImageOps
from platformdirs import user_cache_path

from tagwright.errors import FileError
from tagwright.formats.tables import read_batch
from tagwright.photo import Batch, with_vectors
from tagwright.vision import Encoder
from tagwright.vision.decoding.jpeg import LARGE
from tagwright.vision.encoder import SIDE

DATA = Path(__file__).parents[2] / "shared" / "data"
CACHE = user_cache_path("tagwright-benchmarks")

LIBRARIES = ("stock", "photoblog", "travel", "parks")
TABLES = ("landmarks", "dresden", "daily")


def library(name: str, vectors: Encoder | np.ndarray | None = None, enlarged: bool = False) -> Batch:
    """In time order: with an encoder's vectors, with the given ones (a row a photo), or with none."""
    photos = read_batch(DATA / "libraries" / name / "photos.jsonl")
    if isinstance(vectors, Encoder):
        vectors = _embedded(name, photos, vectors, enlarged)
    return photos if vectors is None else with_vectors(photos, vectors)


def table(name: str) -> tuple[Batch, Batch]:
    """The train part and the test part."""
    folder = DATA / "tables" / name
    return read_batch(folder / "train.jsonl.gz"), read_batch(folder / "test.jsonl.gz")


def _embedded(name: str, photos: Batch, encoder: Encoder, enlarged: bool) -> np.ndarray:
    """Kept by encoder and runtime, so that int8 and float vectors never stand in for each other."""
    path = CACHE / encoder.id / encoder.runtime / f"{name}{'-enlarged' * enlarged}.npy"
    if not path.exists():
        with TemporaryDirectory() as folder:
            files = _enlarged(photos["image"], Path(folder)) if enlarged else photos["image"]
            vectors = list(encoder.embed_files(files))
        if errors := [vector for vector in vectors if isinstance(vector, FileError)]:
            raise errors[0]
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(unfinished := path.with_suffix(".unfinished.npy"), np.stack(vectors))
        unfinished.replace(path)
    return np.load(path)


def _enlarged(files: Iterable[str], folder: Path) -> Iterator[Path]:
    """JPEGs just large enough to be read by their blocks' means, where that costs most."""
    for number, file in enumerate(files):
        picture = ImageOps.exif_transpose(Image.open(file))
        larger = ImageOps.cover(picture.convert("RGB"), (LARGE * SIDE,) * 2, Image.Resampling.BILINEAR)
        larger.save(copy := folder / f"{number}.jpg", quality=90, icc_profile=picture.info.get("icc_profile"))
        yield copy
