"""The file of all that cannot be rebuilt: decisions, the journal of writes, and rules.

It is one file for all libraries, and speaks of photos, not of libraries. So it holds whether a command is
given a whole library or one of its folders, and `Whereabouts` can follow a photo that has moved.
"""

import sqlite3
from pathlib import Path

from tagwright.library.database import Database
from tagwright.library.whereabouts import Sighting

_MIGRATIONS = [
    """
    CREATE TABLE sightings (
        id INTEGER PRIMARY KEY, path TEXT NOT NULL, fingerprint TEXT NOT NULL, taken TEXT NOT NULL,
        UNIQUE (path, fingerprint, taken)
    );
    CREATE TABLE decisions (
        id INTEGER PRIMARY KEY AUTOINCREMENT, sighting INTEGER NOT NULL REFERENCES sightings,
        keyword TEXT NOT NULL, verdict TEXT
    );
    CREATE TABLE writes (
        id INTEGER PRIMARY KEY AUTOINCREMENT, time TEXT NOT NULL, last_decision INTEGER NOT NULL
    );
    CREATE TABLE entries (
        id INTEGER PRIMARY KEY, write INTEGER NOT NULL REFERENCES writes,
        sighting INTEGER NOT NULL REFERENCES sightings, path TEXT NOT NULL, keywords TEXT NOT NULL,
        unreviewed TEXT NOT NULL, added TEXT NOT NULL, before TEXT, after TEXT NOT NULL,
        state TEXT NOT NULL CHECK (state IN ('writing', 'written', 'undone')), delta BLOB NOT NULL
    );
    CREATE INDEX unsettled ON entries (id) WHERE state = 'writing';
    CREATE TABLE rules (
        root TEXT PRIMARY KEY, never TEXT NOT NULL, skip TEXT NOT NULL, landmarks TEXT NOT NULL
    )
    """
]


def open_ledger(home: Path) -> Database:
    return Database(home / "ledger" / "ledger.sqlite", _MIGRATIONS, rebuildable=False)


def sighting_id(db: sqlite3.Connection, sighting: Sighting) -> int:
    db.execute("INSERT OR IGNORE INTO sightings VALUES (NULL, ?, ?, ?)", sighting)
    query = "SELECT id FROM sightings WHERE path = ? AND fingerprint = ? AND taken = ?"
    return int(db.execute(query, sighting).fetchone()[0])
