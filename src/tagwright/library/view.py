"""A library's photos as one scan found them, with its owner's decisions laid over."""

import os
from collections.abc import Iterable, Mapping, Sequence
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
    return photos.update(_frame(rows, columns), on="id") if rows else photos


def _frame(rows: Sequence[Sequence[object]], columns: Sequence[str]) -> pl.DataFrame:
    return pl.DataFrame(rows, {name: SCHEMA[name] for name in ("id", *columns)}, orient="row")


class View:
    def __init__(self, root: Path, shots: pl.DataFrame, ledger: Database) -> None:
        self.shots = shots
        self.whereabouts = Whereabouts(root, shots)
        self._decisions = Decisions(ledger, self.whereabouts)
        self._photos: Batch | None = None

    def rows(self, ids: Iterable[str]) -> pl.DataFrame:
        return self.shots[pl.Series([self.whereabouts.positions[photo] for photo in ids], dtype=pl.UInt32)]

    def photos(self, ids: Iterable[str] | None) -> Batch:
        if ids is not None:
            shots = self.rows(ids)
            marked = _frame(self._marked(shots), _MARKED)  # far quicker than a join, for a key press
            return pl.DataFrame([(marked if name in _MARKED else shots)[name] for name in SCHEMA])
        if self._photos is None:
            marked_rows = self._marked(self.rows(self._decisions.marks))
            self._photos = _updated(self.shots.select(SCHEMA.names()), marked_rows, _MARKED)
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

    def _marked(self, shots: pl.DataFrame) -> list[Sequence[object]]:
        """Each one's id, then its `_MARKED` columns."""
        marks = self._decisions.marks
        return [
            (photo, *(marks[photo].sort(tags, bool(sidecar)) if photo in marks else (tags, [], [])))
            for photo, tags, sidecar in shots["id", "tags", "sidecar"].rows()
        ]
