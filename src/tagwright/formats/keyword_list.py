"""A vocabulary: Lightroom's keyword list, as text or CSV, or plainly one keyword a line."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from tagwright.formats.limits import check_count, read_limited
from tagwright.formats.problems import FormatError, naming
from tagwright.formats.values import tidy
from tagwright.keywords import SEPARATOR, Keyword, distinct, fold

_CSV_HEADER = "include on export"
_CSV_NAME = 4
"""The column of the indented name, after four of options."""
_MAX_LETTERS = 20_000_000


def read_keyword_list(path: Path) -> dict[Keyword, tuple[str, ...]]:
    """Each keyword with its synonyms.

    A `[heading]` is no keyword, but stays in the paths below it: Lightroom finds its keywords by whole paths.
    """
    data = read_limited(path)
    with naming(path):
        try:
            keywords = _keywords(_lines(data.decode(json.detect_encoding(data))))
        except UnicodeError:
            raise FormatError("it is not UTF-8 text; save it as UTF-8") from None
        except csv.Error as error:
            raise FormatError(f"it does not parse as CSV: {error}") from None
        if not keywords:
            raise FormatError("it has no keywords")
    return keywords


def _lines(text: str) -> Iterator[tuple[int, int, str]]:
    """The number, indentation and name of each line that is not blank."""
    check_count(max(text.count("\n"), text.count("\r")), "lines")
    lines: Iterable[str] = io.StringIO(text, newline=None)
    if text.lstrip('"\r\n')[: len(_CSV_HEADER)].lower() == _CSV_HEADER:
        rows = list(csv.reader(lines, delimiter=";" if ";" in text[:40] else ","))
        lines = [_csv_line(row) for row in rows]
    lines = list(lines)
    by_tabs = any(line.startswith("\t") and line.strip() for line in lines)
    for number, line in enumerate(lines, 1):
        if name := line.strip():
            blank = line[: len(line) - len(line.lstrip())]
            # Some editors turn tabs into spaces. One space alone is a slip.
            yield number, blank.count("\t") if by_tabs else len(blank) // 2, name


def _csv_line(row: list[str]) -> str:
    options, name = row[:_CSV_NAME], "".join(row[_CSV_NAME:])
    if not name.strip() or options[0].lower() == _CSV_HEADER:
        return ""
    is_heading = options[0].upper() == "N" and name.strip()[0] not in "[{"
    return name.replace(name.strip(), f"[{name.strip()}]") if is_heading else name


def _keywords(lines: Iterable[tuple[int, int, str]]) -> dict[Keyword, tuple[str, ...]]:
    found: dict[str, tuple[Keyword, list[str]]] = {}
    above: list[tuple[int, Keyword]] = []
    letters = 0
    for number, indent, name in lines:
        if min(name) < " ":
            raise FormatError(f"line {number} has a tab or control character inside; give one keyword a line")
        if name[0] + name[-1] == "{}":
            if not above:
                raise FormatError(f"line {number} is a synonym with no keyword above it")
            if entry := found.get(fold(above[-1][1])):
                entry[1].append(name[1:-1].strip())
            continue
        while above and above[-1][0] >= indent:
            above.pop()
        is_heading = name[0] + name[-1] == "[]"
        keyword = tidy((above[-1][1] if above else "") + SEPARATOR + (name[1:-1] if is_heading else name))
        check_count(letters := letters + len(keyword), "letters", _MAX_LETTERS)
        above.append((indent, keyword))
        if keyword and not is_heading:
            found.setdefault(fold(keyword), (keyword, []))
    return {keyword: distinct(filter(None, others)) for keyword, others in found.values()}
