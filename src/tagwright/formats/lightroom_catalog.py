"""The keywords in a Lightroom Classic catalog, which is an SQLite file and is never written."""

import os
import posixpath
import shutil
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import takewhile
from operator import eq
from pathlib import Path
from typing import NamedTuple

from tagwright.formats.limits import MAX_DEPTH, check_count
from tagwright.formats.metadata import Metadata
from tagwright.formats.problems import DAMAGED, FormatError, naming, opened
from tagwright.formats.values import tidy
from tagwright.keywords import SEPARATOR, Keyword, distinct, fold, leaf
from tagwright.progress import SILENT, Progress

_FILES = """
    SELECT file.id_local, root.absolutePath, root.relativePathFromCatalog,
           folder.pathFromRoot, file.baseName || '.' || file.extension
    FROM AgLibraryFile file
    JOIN AgLibraryFolder folder ON folder.id_local = file.folder
    JOIN AgLibraryRootFolder root ON root.id_local = folder.rootFolder
"""
_KEYWORDED = """
    SELECT image.rootFile, link.tag FROM AgLibraryKeywordImage link
    JOIN Adobe_images image ON image.id_local = link.image ORDER BY link.id_local
"""


class _Entry(NamedTuple):
    """Where the catalog has a file: folded names, from the file's own upwards."""

    file: int
    names: list[str]
    depth: int
    """How many of them reach up to its top folder in Lightroom's panel."""


def read_catalog(catalog: Path, root: Path, progress: Progress = SILENT) -> dict[str, Metadata]:
    """The keywords and people of the photos under `root`, by relative path. Virtual copies count too."""
    with naming(catalog), _database(catalog) as database:
        entries = _entries(database, catalog.resolve().parent)
        keywords, people = _keywords(database)
        tags = defaultdict(list)
        for file, tag in database.execute(_KEYWORDED):
            if keywords.get(tag):
                tags[file].append(tag)
    files = dict(_matches(root, entries))
    if not files:
        progress.note(f"{catalog} lists no photo under {root}, so nothing is learned from it.")
    return {
        name: Metadata.of_keywords(
            (keywords[tag] for tag in tags[file]),
            people=distinct(leaf(keywords[tag]) for tag in tags[file] if tag in people),
        )
        for name, file in files.items()
        if file in tags
    }


@contextmanager
def _database(catalog: Path) -> Iterator[sqlite3.Connection]:
    """Takes no lock and leaves no file. While Lightroom runs, its last changes are in a log: read a copy."""
    catalog = catalog.resolve()
    with opened(catalog) as file:
        if file.read(15) != b"SQLite format 3":
            raise FormatError("not a Lightroom catalog (.lrcat)")
    logs = [catalog.with_name(catalog.name + ending) for ending in ("-wal", "-journal")]
    with ExitStack() as stack:
        address = catalog.as_uri() + "?immutable=1"
        if logs := [log for log in logs if log.is_file() and log.stat().st_size]:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tagwright-")))
            for path in (catalog, *logs):
                shutil.copyfile(path, folder / path.name)
            address = (folder / catalog.name).as_uri()
        try:
            yield stack.enter_context(closing(sqlite3.connect(address, uri=True)))
        except (sqlite3.Error, UnicodeError) as error:
            raise FormatError(f"cannot be read as a Lightroom catalog: {error}") from error
        except MemoryError as error:  # SQLite's answer to a record that claims to be gigabytes long
            raise FormatError(DAMAGED) from error


def _keywords(database: sqlite3.Connection) -> tuple[dict[int, Keyword], set[int]]:
    """Each keyword's path, and which ones are people. The root has no name."""
    cursor = database.execute("SELECT * FROM AgLibraryKeyword")  # Older catalogs have fewer columns.
    columns = [column[0] for column in cursor.description]
    records = (dict(zip(columns, row, strict=True)) for row in cursor)
    rows = {row.get("id_local", 0): row for row in records}
    paths = {}
    for tag in rows:
        names, row = [], rows.get(tag)
        while row:
            names.append(str(row.get("name") or ""))
            check_count(len(names), "levels in a keyword", MAX_DEPTH)
            row = rows.get(row.get("parent"))
        paths[tag] = tidy(SEPARATOR.join(reversed(names)))
    return paths, {tag for tag, row in rows.items() if row.get("keywordType") == "person"}


def _entries(database: sqlite3.Connection, home: Path) -> dict[tuple[str, ...], list[_Entry]]:
    """Every file, by its name and its folder's: where it was, and where it would move with the catalog."""
    entries = defaultdict(list)
    for file, absolute, relative, folder, name in database.execute(_FILES):
        below = _names(f"{folder}/{name}")
        for top in (absolute, relative and posixpath.normpath(f"{home.as_posix()}/{relative}")):
            if top:
                names = below + _names(str(top))
                entries[tuple(names[:2])].append(_Entry(file, names, len(below) + 1))
    return entries


def _names(path: str) -> list[str]:
    return [name for name in reversed(fold(path).replace("\\", "/").split("/")) if name]


def _matches(root: Path, entries: dict[tuple[str, ...], list[_Entry]]) -> Iterator[tuple[str, int]]:
    """Pair each file with the one entry whose path ends most like its own.

    Drives and systems differ, so a path's start does not count. Cameras reuse names, so a name is not enough:
    its folder must agree, and all further ones up to either `root` or the catalog's top folder.
    """
    tops = [_names(top.as_posix()) for top in {root.absolute(), root.resolve()}]
    for folder, _, files in os.walk(root):
        for name in files:
            relative = Path(folder, name).relative_to(root).as_posix()
            below = _names(relative)
            agreeing: dict[int, set[int]] = defaultdict(set)
            for names in (below + top for top in tops):
                for entry in entries.get(tuple(names[:2]), ()):
                    shared = sum(takewhile(bool, map(eq, names, entry.names)))
                    if shared >= min(len(below), entry.depth):
                        agreeing[shared].add(entry.file)
            if agreeing and len(best := agreeing[max(agreeing)]) == 1:
                yield relative, best.pop()
