"""Bringing the catalog and the vectors up to date."""

from dataclasses import dataclass

from tagwright.api.workspace import StrPath, Workspace
from tagwright.photo import TAGGED


@dataclass(frozen=True)
class Indexed:
    photos: int
    tagged: int
    embedded: int
    """By this run."""


def index(folder: StrPath, *, workspace: Workspace | None = None) -> Indexed:
    """Read and embed the new pictures and keywords, and try again those that could not be decoded."""
    workspace = workspace or Workspace()
    encoder = workspace.open_encoder()
    library = workspace.library(folder)
    library.scan()
    photos = library.photos()
    embedded = library.embed_all(photos.sort("taken", descending=True), encoder, retry=True)
    if encoder.reads_text and (keywords := photos["tags"].explode().drop_nulls().unique().to_list()):
        encoder.embed_keywords(keywords)  # the encoder keeps them
    return Indexed(len(photos), len(photos.filter(TAGGED)), embedded)
