"""A library's photos as one scan found them, with its owner's decisions laid over."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

import polars as pl

from tagwright.formats.metadata import Metadata, merge
from tagwright.library.changes import Addition
from tagwright.library.database import Database
from tagwright.library.decisions import Decision, Decisions
from tagwright.library.shoots import in_time_order
from tagwright.library.whereabouts import Whereabouts
from tagwright.photo import SCHEMA, Batch, conform

_MARKED = ("tags", "applied", "rejected")


def place(shots: pl.DataFrame, root: Path, in_lightroom: Mapping[str, Metadata]) -> pl.DataFrame:
    """The catalog's shots as this root's photos. Their `fingerprint` and `sidecar` columns are kept."""
    inside = pl.col("folder").str.slice(len(str(root))).str.replace_all(os.sep, "/", literal=True)
    inside = inside.str.strip_prefix("/").replace("", None)
    shots = shots.with_columns(
        id=pl.concat_str(inside, "name", separator="/", ignore_nulls=True),
        image_id=pl.concat_str(inside, "image", separator="/", ignore_nulls=True),
        image=pl.concat_str(pl.col("folder").str.strip_suffix(os.sep), "image", separator=os.sep),
        groups=pl.concat_list(inside).list.drop_nulls(),
    )
    shots = in_time_order(_with_keywords(shots, in_lightroom) if in_lightroom else shots)
    return conform(shots).hstack(shots.select("fingerprint", "sidecar"))


def _with_keywords(shots: pl.DataFrame, elsewhere: Mapping[str, Metadata]) -> pl.DataFrame:
    rows = []
    for photo, image, tags, people in shots.select("id", "image_id", "tags", "people").iter_rows():
        if more := [elsewhere[name] for name in dict.fromkeys((photo, image)) if name in elsewhere]:
            united = merge([Metadata.of_keywords(tags, people=people), *more])
            rows.append((photo, united.keywords, united.people))
    return _updated(shots, rows, ("tags", "people"))


def _updated(photos: pl.DataFrame, rows: Sequence[Sequence[object]], columns: Sequence[str]) -> pl.DataFrame:
    if not rows:
        return photos
    schema = {name: SCHEMA[name] for name in ("id", *columns)}
    return photos.update(pl.DataFrame(rows, schema, orient="row"), on="id")


class View:
    def __init__(self, root: Path, shots: pl.DataFrame, ledger: Database) -> None:
        self.shots = shots
        self.whereabouts = Whereabouts(root, shots)
        self._decisions = Decisions(ledger, self.whereabouts)
        self._photos: Batch | None = None

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {photo: position for position, photo in enumerate(self.shots["id"].to_list())}

    @cached_property
    def fingerprints(self) -> dict[str, str]:
        return dict(zip(self.shots["id"].to_list(), self.shots["fingerprint"].to_list(), strict=True))

    def rows(self, ids: Iterable[str]) -> pl.DataFrame:
        return self.shots[pl.Series([self._positions[photo] for photo in ids], dtype=pl.UInt32)]

    def photos(self, ids: Iterable[str] | None) -> Batch:
        if ids is not None:
            return self._marked(self.rows(ids := list(ids)), dict.fromkeys(ids))
        if self._photos is None:
            self._photos = self._marked(self.shots, self._decisions.marks)
        return self._photos

    def decide(self, decisions: Iterable[Decision]) -> list[Decision]:
        self._photos = None
        return self._decisions.record(decisions)

    def pending(self, ids: Iterable[str] | None) -> list[Addition]:
        marks = self._decisions.marks
        decided = [
            photo for photo in (marks if ids is None else ids) if photo in marks and marks[photo].decided
        ]
        waiting = (
            (photo, marks[photo].pending(tags)) for photo, tags in self.rows(decided)["id", "tags"].rows()
        )
        return [Addition(photo, tuple(keywords), reviewed=True) for photo, keywords in waiting if keywords]

    def _marked(self, shots: pl.DataFrame, ids: Iterable[str]) -> Batch:
        marks = self._decisions.marks
        marked = self.rows(photo for photo in ids if photo in marks).select("id", "tags", "sidecar")
        rows = [(photo, *marks[photo].sort(tags, bool(sidecar))) for photo, tags, sidecar in marked.rows()]
        return _updated(shots.select(SCHEMA.names()), rows, _MARKED)
