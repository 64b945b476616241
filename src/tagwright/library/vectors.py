"""The vector of every picture ever embedded, by fingerprint. Each encoder has a file of its own."""

import json
from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from tagwright.errors import FileError
from tagwright.library.database import Database, each_commit
from tagwright.partitions import LOCAL, Runner
from tagwright.photo import Array
from tagwright.progress import SILENT, Progress

if TYPE_CHECKING:
    from tagwright.vision import Encoder

_TASK_PHOTOS = 64
_READ_ROWS = 512
_STORED = np.dtype("<f2")

_MIGRATIONS = [
    """
    CREATE TABLE vectors (fingerprint TEXT NOT NULL UNIQUE, vector BLOB NOT NULL);
    CREATE TABLE undecodable (fingerprint TEXT PRIMARY KEY, reason TEXT NOT NULL)
    """
]


class VectorStore:
    def __init__(
        self, home: Path, encoder: "Encoder", runner: Runner = LOCAL, progress: Progress = SILENT
    ) -> None:
        self.encoder = encoder
        self._runner = runner
        self._progress = progress
        self._database = Database(
            home / "index" / f"vectors-{encoder.id}.sqlite", _MIGRATIONS, rebuildable=True
        )

    def get(self, fingerprints: Sequence[str | None]) -> Array:
        """One row for each; zero where none is stored."""
        vectors = np.zeros((len(fingerprints), self.encoder.dimensions), np.float32)
        query = "SELECT key, vector FROM json_each(?) CROSS JOIN vectors ON fingerprint = value"
        with self._database.transaction() as db:
            cursor = db.execute(query, [json.dumps(fingerprints)])
            while found := cursor.fetchmany(_READ_ROWS):
                rows, blobs = zip(*found, strict=True)
                vectors[list(rows)] = np.frombuffer(b"".join(blobs), _STORED).reshape(len(rows), -1)
        return vectors

    def absent(self, fingerprints: Sequence[str | None]) -> list[int]:
        """The positions of those that are still to embed."""
        return [position for position, reason in self.without_vector(fingerprints) if reason is None]

    def without_vector(self, fingerprints: Sequence[str | None]) -> list[tuple[int, str | None]]:
        """Their positions, with the reason where one was undecodable, so that no run waits on it again."""
        query = """SELECT key, (SELECT reason FROM undecodable WHERE fingerprint = value) FROM json_each(?)
                   WHERE value NOT NULL AND NOT EXISTS (SELECT 1 FROM vectors WHERE fingerprint = value)"""
        with self._database.transaction() as db:
            return db.execute(query, [json.dumps(fingerprints)]).fetchall()

    def retry_undecodable(self) -> None:
        with self._database.transaction(write=True) as db:
            db.execute("DELETE FROM undecodable")

    def put(self, results: Iterable[tuple[str, Array | FileError]]) -> None:
        with self._database.transaction(write=True) as db:
            for fingerprint, result in results:
                if not isinstance(result, FileError):
                    blob = result.astype(_STORED).tobytes()
                    db.execute("INSERT OR IGNORE INTO vectors VALUES (?, ?)", [fingerprint, blob])
                elif Path(result.path).exists():  # or the drive went away, which is not the picture's fault
                    db.execute("REPLACE INTO undecodable VALUES (?, ?)", [fingerprint, result.reason])

    def embed(
        self, fingerprints: Sequence[str | None], paths: Sequence[str]
    ) -> Generator[list[int], None, None]:
        """Embed the absent ones, and copies once. Yields the positions that got a vector at each commit."""
        copies: dict[str, list[int]] = defaultdict(list)
        for position, reason in self.without_vector(fingerprints):
            if reason is None:
                copies[str(fingerprints[position])].append(position)
            else:
                self._progress.skipped(FileError(paths[position], reason))
        if not copies:
            return
        with self._progress.task("Looking at photos", len(copies)) as advance:
            results = zip(copies, self._run([paths[first] for first, *_ in copies.values()]), strict=True)
            for some in each_commit(results):
                self.put(some)
                advance(len(some))
                done = []
                for fingerprint, result in some:
                    if isinstance(result, FileError):
                        self._progress.skipped(result)
                    else:
                        done += copies[fingerprint]
                yield done

    def _run(self, paths: list[str]) -> Iterator[Array | FileError]:
        if self._runner.executor is None:  # the encoder already uses every core
            return self.encoder.embed_files(paths)
        tasks = (paths[start : start + _TASK_PHOTOS] for start in range(0, len(paths), _TASK_PHOTOS))
        return chain.from_iterable(self._runner.map(partial(_embed, self.encoder), tasks))


def _embed(encoder: "Encoder", paths: list[str]) -> list[Array | FileError]:
    return list(encoder.embed_files(paths))
