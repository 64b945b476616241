"""A photo table of any format, in one file or in parts, as a stream of partitions."""

import os
import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path

import polars as pl

from tagwright.errors import FileError
from tagwright.formats.suffixes import MEDIA_SUFFIXES
from tagwright.formats.tables import parquet
from tagwright.formats.tables.autotags import Autotags
from tagwright.formats.tables.columns import recognise
from tagwright.formats.tables.delimited import MAX_TITLE_LINES, read_delimited
from tagwright.formats.tables.jsonl import read_jsonl
from tagwright.formats.tables.rows import Conventions, to_rows
from tagwright.formats.tables.text import Reject, first_bytes, numbered_lines, opened
from tagwright.formats.tables.yfcc import is_yfcc, read_yfcc
from tagwright.partitions import PARTITION_ROWS, Partition, load, whole
from tagwright.photo import Batch
from tagwright.progress import SILENT, Progress

MAX_NAMED_ROWS = 100
"""A file's further bad rows are only counted."""

_PART = re.compile(
    r".*\.(jsonl|ndjson|csv|tsv|parquet)(\.(gz|bz2|xz|zst))?|yfcc100m_(dataset|autotags).*", re.I
)
_NOT_PARTS = (".", "_temporary", "_delta_log", "__MACOSX")


def is_table(path: Path) -> bool:
    """Whether this is a file, or a folder of table parts with no photo in it."""
    if not path.is_dir():
        return path.is_file()
    found = False
    for file in _files(path):
        if file.suffix.lower() in MEDIA_SUFFIXES:
            return False
        found = found or _PART.fullmatch(file.name) is not None
    return found


def read_table(path: Path, *, progress: Progress = SILENT, rows: int = PARTITION_ROWS) -> Iterator[Partition]:
    """Go through the table once. Bad rows are reported and skipped; a bad file raises `FileError`.

    In a folder, parts with `autotags` in their names give the others their visual tags.
    """
    path = path.absolute()
    parts, autotags = [path], []
    if path.is_dir():
        parts = [file for file in _files(path) if _PART.fullmatch(file.name)]
        autotags = [part for part in parts if "autotags" in part.name]
        parts = [part for part in parts if "autotags" not in part.name]
    if not parts or not parts[0].is_file():
        raise FileError(path, "holds no photo table" if path.exists() else "does not exist")

    labels = None
    if autotags:
        with progress.task("Reading autotags", _size(autotags), "bytes") as advance:
            files = ((numbered_lines(part, advance), _BadRows(part, progress)) for part in autotags)
            labels = Autotags(autotags[0], files)

    conventions = Conventions()
    with progress.task(f"Reading {path.name}", _size(parts), "bytes") as advance:
        for part in parts:
            bad = _BadRows(part, progress)
            for partition in _read_part(part, conventions, bad, rows, advance):
                yield labels.joined(load(partition)) if labels else partition
            if bad.count > MAX_NAMED_ROWS:
                progress.skipped(FileError(part, f"{bad.count - MAX_NAMED_ROWS:,} more bad rows"))


def read_batch(path: Path, *, progress: Progress = SILENT) -> Batch:
    """The whole table in memory."""
    return whole(read_table(path, progress=progress))


class _BadRows:
    def __init__(self, path: Path, progress: Progress) -> None:
        self.path, self.progress = path, progress
        self.unit = "row" if first_bytes(path) == parquet.MAGIC else "line"
        self.count = 0

    def __call__(self, number: int, reason: str) -> None:
        self.count += 1
        if self.count <= MAX_NAMED_ROWS:
            self.progress.skipped(FileError(self.path, f"{self.unit} {number}: {reason}"))


def _size(files: list[Path]) -> int:
    return sum(file.stat().st_size for file in files)


def _files(folder: Path) -> Iterator[Path]:
    """In order, without hidden files and the folders that Spark and archivers leave."""
    for root, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith(_NOT_PARTS))
        yield from (Path(root, name) for name in sorted(names) if not name.startswith(_NOT_PARTS))


def _read_part(
    path: Path, conventions: Conventions, reject: Reject, rows: int, advance: Callable[[int], None]
) -> Iterator[Partition]:
    if first_bytes(path) == parquet.MAGIC:
        with opened(path) as (content, file):
            is_packed = file.seek(0) == 0 and file.read(4) != parquet.MAGIC
            file.seek(0)
            source = content.read() if is_packed else path
        yield from parquet.read_parquet(path, source, conventions, reject, rows, advance)
        return
    for frame in _text_frames(path, reject, rows, advance):
        yield to_rows(frame, path, conventions, reject)


def _text_frames(
    path: Path, reject: Reject, rows: int, advance: Callable[[int], None]
) -> Iterator[pl.DataFrame]:
    """The format is told by the first lines, not by the name."""
    lines = numbered_lines(path, advance)
    head = list(islice(lines, MAX_TITLE_LINES))
    texts = [text.strip(" \r\n") for _, text in head if text.strip()]
    if not texts:
        return iter(())
    if any(map(is_yfcc, texts[:3])) and "id" not in recognise(texts[0].split("\t")):
        return read_yfcc(chain(head, lines), reject, rows)
    if texts[0] in ("[", "{") or re.match(r"\[\s*\{", texts[0]):
        raise FileError(path, "is one JSON document; a photo table has one JSON object a line")
    if texts[0].startswith("{") or ".jsonl" in path.suffixes:
        return read_jsonl(chain(head, lines), reject, rows)
    return read_delimited(path, chain(head, lines), recognise, reject, rows)
