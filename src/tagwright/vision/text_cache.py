"""Texts' vectors, kept so that each is computed once."""

import hashlib
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np

from tagwright.photo import Array

STORED = np.dtype("<f2")


class TextCache:
    """Holds digests, not the texts. If it is damaged or read-only, vectors are computed again."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def get(self, texts: Sequence[str]) -> dict[str, Array]:
        found = {}
        with suppress(sqlite3.Error), self._connect() as database:
            for text in texts:
                for (vector,) in database.execute(
                    "SELECT vector FROM texts WHERE digest = ?", [_digest(text)]
                ):
                    found[text] = np.frombuffer(vector, STORED)
        return found

    def put(self, vectors: Mapping[str, Array]) -> None:
        rows = [(_digest(text), vector.astype(STORED).tobytes()) for text, vector in vectors.items()]
        with suppress(sqlite3.Error), self._connect() as database:
            database.executemany("INSERT OR IGNORE INTO texts VALUES (?, ?)", rows)

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self._path, timeout=30)) as database, database:
            database.execute(
                "CREATE TABLE IF NOT EXISTS texts (digest BLOB PRIMARY KEY, vector BLOB NOT NULL)"
            )
            database.execute("BEGIN")
            yield database


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=16).digest()
