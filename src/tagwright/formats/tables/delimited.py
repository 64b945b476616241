"""CSV and TSV: any usual separator, with or without a title above the header."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path

import polars as pl

from tagwright.errors import FileError
from tagwright.formats.tables.columns import LINE
from tagwright.formats.tables.spreadsheet import unguarded
from tagwright.formats.tables.text import CHUNK_CHARACTERS, Lines, Reject

MAX_TITLE_LINES = 50
_SEPARATORS = ",\t;|"
_TOTAL, _FIGURES = re.compile(r"(?i)(grand )?totals?:?"), re.compile(r"[-\d.,\s]*")

Recognise = Callable[[list[str]], dict[str, str]]


def read_delimited(
    path: Path, lines: Lines, recognise: Recognise, reject: Reject, rows: int
) -> Iterator[pl.DataFrame]:
    """The recognised columns as text, with each row's line."""
    lines = iter(lines)
    head = list(islice(lines, MAX_TITLE_LINES + 1))
    header_line, separator, header = _find_header(path, head, recognise)
    places = {column: header.index(name) for column, name in recognise(header).items()}
    width = len(header)

    def frame(numbers: list[int], records: list[list[str]]) -> pl.DataFrame:
        columns = {column: [record[place] for record in records] for column, place in places.items()}
        cells = pl.DataFrame(columns, schema=dict.fromkeys(places, pl.String))
        return cells.select(unguarded(pl.col(name)).alias(name) for name in places).with_columns(
            pl.Series(LINE, numbers, pl.Int64)
        )

    numbers: list[int] = []
    records: list[list[str]] = []
    size = 0
    body = chain((line for line in head if line[0] > header_line), lines)
    for number, record in _records(body, separator, reject):
        content = "".join(record)
        if not content.strip() or record == header or _is_total(record):
            continue
        # Some programs leave off a row's last cells when they are empty, and some add empty ones.
        if len(record) == 1 < width or "".join(record[width:]).strip():
            reject(number, f"has {len(record)} cells where the header has {width}")
            continue
        numbers.append(number)
        records.append(record + [""] * (width - len(record)))
        size += len(content)
        if len(records) >= rows or size >= CHUNK_CHARACTERS:
            yield frame(numbers, records)
            numbers, records, size = [], [], 0
    if records:
        yield frame(numbers, records)


def _is_total(record: list[str]) -> bool:
    """A spreadsheet's row of sums."""
    return bool(_TOTAL.fullmatch(record[0]) and _FIGURES.fullmatch("".join(record[1:])))


def _find_header(path: Path, head: list[tuple[int, str]], recognise: Recognise) -> tuple[int, str, list[str]]:
    """The line and separator that give an id and the most other known columns."""
    readings = [
        (number, separator, cells)
        for number, line in head
        for separator in _SEPARATORS
        for _, cells in _records([(number, line)], separator, lambda number, reason: None)
        if "id" in recognise(cells)
    ]
    if not readings:
        raise FileError(path, f"no header with an “id” column in the first {MAX_TITLE_LINES} lines")
    return max(readings, key=lambda reading: len(recognise(reading[2])))


def _records(lines: Lines, separator: str, reject: Reject) -> Iterator[tuple[int, list[str]]]:
    """Each record with its first line. A stray quote costs one line: those it swallowed are read again."""
    lines = iter(lines)
    again: deque[tuple[int, str]] = deque()
    used: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, None):
            used.append(line)
            yield line[1]

    while True:
        try:
            for record in csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True):
                yield used[0][0], record
                used.clear()
            return
        except csv.Error as error:
            (number, line), *swallowed = used
            again.extendleft(reversed(swallowed))
            used.clear()
            if separator == "\t":  # plain TSV gives quotes no meaning
                yield number, line.rstrip("\r\n").split("\t")
            else:
                reject(number, f"has an unpaired quote or too long a cell ({error})")
