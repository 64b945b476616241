"""What was last read from each folder, so that only changed files are read again. It can be rebuilt."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import polars as pl

from tagwright.errors import FileError
from tagwright.formats.fingerprint import fingerprint
from tagwright.library.database import Database, each_commit
from tagwright.library.shots import Shot, families, read_family
from tagwright.library.walking import Listing
from tagwright.photo import SCHEMA
from tagwright.progress import Progress

WORTH_A_SNAPSHOT = 10_000

_MIGRATIONS = [
    """
    CREATE TABLE folders (folder TEXT PRIMARY KEY, stamp TEXT NOT NULL);
    CREATE TABLE families (
        folder TEXT, stem TEXT, stamp TEXT NOT NULL, shots TEXT NOT NULL, PRIMARY KEY (folder, stem)
    ) WITHOUT ROWID;
    CREATE TABLE revision AS SELECT 0 AS number;  -- grows whenever `families` changes
    CREATE TABLE snapshot (only INTEGER PRIMARY KEY, name TEXT NOT NULL, shots BLOB NOT NULL)
    """
]
_REVISE = "UPDATE revision SET number = number + 1"
_METADATA = ("title", "description", "lat", "lon", "camera", "people")
_SHOT = pl.Schema(
    {
        **dict.fromkeys(("folder", "name", "image", "fingerprint", "taken", "sidecar"), pl.String()),
        **{name: SCHEMA[name] for name in ("tags", *_METADATA)},
    }
)
_UNSURE = ""
"""A stamp that no files match. So an unreadable file is tried, and named, on every scan."""


class _Family(NamedTuple):
    folder: str
    stem: str
    stamp: str
    names: list[str]


class Catalog:
    """One for all libraries. Folders go by their absolute path, so a library and its subfolders share it."""

    def __init__(self, home: Path) -> None:
        self._database = Database(home / "index" / "catalog.sqlite", _MIGRATIONS, rebuildable=True)

    def folders(self, root: Path) -> dict[str, str]:
        """Those that the last scan found, with their stamps."""
        query = "SELECT * FROM folders WHERE folder = ?1 OR substr(folder, 1, length(?2)) = ?2"
        with self._database.transaction() as db:
            return dict(db.execute(query, [str(root), str(root).rstrip(os.sep) + os.sep]))

    def shots(self, folders: Iterable[str]) -> pl.DataFrame:
        """The last large answer is kept as it is, since parsing it takes far longer than loading it."""
        listed = json.dumps(sorted(folders))
        query = """SELECT (SELECT CAST(group_concat(shots, '') AS BLOB) FROM families WHERE folder = value)
                   FROM json_each(?)"""
        with self._database.transaction() as db:
            name = _digest(f"{db.execute('SELECT number FROM revision').fetchone()[0]} {listed}")
            if kept := db.execute("SELECT shots FROM snapshot WHERE name = ?", [name]).fetchone():
                return pl.read_ipc(kept[0])
            lines = b"".join(part or b"" for (part,) in db.execute(query, [listed]))
        shots = pl.read_ndjson(lines, schema=_SHOT) if lines else _SHOT.to_frame()
        shots = shots.with_columns(pl.col("taken").str.to_datetime("%Y-%m-%dT%H:%M:%S%.f", time_unit="us"))
        if len(shots) >= WORTH_A_SNAPSHOT:
            with suppress(FileError), self._database.transaction(write=True) as db:
                frame = shots.rechunk().write_ipc(None, compression="lz4").getbuffer()
                db.execute("REPLACE INTO snapshot VALUES (1, ?, ?)", [name, frame])
        return shots

    def update(self, root: Path, listings: Iterable[Listing], progress: Progress) -> dict[str, str]:
        """Read what has changed, and return the new `folders`. A missing folder's readings are kept."""
        known = self.folders(root)
        stamps: dict[str, str] = {}
        changed: dict[str, dict[str, str]] = {}
        stale: list[_Family] = []
        for folder, files, *_ in listings:
            stamps[folder] = _stamp(files, sorted(files))
            if stamps[folder] != known.get(folder):
                present = families(files)
                now = changed[folder] = {stem: _stamp(files, names) for stem, names in present.items()}
                with self._database.transaction() as db:
                    stored = _family_stamps(db, folder)
                stale += (_Family(folder, s, now[s], present[s]) for s in now if now[s] != stored.get(s))
        self._read(stale, progress)
        if stamps != known:
            with self._database.transaction(write=True) as db:
                db.execute(_REVISE)
                db.executemany("DELETE FROM folders WHERE folder = ?", zip(known.keys() - stamps.keys()))
                for folder, now in changed.items():
                    stored = _family_stamps(db, folder)
                    gone = ((folder, stem) for stem in stored.keys() - now.keys())
                    db.executemany("DELETE FROM families WHERE folder = ? AND stem = ?", gone)
                    # They differ if a file was unreadable, or another process has read the folder meanwhile.
                    stamp = stamps[folder] if now.items() <= stored.items() else _UNSURE
                    db.execute("REPLACE INTO folders VALUES (?, ?)", [folder, stamp])
        return stamps

    def _read(self, stale: list[_Family], progress: Progress) -> None:
        if not stale:
            return
        with progress.task("Reading metadata", len(stale)) as advance:
            for rows in each_commit(_read_family(family, progress) for family in stale):
                with self._database.transaction(write=True) as db:
                    db.execute(_REVISE)
                    db.executemany("REPLACE INTO families VALUES (?, ?, ?, ?)", rows)
                    db.executemany("REPLACE INTO folders VALUES (?, ?)", {(row[0], _UNSURE) for row in rows})
                advance(len(rows))


def _family_stamps(db: sqlite3.Connection, folder: str) -> dict[str, str]:
    return dict(db.execute("SELECT stem, stamp FROM families WHERE folder = ?", [folder]))


def _stamp(stamps: Mapping[str, str], names: list[str]) -> str:
    return _digest("/".join([*names, *map(stamps.__getitem__, names)]))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]


def _read_family(family: _Family, progress: Progress) -> tuple[str, str, str, str]:
    """Its row in the catalog, which has a line of JSON for each shot."""
    folder = Path(family.folder)
    shots, errors = read_family(folder, family.names)
    lines = []
    for shot in shots:
        for name, metadata in shot.files.items():
            for problem in metadata.problems:
                progress.skipped(FileError(folder / name, f"part of its metadata, as {problem}"))
        try:
            lines.append(_line(family.folder, shot, fingerprint(folder / shot.image)))
        except FileError as error:
            errors.append(error)
    for failure in {error.path: error for error in errors}.values():
        progress.skipped(failure)
    return family.folder, family.stem, _UNSURE if errors else family.stamp, "".join(lines)


def _line(folder: str, shot: Shot, picture: str) -> str:
    metadata = shot.metadata
    row = {name: value for name in _METADATA if (value := getattr(metadata, name)) is not None}
    row.update(folder=folder, name=shot.name, image=shot.image, fingerprint=picture, tags=metadata.keywords)
    if metadata.taken:
        row["taken"] = metadata.taken.isoformat()
    if shot.sidecars:
        sidecar = min(shot.sidecars, key=lambda sidecar: sidecar.is_short)
        by_lightroom = sidecar.metadata.saved_by_lightroom
        row["sidecar"] = "long" if not sidecar.is_short else "lightroom" if by_lightroom else "short"
    return json.dumps(row, separators=(",", ":")) + "\n"
