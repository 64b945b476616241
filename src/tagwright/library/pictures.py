"""Vectors for the pictures that a table names. They are stored with those of libraries."""

from pathlib import Path

from tagwright.errors import FileError
from tagwright.formats.fingerprint import fingerprint
from tagwright.library.vectors import VectorStore
from tagwright.photo import Batch, with_vectors
from tagwright.progress import Progress


def with_pictures(photos: Batch, store: VectorStore, progress: Progress) -> Batch:
    """The photos with the vectors of their images, embedding those that are new."""
    paths = photos["image"].to_list()
    fingerprints: list[str | None] = [None] * len(paths)
    with progress.task("Finding pictures", len(paths)) as advance:
        for position, path in enumerate(paths):
            try:
                fingerprints[position] = path and fingerprint(Path(path))
            except FileError as error:
                progress.skipped(error)
            advance(1)
    for _ in store.embed(fingerprints, paths):
        pass
    return with_vectors(photos, store.get(fingerprints))
