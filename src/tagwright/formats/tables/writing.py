"""Photo tables written as a stream."""

from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO

import polars as pl
from polars.io.plugins import register_io_source

from tagwright.errors import UsageError
from tagwright.formats.tables.cells import TEXTS
from tagwright.formats.tables.spreadsheet import guarded
from tagwright.partitions import PARTITION_ROWS, Partition, load
from tagwright.photo import SCHEMA, Batch

_TAKEN = pl.col("taken").dt.to_string("%Y-%m-%dT%H:%M:%S%.f")


def write_table(partitions: Iterable[Partition], out: BinaryIO, format: str) -> None:
    batches = map(load, partitions)
    if format == "jsonl":
        for batch in batches:
            out.write(batch.with_columns(_TAKEN).write_ndjson().encode())
    elif format == "csv":
        out.write(SCHEMA.to_frame().pipe(_as_cells).write_csv().encode())
        for batch in batches:
            out.write(_as_cells(batch).write_csv(include_header=False).encode())
    elif format == "parquet":
        _write_parquet(batches, out)
    else:
        raise UsageError(f"no table format “{format}”; choose jsonl, csv or parquet")


def _write_parquet(batches: Iterator[Batch], out: BinaryIO) -> None:
    failures: list[Exception] = []

    def source(*hints: Any) -> Iterator[Batch]:
        try:
            yield from batches
        except Exception as error:  # Polars would raise one of its own in its place
            failures.append(error)
            raise

    try:
        register_io_source(source, schema=SCHEMA).sink_parquet(out, row_group_size=PARTITION_ROWS)
    except Exception as error:
        raise (failures or [error])[0] from None


def _as_cells(batch: Batch) -> pl.DataFrame:
    cells = batch.with_columns(
        _TAKEN,
        *(_list_cell(name) for name, kind in SCHEMA.items() if kind == TEXTS),
        _json("visual_tags"),
        _json("vector"),
    )
    return cells.with_columns(
        guarded(pl.col(name)).alias(name) for name in cells.select(pl.col(pl.String)).columns
    )


def _list_cell(name: str) -> pl.Expr:
    """`a, b`; or JSON, where that would not read back."""
    items = pl.col(name)
    is_plain = ~items.list.join(" ").str.contains(r"[,;\n]|^[\[{]")
    return pl.when(is_plain & (items.list.len() > 0)).then(items.list.join(", ")).otherwise(_json(name))


def _json(name: str) -> pl.Expr:
    text = pl.struct(name).struct.json_encode().str.strip_prefix(f'{{"{name}":').str.strip_suffix("}")
    return pl.when(pl.col(name).list.len() > 0).then(text).alias(name)
