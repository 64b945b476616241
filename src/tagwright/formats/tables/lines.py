"""Suggestion lines: what `suggest` writes and `apply --from` reads, perhaps after editing."""

import json
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, NoReturn, TextIO

import polars as pl

from tagwright.errors import FileError, UsageError
from tagwright.formats.tables.columns import LINE, plain
from tagwright.formats.tables.delimited import read_delimited
from tagwright.formats.tables.jsonl import parse_object
from tagwright.formats.tables.spreadsheet import guarded
from tagwright.formats.tables.text import Lines, Reject, numbered_lines
from tagwright.keywords import Keyword, from_levels, levels
from tagwright.partitions import PARTITION_ROWS
from tagwright.photo import Suggestion

_COLUMNS = pl.Schema(
    {"id": pl.String, "tag": pl.String, "score": pl.Float64, "why": pl.String, "new": pl.Boolean}
)
_WRITTEN_AT_ONCE = 1000


@dataclass(frozen=True, slots=True)
class Line:
    id: str
    tags: tuple[Keyword, ...]
    suggestions: tuple[Suggestion, ...]

    def to_json(self) -> dict[str, Any]:
        suggestions = [
            {"tag": one.tag, "score": round(one.score, 4), "why": one.why, "new": one.new}
            for one in self.suggestions
        ]
        return {"id": self.id, "tags": list(self.tags), "suggestions": suggestions}


def write_lines(lines: Iterable[Line], out: TextIO, format: str) -> None:
    """CSV has one row a suggestion, so that deleting a row drops it."""
    if format == "jsonl":
        out.writelines(json.dumps(line.to_json(), ensure_ascii=False) + "\n" for line in lines)
    elif format == "csv":
        out.write(_COLUMNS.to_frame().write_csv())
        rows = ({"id": line.id, **one} for line in lines for one in line.to_json()["suggestions"])
        while some := list(islice(rows, _WRITTEN_AT_ONCE)):
            safe = [guarded(pl.col(name)).alias(name) for name in ("id", "tag", "why")]
            out.write(pl.DataFrame(some, _COLUMNS).with_columns(safe).write_csv(include_header=False))
    else:
        raise UsageError(f"no format “{format}” for suggestions; choose jsonl or csv")


def read_lines(path: Path) -> list[Line]:
    """Any bad line raises `FileError`, so that half a file is never applied."""

    def refuse(number: int, reason: str) -> NoReturn:
        raise FileError(path, f"line {number}: {reason}")

    lines = numbered_lines(path)
    first = next((line for line in lines if line[1].strip()), None)
    if first is None:
        return []
    is_json = first[1].lstrip().startswith("{") or ".jsonl" in path.suffixes
    rows = (_json_rows if is_json else _csv_rows)(path, chain([first], lines), refuse)

    photos: dict[str, tuple[tuple[Keyword, ...], list[Suggestion]]] = {}
    for number, row in rows:
        try:
            if not isinstance(row.get("id"), str | int) or row["id"] == "":
                raise ValueError("has no id")
            if not isinstance(row.get("suggestions"), list):
                raise ValueError("has no list of suggestions")
            tags = tuple(map(str, row["tags"])) if isinstance(row.get("tags"), list) else ()
            _, suggestions = photos.setdefault(str(row["id"]), (tags, []))
            suggestions += (one for one in map(_suggestion, row["suggestions"]) if one.tag)
        except ValueError as error:
            refuse(number, str(error))
    return [Line(id, tags, tuple(suggestions)) for id, (tags, suggestions) in photos.items()]


def _json_rows(path: Path, lines: Lines, refuse: Reject) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, text in lines:
        try:
            if text.strip():
                yield number, _with_plain_keys(parse_object(text))
        except ValueError as error:
            refuse(number, str(error))


def _csv_rows(path: Path, lines: Lines, refuse: Reject) -> Iterator[tuple[int, dict[str, Any]]]:
    def recognise(names: list[str]) -> dict[str, str]:
        return {plain(name): name for name in names if plain(name) in _COLUMNS}

    for frame in read_delimited(path, lines, recognise, refuse, PARTITION_ROWS):
        if "tag" not in frame.columns:
            raise FileError(path, "has no “tag” column; give it what `suggest --format csv` wrote")
        for row in frame.iter_rows(named=True):
            yield row[LINE], {"id": row["id"], "suggestions": [row]}


def _suggestion(given: Any) -> Suggestion:
    """Someone who adds a keyword by hand may type only the word."""
    fields = _with_plain_keys(given) if isinstance(given, dict) else {"tag": given}
    if "tag" not in fields or not isinstance(fields["tag"], str | int | None):
        raise ValueError(f"suggestion {given!s:.60} has no tag")
    tag = from_levels(levels("" if fields["tag"] is None else str(fields["tag"])))
    is_new = str(fields.get("new")).casefold() in ("true", "yes", "1")
    return Suggestion(tag, _score(fields.get("score")), str(fields.get("why") or ""), is_new)


def _score(given: Any) -> float:
    text = "1" if given is None else str(given).replace(",", ".").strip()
    try:
        score = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        score = math.nan
    if not math.isfinite(score):
        raise ValueError(f"score “{given!s:.60}” is not a number; is there a comma in an unquoted tag?")
    return score


def _with_plain_keys(fields: dict[str, Any]) -> dict[str, Any]:
    return {plain(key): value for key, value in fields.items()}
