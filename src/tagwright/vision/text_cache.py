"""Texts' vectors, kept so that each is computed once."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np

from tagwright.photo import Array

STORED = np.dtype("<f2")
FORMAT_VERSION = 2


def digests_of(texts: Sequence[str]) -> Array:
    """A 64-bit name for each text."""
    hashes = (hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest() for text in texts)
    return np.frombuffer(b"".join(hashes), "<i8")


class TextCache:
    """Holds digests, not the texts. If it is damaged or read-only, vectors are computed again."""

    def __init__(self, folder: Path, name: str, dimensions: int) -> None:
        self._path = folder / f"{name}.{FORMAT_VERSION}.sqlite"
        self._dimensions = dimensions

    def get(self, digests: Array) -> tuple[Array, Array]:
        """Which of the texts are known, and their vectors."""
        known: dict[int, bytes] = {}
        wanted = digests.tolist()
        if wanted and self._path.exists():
            with self._unless_unusable(), closing(self._connect()) as database:
                query = "SELECT digest, vector FROM texts WHERE digest IN (SELECT value FROM json_each(?))"
                known = dict(database.execute(query, [json.dumps(wanted)]))
        vectors = np.frombuffer(b"".join(known.get(digest, b"") for digest in wanted), STORED)
        return np.array([digest in known for digest in wanted], bool), vectors.reshape(-1, self._dimensions)

    def put(self, digests: Array, vectors: Array) -> None:
        rows = zip(digests.tolist(), map(bytes, vectors.astype(STORED)), strict=True)
        with self._unless_unusable(), closing(self._connect()) as database, database:
            database.execute("CREATE TABLE IF NOT EXISTS texts (digest INTEGER PRIMARY KEY, vector BLOB)")
            database.executemany("INSERT OR IGNORE INTO texts VALUES (?, ?)", rows)

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(self._path, timeout=30)

    @contextmanager
    def _unless_unusable(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError:  # read-only, full or busy
            pass
        except sqlite3.DatabaseError:  # damaged
            with suppress(OSError):
                self._path.unlink()
