"""JSON Lines: one object a line."""

import json
from collections.abc import Iterator
from typing import Any

import polars as pl

from tagwright.formats.tables.columns import LINE, recognise
from tagwright.formats.tables.text import Lines, Reject, chunks

MAX_NESTING = 64
_KEY = r'"[\w -]{1,30}"\s*:'


def read_jsonl(lines: Lines, reject: Reject, rows: int) -> Iterator[pl.DataFrame]:
    """The recognised fields as text, lists and objects as their JSON, with each row's line."""
    for numbers, texts in chunks(lines, rows):
        chunk = pl.DataFrame({LINE: numbers, "text": texts})
        # Only a line with many brackets can be nested deeply enough to trouble the fast parser.
        chunk = _valid(chunk, pl.col("text").str.count_matches(r"[\[{]") > MAX_NESTING, reject)
        try:
            yield _cells(chunk)
        except pl.exceptions.PolarsError:
            yield _cells(_valid(chunk, pl.lit(True), reject))


def parse_object(text: str) -> dict[str, Any]:
    """Raises ValueError with what is wrong."""
    try:
        value = json.loads(text, parse_constant=lambda name: None)
    except json.JSONDecodeError as error:
        raise ValueError(f"is not JSON: {error.msg} at column {error.colno}") from error
    except RecursionError as error:
        raise ValueError(f"is nested more than {MAX_NESTING} deep") from error
    if not isinstance(value, dict):
        raise ValueError("is not a JSON object")
    return value


def _valid(chunk: pl.DataFrame, doubtful: pl.Expr, reject: Reject) -> pl.DataFrame:
    """Check the doubtful lines one by one. Those that pass are rewritten as strict JSON."""
    passed = []
    for number, text in chunk.filter(doubtful).iter_rows():
        try:
            strict = json.dumps(parse_object(text), ensure_ascii=False, allow_nan=False)
            passed.append((number, strict.encode(errors="replace").decode()))
        except (ValueError, RecursionError) as error:
            reject(number, str(error))
    return pl.concat([chunk.filter(~doubtful), pl.DataFrame(passed, chunk.schema, orient="row")]).sort(LINE)


def _cells(chunk: pl.DataFrame) -> pl.DataFrame:
    keys = chunk["text"].str.extract_all(_KEY).explode().drop_nulls().unique(maintain_order=True)
    spellings: dict[str, list[str]] = {"id": ["id"]}
    for key in keys.str.strip_chars('": \t').unique(maintain_order=True):
        for column in recognise([key]):
            spellings.setdefault(column, [column]).append(key)
    schema = {key: pl.String for keys in spellings.values() for key in keys}
    if chunk.is_empty():
        return chunk.select(LINE, id="text")
    fields = pl.read_ndjson(chunk["text"].str.join("\n").item().encode(), schema=schema)
    cells = fields.select(pl.coalesce(keys).alias(column) for column, keys in spellings.items())
    return cells.with_columns(chunk[LINE])
