"""The durable log of feedback, deletions and model switches, which all of a server's workers follow."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import polars as pl

from tagwright.errors import FileError
from tagwright.partitions import Partition, load
from tagwright.photo import Batch, Photo
from tagwright.progress import Progress

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"twfb")
_WAIT_SECONDS = 60
_OWNER = ""  # NULLs would never collide in the unique index

_SCHEMA = f"""
PRAGMA journal_mode = WAL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS events (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    user TEXT NOT NULL,
    id TEXT,  -- NULL, as is the rest, where the user was deleted
    photo TEXT,
    vector BLOB,
    encoder TEXT,
    UNIQUE (user, id)
);
CREATE TABLE IF NOT EXISTS served (only INTEGER PRIMARY KEY, revision TEXT NOT NULL);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


def default_feedback(home: Path, model: Path) -> Path:
    """One store for each served path, kept outside it: a model can be rebuilt, and feedback cannot."""
    digest = hashlib.sha256(os.fsencode(os.path.normpath(model.absolute()))).hexdigest()
    return home / "feedback" / f"{digest[:16]}.sqlite"


@dataclass(frozen=True)
class Event:
    position: int
    user: str
    photo: Photo | None
    """None where the user was deleted."""
    encoder: str | None
    """What made the photo's vector."""


class FeedbackLog:
    """Safe from several threads and processes. A write is on disk when it returns, and blocks no read."""

    def __init__(self, path: Path) -> None:
        self.path = path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)
        self._reading, self._writing = Lock(), Lock()
        with self._errors():
            self._reader, self._writer = self._connect(), self._connect()
            self._prepare()

    def add(self, photos: Iterable[Photo], encoder: str | None) -> None:
        rows = [(photo.user or _OWNER, photo.id, *_encode(photo), encoder) for photo in photos]
        with self._writing, self._errors(), self._writer:
            self._writer.executemany("REPLACE INTO events VALUES (NULL, ?, ?, ?, ?, ?)", rows)

    def delete_user(self, user: str) -> None:
        """Leave only the name, which keeps the user out of this model and of later ones."""
        with self._writing, self._errors():
            with self._writer:
                self._writer.execute("DELETE FROM events WHERE user = ?", (user,))
                self._writer.execute("INSERT INTO events (user) VALUES (?)", (user,))
            # `secure_delete` would miss the copies left behind when rows moved between pages.
            self._writer.execute("VACUUM")
            busy, _, _ = self._writer.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if busy:
            raise FileError(self.path, "another program is using it, so it is not erased yet; delete again")

    def after(self, position: int, limit: int) -> list[Event]:
        with self._reading, self._errors():
            query = "SELECT * FROM events WHERE position > ? ORDER BY position LIMIT ?"
            rows = self._reader.execute(query, (position, limit)).fetchall()
        return [
            Event(position, user, photo and _decode(photo, vector), encoder)
            for position, user, _, photo, vector, encoder in rows
        ]

    def deleted_users(self) -> list[str]:
        with self._reading, self._errors():
            return [user for (user,) in self._reader.execute("SELECT user FROM events WHERE id IS NULL")]

    def announce(self, revision: str) -> None:
        with self._writing, self._errors(), self._writer:
            self._writer.execute("REPLACE INTO served VALUES (1, ?)", (revision,))

    def announced(self) -> str | None:
        """The revision of the model that a worker loaded last."""
        with self._reading, self._errors():
            rows = self._reader.execute("SELECT revision FROM served").fetchall()
        return rows[0][0] if rows else None

    def close(self) -> None:
        self._reader.close()
        self._writer.close()

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self.path, timeout=_WAIT_SECONDS, check_same_thread=False)
        connection.executescript("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON")
        return connection

    def _prepare(self) -> None:
        query = (
            "SELECT * FROM pragma_application_id, pragma_user_version, (SELECT count(*) FROM sqlite_master)"
        )
        [(application, version, tables)] = self._writer.execute(query)
        if not tables:
            self._writer.executescript(_SCHEMA)
        elif application != _APPLICATION_ID:
            raise FileError(self.path, "is not a feedback store")
        elif version > FORMAT_VERSION:
            raise FileError(self.path, f"written by a newer release (format {version}); upgrade tagwright")

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise FileError(self.path, str(error)) from error


def without_deleted_users(
    partitions: Iterable[Partition], feedback: Path, progress: Progress
) -> list[Partition]:
    """The photos to train on, without those of the users who were deleted through the server."""
    users = []
    if feedback.exists():
        with closing(FeedbackLog(feedback)) as log:
            users = log.deleted_users()
    if not users:
        return list(partitions)
    progress.note(f"Leaving out the users who were deleted through the API ({len(users):,}, in {feedback}).")
    return [partial(_without, users, partition) for partition in partitions]


def _without(users: list[str], partition: Partition) -> Batch:
    return load(partition).remove(pl.col("user").is_in(users))


def _encode(photo: Photo) -> tuple[str, bytes | None]:
    fields = {
        name: value for name, value in asdict(replace(photo, vector=None)).items() if value not in (None, ())
    }
    vector = None if photo.vector is None else photo.vector.astype("<f4").tobytes()
    return json.dumps(fields, default=datetime.isoformat), vector


def _decode(text: str, vector: bytes | None) -> Photo:
    fields: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value for name, value in json.loads(text).items()
    }
    if "taken" in fields:
        fields["taken"] = datetime.fromisoformat(fields["taken"])
    fields["visual_tags"] = tuple(map(tuple, fields.get("visual_tags", ())))
    return Photo(**fields, vector=None if vector is None else np.frombuffer(vector, "<f4"))
