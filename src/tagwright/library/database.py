"""A versioned SQLite file that threads and processes can share."""

import sqlite3
import threading
import time
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from tagwright.errors import FileError

BUSY_SECONDS = 120
COMMIT_SECONDS = 1
"""Long work is stored this often, so a kill loses no more."""

_T = TypeVar("_T")


def each_commit(results: Iterable[_T]) -> Iterator[list[_T]]:
    """The results of slow work, gathered for `COMMIT_SECONDS` at a time."""
    gathered: list[_T] = []
    due = time.monotonic() + COMMIT_SECONDS
    for result in results:
        gathered.append(result)
        if time.monotonic() > due:
            yield gathered
            gathered, due = [], time.monotonic() + COMMIT_SECONDS
    if gathered:
        yield gathered


class Database:
    """Opens on first use. Its format version is the number of migrations that it has had."""

    def __init__(self, path: Path, migrations: Sequence[str], *, rebuildable: bool) -> None:
        self.path = path
        self._migrations = migrations
        self._rebuildable = rebuildable
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                connection = self._connection = self._connection or self._open()
                connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                with connection:
                    yield connection
            except sqlite3.DatabaseError as error:
                raise FileError(self.path, self._explain(error)) from error

    def _explain(self, error: sqlite3.DatabaseError) -> str:
        if getattr(error, "sqlite_errorname", "") not in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
            return str(error)
        remedy = "delete it, and it will be rebuilt" if self._rebuildable else "restore it from a backup"
        return f"{error}; {remedy}"

    def _open(self) -> sqlite3.Connection:
        self.path.parent.parent.mkdir(parents=True, exist_ok=True)
        self.path.parent.mkdir(mode=0o700, exist_ok=True)
        # SQLite does not wait for other processes while it changes the journal mode.
        with FileLock(f"{self.path}.lock"):
            connection = sqlite3.connect(
                self.path, BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
            weakref.finalize(self, connection.close)
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            if version > len(self._migrations):
                raise FileError(self.path, f"has format version {version}; upgrade tagwright to read it")
            connection.execute("PRAGMA page_size = 16384")
            connection.execute("PRAGMA journal_mode = WAL")
            connection.execute(f"PRAGMA synchronous = {'NORMAL' if self._rebuildable else 'FULL'}")
            for number, script in enumerate(self._migrations[version:], version + 1):
                connection.executescript(f"BEGIN; {script}; PRAGMA user_version = {number}; COMMIT")
        return connection
