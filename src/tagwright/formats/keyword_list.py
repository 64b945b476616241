"""A vocabulary: Lightroom's keyword list, as text or CSV, or plainly one keyword a line."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from tagwright.formats.limits import check_count, read_limited
from tagwright.formats.problems import FormatError, naming
from tagwright.formats.values import tidy
from tagwright.keywords import SEPARATOR, Keyword, distinct, fold

_CSV_HEADER = re.compile(r"""^[",;\t ]*+include on export[" ]*+([,;\t])""", re.IGNORECASE | re.MULTILINE)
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
    text = io.StringIO(text, newline=None).read()
    lines = text.split("\n")
    if header := _CSV_HEADER.search(text):
        rows = csv.reader(io.StringIO(text[header.start() :]), delimiter=header[1])
        lines = [""] * text.count("\n", 0, header.start()) + list(_csv_lines(rows))
    by_tabs = any(line.startswith("\t") and line.strip() for line in lines)
    for number, line in enumerate(lines, 1):
        if name := line.strip():
            blank = line[: len(line) - len(line.lstrip())]
            # Some editors turn tabs into spaces. One space alone is a slip.
            yield number, blank.count("\t") if by_tabs else len(blank) // 2, name


def _csv_lines(rows: Iterator[list[str]]) -> Iterator[str]:
    """The same list as text. The indented name is in the column without a title, after four of options."""
    titles = [title.strip().lower() for title in next(rows)]
    exported = next((at for at, title in enumerate(titles) if "include on export" in title), 0)
    column = [*titles, ""].index("", exported)
    yield ""
    for row in rows:
        line = "".join(row[column : column + 1])
        name = line.strip()
        is_heading = name[:1] not in "[{" and row[exported].strip().upper() == "N"
        yield line.replace(name, f"[{name}]") if is_heading else line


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
