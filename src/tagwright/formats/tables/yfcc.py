"""YFCC100M's own files: tab-separated, URL-encoded, with no header."""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, unquote_plus

import polars as pl

from tagwright.errors import FileError
from tagwright.formats.tables.columns import LINE
from tagwright.formats.tables.text import Lines, Reject, chunks, numbered_lines
from tagwright.keywords import Keyword

_ROW = re.compile(r"(\d+\t\d+\t\w*|\d+)\t\d+@N\d+\t")
_WIDTHS = (23, 25)
_FIRST_PHOTOGRAPH = 1826

# Counted from the end, where the two layouts agree.
_FROM_END = {"user": 22, "taken": 20, "uploaded": 19, "camera": 18, "title": 17, "description": 16}
_FROM_END |= {"tags": 15, "lon": 13, "lat": 12}


def is_yfcc(line: str) -> bool:
    return _ROW.match(line) is not None and line.count("\t") + 1 in _WIDTHS


def read_yfcc(lines: Lines, reject: Reject, rows: int) -> Iterator[pl.DataFrame]:
    """Flickr's machine tags have a column of their own, which is left out."""
    cells = pl.col("cells")
    for numbers, texts in chunks(lines, rows):
        chunk = pl.DataFrame({LINE: numbers, "cells": pl.Series(texts).str.split("\t")})
        whole = cells.list.len().is_in(_WIDTHS)
        for number, width in chunk.filter(~whole).select(LINE, cells.list.len()).iter_rows():
            reject(number, f"has {width} cells where YFCC100M has 23 or 25")
        photos = chunk.filter(whole).select(
            LINE,
            id=cells.list.get((cells.list.len() == 25).cast(pl.Int64)),
            **{name: cells.list.get(-place) for name, place in _FROM_END.items()},
        )
        nowhere = (pl.col("lat") == "-1.0") & (pl.col("lon") == "-1.0")
        yield photos.with_columns(
            pl.when(~nowhere).then(pl.col("lat", "lon")),
            decoded(photos["camera"]),
            decoded(photos["title"]),
            decoded(photos["description"]),
            tags=pl.col("tags")
            .str.split(",")
            .list.eval(pl.element().map_batches(decoded, pl.String, is_elementwise=True)),
            taken=_possible_time(),
        ).drop("uploaded")


def read_challenge(path: Path) -> tuple[list[str], list[Keyword]]:
    """The photos' ids and the distinct tags in the 2016 challenge's truth file: `id<TAB>tag,tag`."""
    ids, tags = [], set[str]()
    for number, line in numbered_lines(path):
        if match := re.fullmatch(r"(\d+)\t([^\t]+)", line.strip()):
            ids.append(match[1])
            tags.update(map(unquote_plus, match[2].split(",")))
        elif line.strip():
            raise FileError(path, f"line {number}: is not a photo's id, a tab, and tags between commas")
    if not ids:
        raise FileError(path, "is empty")
    return ids, sorted(tags)


def decoded(texts: pl.Series) -> pl.Series:
    texts = texts.str.replace_all("+", " ", literal=True)
    escaped = texts.filter(texts.str.contains("%", literal=True)).unique()
    return texts.replace(escaped, pl.Series([unquote(text) for text in escaped], dtype=pl.String))


def _possible_time() -> pl.Expr:
    """Null for a clock that was plainly wrong: before photography, or well after the upload."""
    taken = pl.col("taken").str.to_datetime("%Y-%m-%d %H:%M:%S%.f", time_unit="us", strict=False)
    late = taken.dt.epoch("s") - pl.col("uploaded").cast(pl.Int64, strict=False) > 366 * 86_400
    return pl.when((taken.dt.year() >= _FIRST_PHOTOGRAPH) & ~late.fill_null(False)).then(taken)
