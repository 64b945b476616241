"""Columns of text as degrees, lists, labels and vectors. A cell that cannot be read becomes null."""

import ast
import json
import math
import re
from collections.abc import Callable
from typing import Any

import polars as pl

from tagwright.photo import SCHEMA

TEXTS = SCHEMA["tags"]
LABELS = SCHEMA["visual_tags"]
VECTOR = SCHEMA["vector"]

_NUMBER = r"[0-9]+(?:\.[0-9]+)?"
_ANGLE = (
    rf"^(?<sign>[-+]?)(?<whole>{_NUMBER})"
    rf"(?:(?:°|DEG)(?:(?<minutes>{_NUMBER})['′])?(?:(?<seconds>{_NUMBER})(?:\"|′′))?)?(?<side>[NSEW]?)$"
)
_BRACKETED = r"""(?s)^\[\s*(["'\[{\d-].*|null.*|)\]$|^\{\s*(["'].*|)\}$"""


def degrees(texts: pl.Series) -> pl.Series:
    """From `-33.5`, `33,5 S`, or `33 deg 30' 0.00" S` as ExifTool writes it."""
    plain = texts.cast(pl.Float64, strict=False)
    if plain.null_count() == texts.null_count():
        return plain
    usual = texts.str.normalize("NFKC").str.replace_many([",", "−", " "], [".", "-", ""]).str.to_uppercase()
    parts = usual.str.extract_groups(_ANGLE).struct.unnest()
    whole, minutes, seconds = (pl.col(name).cast(pl.Float64) for name in ("whole", "minutes", "seconds"))
    angle = whole + minutes.fill_null(0) / 60 + seconds.fill_null(0) / 3600
    is_negative = (pl.col("sign") == "-") | pl.col("side").is_in(["S", "W"])
    return plain.fill_null(parts.select(pl.when(is_negative).then(-angle).otherwise(angle)).to_series())


def list_separator(texts: pl.Series) -> str | None:
    """Comma or semicolon, whichever more cells hold; None if no cell holds either."""
    bare = texts.filter(~texts.str.contains(_BRACKETED))
    commas, semicolons = (bare.str.contains(mark, literal=True).sum() for mark in ",;")
    return ";" if semicolons >= max(commas, 1) else "," if commas else None


def lists(texts: pl.Series, separator: str) -> pl.Series:
    """From `a, b`, or from a list as JSON or Python writes it."""
    bare = texts.str.replace_all("\n", separator, literal=True).str.split(separator)
    return _either(texts, bare, TEXTS, _texts_of)


def labels(texts: pl.Series) -> pl.Series:
    """From `dune:0.51,fog:0.86`, or from JSON: labels, pairs, `{"tag", "score"}` objects, or one object."""
    parts = pl.element().str.strip_chars().str.extract_groups(r"(?s)^(?<tag>.*?)(?::\s*(?<score>[\d.]+))?$")
    label = pl.struct(parts.struct["tag"], parts.struct["score"].cast(pl.Float64, strict=False))
    bare = texts.str.replace_all(";", ",", literal=True).str.split(",").list.eval(label)
    return _either(texts, bare, LABELS, _labels_of)


def vectors(texts: pl.Series) -> pl.Series:
    """From numbers between commas, semicolons or spaces, in brackets or not."""
    cells = texts.str.strip_chars("[] \n").str.replace_many([",", ";", "\n"], [" "] * 3).str.split(" ")
    return cells.list.filter(pl.element() != "").cast(VECTOR, strict=False)


def _either(texts: pl.Series, bare: pl.Series, kind: pl.DataType, convert: Callable[[Any], Any]) -> pl.Series:
    """`bare`, but for the cells in brackets, which are parsed."""
    bracketed = texts.str.contains(_BRACKETED)
    if not bracketed.any():
        return bare
    cells = pl.select(pl.when(bracketed).then(texts)).to_series()
    parsed = _decoded(cells, kind)
    if parsed is None:
        parsed = pl.Series([_converted(cell, convert) if cell else None for cell in cells], dtype=kind)
    return pl.select(pl.when(bracketed).then(parsed).otherwise(bare)).to_series()


def _decoded(cells: pl.Series, kind: pl.DataType) -> pl.Series | None:
    """The quick way, for a column in which every cell is JSON of just this kind."""
    try:
        parsed = cells.str.json_decode(kind)
    except pl.exceptions.PolarsError:
        return None
    items = parsed.drop_nulls().explode()
    names = items.struct["tag"] if kind == LABELS else items
    return None if names.has_nulls() or parsed.null_count() > cells.null_count() else parsed


def _converted(cell: str, convert: Callable[[Any], Any]) -> Any:
    numpy_as_python = re.sub(r"""(?<=['"])\s+(?=['"])""", ",", cell)
    for parse, text in ((json.loads, cell), (ast.literal_eval, numpy_as_python)):
        try:
            return convert(parse(text))
        except (ValueError, TypeError, KeyError, SyntaxError, RecursionError, MemoryError):
            continue
    return None


def _texts_of(value: Any) -> list[str]:
    if not isinstance(value, list) or any(isinstance(item, list | dict) for item in value):
        raise TypeError(value)
    return [str(item).encode(errors="replace").decode() for item in value if item is not None]


def _labels_of(value: Any) -> list[dict[str, Any]]:
    def label(item: Any) -> dict[str, Any]:
        if isinstance(item, dict):
            item = item["tag"], item.get("score", item.get("confidence", 1))
        tag, score = (item, 1) if isinstance(item, str) else item
        if not math.isfinite(float(score)):
            raise ValueError(score)
        return {"tag": _texts_of([tag, ""])[0], "score": float(score)}

    return [label(item) for item in (value.items() if isinstance(value, dict) else value)]
