"""Parquet, read a slice at a time wherever the slice is needed."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import polars as pl

from tagwright.errors import FileError
from tagwright.formats.tables.columns import LINE, recognise
from tagwright.formats.tables.rows import Conventions, to_rows
from tagwright.formats.tables.text import Reject
from tagwright.partitions import Partition
from tagwright.photo import SCHEMA, Batch

MAGIC = b"PAR1"
PARTITION_BYTES = 64_000_000

_CAN_BE_BAD = ("id", "taken", "lat", "lon", "vector")


def read_parquet(
    path: Path,
    content: Path | bytes,
    conventions: Conventions,
    reject: Reject,
    rows: int,
    advance: Callable[[int], None],
) -> Iterator[Partition]:
    """Bad rows are sought here, in the few columns that can have them: a partition has no one to tell."""
    with _errors_named(path):
        table = _scan(content)
        schema, count = table.collect_schema(), table.select(pl.len()).collect().item()
    if "id" not in schema:
        raise FileError(path, "has no “id” column")
    checked = [
        name
        for name, kind in schema.items()
        if name in _CAN_BE_BAD or (kind != SCHEMA[name] and SCHEMA[name] != pl.String)
    ]
    size = path.stat().st_size
    if "vector" in schema:
        rows = min(rows, max(1, count * PARTITION_BYTES // size))
    for start in range(0, count, rows):
        to_rows(_slice(path, content, start, rows, checked), path, conventions, reject)
        partition = partial(_load, path, content, start, rows, conventions)
        yield partition if isinstance(content, Path) else partition()
        advance(size * min(rows, count - start) // count)


def spill(partitions: Iterable[Partition], folder: Path) -> list[Partition]:
    """Partitions for several passes. Of those held in memory, all but the first move to `folder`."""
    own = Path(tempfile.mkdtemp(dir=folder))
    kept: list[Partition] = []
    for partition in partitions:
        if kept and not callable(partition):
            file = own / f"{len(kept)}.parquet"
            partition.write_parquet(file, compression="lz4")
            partition = partial(pl.read_parquet, file, glob=False, hive_partitioning=False)
        kept.append(partition)
    return kept


def _load(path: Path, content: Path | bytes, start: int, rows: int, conventions: Conventions) -> Batch:
    return to_rows(_slice(path, content, start, rows), path, conventions, lambda row, reason: None)


def _slice(
    path: Path, content: Path | bytes, start: int, rows: int, names: list[str] | None = None
) -> pl.DataFrame:
    with _errors_named(path):
        frame = _scan(content).select(names or pl.all()).slice(start, rows).collect()
    return frame.with_row_index(LINE, start + 1)


def _scan(content: Path | bytes) -> pl.LazyFrame:
    """Folders named like `user=anna` count as columns, as Spark and DuckDB mean them."""
    table = pl.scan_parquet(content, glob=False, hive_partitioning=isinstance(content, Path))
    return table.select(**recognise(table.collect_schema()))


@contextmanager
def _errors_named(path: Path) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise FileError(path, f"is not readable as Parquet: {str(error).splitlines()[0]}") from error
