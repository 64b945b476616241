"""Bringing the catalog and the vectors up to date."""

from dataclasses import dataclass

from tagwright.api.sources import TAGGED
from tagwright.api.workspace import StrPath, Workspace


@dataclass(frozen=True)
class Indexed:
    photos: int
    tagged: int
    embedded: int
    """By this run."""


def index(folder: StrPath, *, workspace: Workspace | None = None) -> Indexed:
    """Read and embed whatever is new, and try again the pictures that could not be decoded."""
    workspace = workspace or Workspace()
    encoder = workspace.open_encoder()
    library = workspace.library(folder)
    library.scan()
    photos = library.photos()
    embedded = library.embed_all(photos.sort("taken", descending=True), encoder, retry=True)
    return Indexed(len(photos), len(photos.filter(TAGGED)), embedded)
