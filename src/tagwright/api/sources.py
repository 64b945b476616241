"""Any SOURCE as partitions of photos, with or without vectors."""

import shutil
import tempfile
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from tagwright.api.workspace import StrPath, Workspace
from tagwright.errors import FileError, UsageError
from tagwright.formats.flickr import is_flickr_export, read_flickr_export
from tagwright.formats.suffixes import MEDIA_SUFFIXES
from tagwright.formats.tables import is_table, read_table, spill
from tagwright.keywords import Keyword
from tagwright.library import Library
from tagwright.library.pictures import with_pictures
from tagwright.library.vectors import VectorStore
from tagwright.partitions import PARTITION_ROWS, Partition, load
from tagwright.photo import TAGGED, Batch, to_batch

if TYPE_CHECKING:
    from tagwright.vision import Encoder


class Source(ABC):
    library: Library | None = None
    never: Callable[[Keyword], bool] | None = None
    """The keywords that its owner never wants suggested."""

    @abstractmethod
    def stream(self) -> Iterable[Partition]:
        """The photos as read, for a single pass."""

    def partitions(self) -> list[Partition]:
        """The photos as read, for any number of passes."""
        return list(self.stream())

    @abstractmethod
    def encoder(self) -> "Encoder | None":
        """What its pictures are embedded with; none if it has no pictures, or brings its own vectors."""

    @abstractmethod
    def embedded(self, encoder: "Encoder | None", only_tagged: bool = False) -> list[Partition]:
        """The photos with this encoder's vectors, and with no other's."""


def open_source(path: StrPath, workspace: Workspace) -> Source:
    path = Path(path)
    if not path.exists():
        raise FileError(path, "no such file or folder")
    if path.suffix.lower() in MEDIA_SUFFIXES and path.is_file():
        raise UsageError(f"{path} is one photo; give its folder, or the top folder of its library")
    if is_flickr_export(path):
        source: Source = _Table(lambda: _read_flickr(path, workspace), workspace)
    elif is_table(path):
        source = _Table(lambda: read_table(path, progress=workspace.progress), workspace)
    else:
        return _Folder(workspace.library(path), workspace)
    if workspace.catalog:
        raise UsageError(f"--catalog goes with a folder of photos, which {path} is not")
    return source


def _read_flickr(path: Path, workspace: Workspace) -> list[Partition]:
    return [to_batch(read_flickr_export(path, workspace.cache, workspace.progress))]


class _Folder(Source):
    library: Library

    def __init__(self, library: Library, workspace: Workspace) -> None:
        library.scan()
        self.library = library
        self.never = library.rules.forbids if library.rules.never else None
        self._workspace = workspace

    def stream(self) -> Iterable[Partition]:
        return [self.library.photos()]

    def encoder(self) -> "Encoder":
        return self._workspace.open_encoder()

    def embedded(self, encoder: "Encoder | None", only_tagged: bool = False) -> list[Partition]:
        photos = self.library.photos()
        if encoder is None:
            return [photos]
        self.library.embed_all(photos.filter(TAGGED) if only_tagged else photos, encoder)
        return [self.library.with_vectors(photos, encoder)]


class _Table(Source):
    def __init__(self, read: Callable[[], Iterable[Partition]], workspace: Workspace) -> None:
        self._read = read
        self._workspace = workspace

    def stream(self) -> Iterable[Partition]:
        return self._read()

    def partitions(self) -> list[Partition]:
        return self._partitions

    def encoder(self) -> "Encoder | None":
        has_images, has_vectors = self._contents
        return self._workspace.open_encoder() if has_images and not has_vectors else None

    def embedded(self, encoder: "Encoder | None", only_tagged: bool = False) -> list[Partition]:
        has_images, _ = self._contents
        if encoder is None or not has_images:
            return self._partitions
        space = self._workspace
        store = VectorStore(Path(space.home), encoder, space.runner, space.progress)

        def batches() -> Iterator[Batch]:
            for batch in map(load, self._partitions):
                yield with_pictures(batch.filter(TAGGED) if only_tagged else batch, store, space.progress)

        return spill(batches(), self._scratch())

    @cached_property
    def _partitions(self) -> list[Partition]:
        return spill(self._read(), self._scratch())

    @cached_property
    def _contents(self) -> tuple[bool, bool]:
        """Whether the table has images, and whether it has vectors, going by its first rows."""
        images = vectors = rows = 0
        for batch in map(load, self._partitions):
            images += batch["image"].count()
            vectors += batch["vector"].count()
            rows += len(batch)
            if rows >= PARTITION_ROWS:
                break
        return images > 0, vectors > 0

    def _scratch(self) -> Path:
        """A folder that lasts as long as this source does."""
        folder = tempfile.mkdtemp(prefix="tagwright-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return Path(folder)
