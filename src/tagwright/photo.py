"""A photo, a columnar batch of photos, and a suggestion."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt
import polars as pl

from tagwright.keywords import Keyword

Array: TypeAlias = npt.NDArray[Any]
Batch: TypeAlias = pl.DataFrame
"""Photos as columns, always with exactly `SCHEMA`. A missing list is empty; a missing vector is null."""

SHOOT_GAP_HOURS = 8
"""A longer pause between two photos starts a new shoot."""


@dataclass(frozen=True, slots=True)
class Photo:
    """Every field but the id may be missing. Photos without a user all belong to one owner."""

    id: str
    user: str | None = None
    tags: tuple[Keyword, ...] = ()
    """Chosen by a person."""
    taken: datetime | None = None
    """The camera's clock, without a time zone."""
    title: str | None = None
    description: str | None = None
    lat: float | None = None
    lon: float | None = None
    camera: str | None = None
    image: str | None = None
    """The absolute path of the picture."""
    groups: tuple[str, ...] = ()
    """Albums or Flickr groups; in a library, the photo's folder relative to the root."""
    visual_tags: tuple[tuple[str, float], ...] = ()
    """A classifier's labels with their confidence."""
    vector: Array | None = field(default=None, compare=False)
    applied: tuple[Keyword, ...] = ()
    """On the photo, but put there by a program without review: neither learned nor suggested again."""
    rejected: tuple[Keyword, ...] = ()
    people: tuple[str, ...] = ()
    """Names in the photo's face metadata."""


@dataclass(frozen=True, slots=True)
class Suggestion:
    tag: Keyword
    score: float
    why: str
    new: bool = False
    """The photo's owner has never used this keyword."""


_TEXTS = pl.List(pl.String)
SCHEMA = pl.Schema(
    {
        "id": pl.String(),
        "user": pl.String(),
        "tags": _TEXTS,
        "taken": pl.Datetime("us"),
        "title": pl.String(),
        "description": pl.String(),
        "lat": pl.Float64(),
        "lon": pl.Float64(),
        "camera": pl.String(),
        "image": pl.String(),
        "groups": _TEXTS,
        "visual_tags": pl.List(pl.Struct({"tag": pl.String, "score": pl.Float64})),
        "vector": pl.List(pl.Float32),
        "applied": _TEXTS,
        "rejected": _TEXTS,
        "people": _TEXTS,
    }
)

TAGGED = pl.col("tags").list.len() > 0
TEACHES = TAGGED | (pl.col("rejected").list.len() > 0)


def to_batch(photos: Iterable[Photo]) -> Batch:
    photos = list(photos)
    columns: dict[str, Any] = {name: [getattr(photo, name) for photo in photos] for name in SCHEMA}
    columns["visual_tags"] = [
        [{"tag": tag, "score": s} for tag, s in tags] for tags in columns["visual_tags"]
    ]
    columns["vector"] = [None if vector is None else vector.tolist() for vector in columns["vector"]]
    return pl.DataFrame(columns, schema=SCHEMA)


def conform(frame: pl.DataFrame) -> Batch:
    """Make a batch of a frame that has some of its columns."""

    def column(name: str) -> pl.Expr:
        kind = SCHEMA[name]
        values = (pl.col(name) if name in frame.columns else pl.repeat(None, pl.len())).cast(kind)
        is_list = isinstance(kind, pl.List) and name != "vector"
        return (values.fill_null(pl.lit([], kind)) if is_list else values).alias(name)

    return frame.select(map(column, SCHEMA))


def vectors_of(batch: Batch) -> Array:
    """One row a photo, zero where it has no vector; no columns if none has."""
    column = batch["vector"]
    if column.null_count() == len(batch):
        return np.zeros((len(batch), 0), np.float32)
    present = column.drop_nulls()
    rows = present.list.to_array(len(present[0])).to_numpy()
    if len(present) == len(batch):
        return rows
    vectors = np.zeros((len(batch), rows.shape[1]), np.float32)
    vectors[column.is_not_null().to_numpy()] = rows
    return vectors


def with_vectors(batch: Batch, vectors: Array) -> Batch:
    """The inverse of `vectors_of`."""
    if not vectors.size:
        return batch.with_columns(vector=pl.lit(None, SCHEMA["vector"]))
    column = pl.Series(vectors.astype(np.float32, copy=False)).cast(SCHEMA["vector"])
    return batch.with_columns(vector=pl.when(pl.Series(np.asarray(vectors.any(axis=1)))).then(column))
