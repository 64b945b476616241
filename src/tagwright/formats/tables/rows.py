"""From a table's columns, as text or typed, to a batch of photos."""

import os
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from tagwright.errors import FileError
from tagwright.formats.tables import cells, dates
from tagwright.formats.tables.columns import LINE
from tagwright.formats.tables.text import Reject
from tagwright.keywords import SEPARATOR
from tagwright.photo import SCHEMA, Batch, conform

MAX_DIMENSIONS = 8192

_KEYWORDS = ("tags", "applied", "rejected")
_DEGREES = {"lat": 90, "lon": 180}
_UNTIDY = r"^$|(^|\|)\s|\s($|\|)|^\||\|$|\|\|"
_EXPECTED = {
    "taken": "a time such as 2024-03-25 14:30:00",
    "lat": "a latitude from -90 to 90",
    "lon": "a longitude from -180 to 180",
    "visual_tags": "labels such as dune:0.51,fog:0.86",
}


@dataclass
class Conventions:
    """What a table's first rows showed of how it is written. It holds for the rest."""

    day_first: bool | None = None
    dimensions: int | None = None
    separators: dict[str, str] = field(default_factory=dict)


def to_rows(frame: pl.DataFrame, path: Path, conventions: Conventions, reject: Reject) -> Batch:
    """The good rows of a frame that has `LINE`, `id` and any other photo columns."""
    columns = []
    problems: dict[int, str] = {}
    for given in frame.drop(LINE):
        given = _without_blanks(given)
        try:
            column = _read(given, frame[LINE], path, conventions).alias(given.name)
        except pl.exceptions.PolarsError as error:
            raise FileError(path, f"column “{given.name}” cannot be of type {given.dtype}") from error
        columns.append(column)
        if given.name == "id":
            problems.update(dict.fromkeys(column.is_null().arg_true(), "has no id"))
        for row in (given.is_not_null() & column.is_null()).arg_true():
            value = given[row].to_list() if isinstance(given[row], pl.Series) else given[row]
            problems.setdefault(
                row, f"{given.name} “{value!s:.60}” is not {_expected(given.name, conventions)}"
            )

    for row in sorted(problems):
        reject(frame[LINE][row], problems[row])
    batch = conform(pl.DataFrame(columns))
    if problems:
        batch = batch.filter(~pl.int_range(pl.len()).is_in(list(problems)))
    placed = pl.col("lat").is_not_null() & pl.col("lon").is_not_null()
    return batch.with_columns(pl.when(placed).then(pl.col("lat", "lon")))


def _expected(name: str, conventions: Conventions) -> str:
    if name == "vector":
        return f"a list of {conventions.dimensions or f'up to {MAX_DIMENSIONS}'} numbers"
    return _EXPECTED.get(name, "a list of words")


def _without_blanks(column: pl.Series) -> pl.Series:
    if column.dtype in (pl.Categorical, pl.Enum, pl.Binary):
        column = column.cast(pl.String)
    if column.dtype.is_float():
        return column.fill_nan(None)
    if column.name == "vector" and column.dtype == pl.List:
        return _only(column, column.list.len() > 0)
    if column.dtype != pl.String:
        return column
    blank = column.str.strip_chars().is_in(["", "[]"] if column.name == "vector" else [""])
    return _only(column, ~(blank | dates.is_unset(column) if column.name == "taken" else blank))


def _read(column: pl.Series, lines: pl.Series, path: Path, conventions: Conventions) -> pl.Series:
    name, kind, is_text = column.name, SCHEMA[column.name], column.dtype == pl.String
    if column.null_count() == len(column):
        return pl.repeat(None, len(column), dtype=kind, eager=True)
    if name == "taken":
        return _times(column, lines, path, conventions)
    if name in _DEGREES:
        degrees = cells.degrees(column) if is_text else column.cast(kind)
        return _only(degrees, degrees.abs() <= _DEGREES[name])
    if name == "vector":
        return _vectors(cells.vectors(column) if is_text else column.cast(kind), conventions)
    if name == "visual_tags":
        return _labels(column)
    if name == "image":
        return _paths(column.cast(kind), path.parent)
    if kind == cells.TEXTS:
        if is_text and name not in conventions.separators and (found := cells.list_separator(column)):
            conventions.separators[name] = found
        items = cells.lists(column, conventions.separators.get(name, ",")) if is_text else column.cast(kind)
        return _tidy(items, has_levels=name in _KEYWORDS)
    return column.cast(kind)


def _only(column: pl.Series, wanted: pl.Series) -> pl.Series:
    return column if wanted.all() else pl.select(pl.when(wanted).then(column)).to_series()


def _times(column: pl.Series, lines: pl.Series, path: Path, conventions: Conventions) -> pl.Series:
    if column.dtype.is_temporal():
        return (column.dt.replace_time_zone(None) if column.dtype == pl.Datetime else column).cast(dates.TIME)
    texts = column.cast(pl.String).str.strip_chars()
    if conventions.day_first is None:
        conventions.day_first = dates.day_comes_first(texts)
    if conventions.day_first is None and len(doubtful := dates.ambiguous(texts).arg_true()):
        raise FileError(
            path,
            f"line {lines[doubtful[0]]}: taken “{texts[doubtful[0]]:.60}” may have the day or the month "
            "first; write the dates as year-month-day",
        )
    return dates.times(texts, bool(conventions.day_first))


def _vectors(vectors: pl.Series, conventions: Conventions) -> pl.Series:
    lengths = vectors.list.len()
    sound = (lengths <= MAX_DIMENSIONS) & vectors.list.eval(
        pl.element().is_finite().fill_null(False)
    ).list.all()
    if conventions.dimensions is None and sound.any():
        conventions.dimensions = lengths.filter(sound).mode().sort()[-1]
    return _only(vectors, sound & (lengths == (conventions.dimensions or 0)))


def _labels(column: pl.Series) -> pl.Series:
    if column.dtype == cells.TEXTS:
        column = column.list.join(",")
    if column.dtype == pl.String:
        column = cells.labels(column)
    tag, score = pl.element().struct[0].cast(pl.String), pl.element().struct[1].cast(pl.Float64)
    return column.list.eval(pl.struct(tag=tag, score=score.fill_null(1.0))).list.filter(tag != "")


def _paths(paths: pl.Series, folder: Path) -> pl.Series:
    paths = paths.str.replace_all("\\", os.sep, literal=True)
    is_absolute = paths.str.contains(r"^([/\\]|[A-Za-z]\w*:[/\\])")
    return pl.select(pl.when(is_absolute).then(paths).otherwise(f"{folder}{os.sep}" + paths)).to_series()


def _tidy(lists: pl.Series, has_levels: bool) -> pl.Series:
    """Trim items and their levels, and drop empty ones. Most tables need none of it: a quick check."""
    items = lists.explode(keep_nulls=False).unique()
    if not items.has_nulls() and not items.str.contains(_UNTIDY).any():
        return lists
    item = pl.element().str.strip_chars()
    if has_levels:
        item = item.str.replace_all(r"\s*\|[\s|]*", SEPARATOR).str.strip_chars(SEPARATOR)
    return lists.list.eval(item).list.filter(pl.element() != "")
