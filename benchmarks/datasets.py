"""The public libraries and tables beside the checkout, as batches of photos."""

from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from tagwright.errors import FileError
from tagwright.formats.tables import read_batch
from tagwright.photo import Batch, with_vectors
from tagwright.vision import Encoder

DATA = Path(__file__).parents[2] / "shared" / "data"
CACHE = user_cache_path("tagwright-benchmarks")

LIBRARIES = ("stock", "photoblog", "travel", "parks")
TABLES = ("landmarks", "dresden", "daily")


def library(name: str, vectors: Encoder | np.ndarray | None = None) -> Batch:
    """In time order: with an encoder's vectors, with the given ones (a row a photo), or with none."""
    photos = read_batch(DATA / "libraries" / name / "photos.jsonl")
    if isinstance(vectors, Encoder):
        vectors = _embedded(name, photos, vectors)
    return photos if vectors is None else with_vectors(photos, vectors)


def table(name: str) -> tuple[Batch, Batch]:
    """The train part and the test part."""
    folder = DATA / "tables" / name
    return read_batch(folder / "train.jsonl.gz"), read_batch(folder / "test.jsonl.gz")


def _embedded(name: str, photos: Batch, encoder: Encoder) -> np.ndarray:
    """Kept by encoder and runtime, so that int8 and float vectors never stand in for each other."""
    path = CACHE / encoder.id / encoder.runtime / f"{name}.npy"
    if not path.exists():
        vectors = list(encoder.embed_files(photos["image"]))
        if errors := [vector for vector in vectors if isinstance(vector, FileError)]:
            raise errors[0]
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(unfinished := path.with_suffix(".unfinished.npy"), np.stack(vectors))
        unfinished.replace(path)
    return np.load(path)
