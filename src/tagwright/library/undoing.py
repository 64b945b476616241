"""Taking a write back: the old bytes if the file is as we left it, else only our keywords."""

import json
from contextlib import suppress
from datetime import datetime
from itertools import groupby
from pathlib import Path, PurePath

from tagwright.durable import flush_folders
from tagwright.errors import FileError
from tagwright.formats.problems import naming
from tagwright.formats.xmp.editing import remove_added
from tagwright.library.changes import Entry, Outcome, UndoPlan
from tagwright.library.database import Database
from tagwright.library.journal import FILES_AT_ONCE, set_states
from tagwright.library.packets import digest, read_packet, write_original, write_packet
from tagwright.library.shots import is_sidecar
from tagwright.library.staging import Replacement
from tagwright.library.whereabouts import Sighting, Whereabouts
from tagwright.progress import Progress


def plan_undo(ledger: Database, root: Path, whereabouts: Whereabouts, skip_missing: bool) -> UndoPlan | None:
    """The last write that has files in this library. Its files elsewhere stay in the journal."""
    with ledger.transaction() as db:
        rows = db.execute(
            """SELECT write, time, entries.id, entries.path, keywords, before, after,
                      sightings.path, fingerprint, taken
               FROM entries JOIN writes ON write = writes.id JOIN sightings ON sighting = sightings.id
               WHERE state != 'undone' ORDER BY write DESC, entries.id"""
        ).fetchall()
    for (_, time), written in groupby(rows, key=lambda row: row[:2]):
        entries = []
        for _, _, number, then, keywords, before, after, *seen in written:
            sighting, path = Sighting(*seen), Path(then)
            photo = whereabouts.find(sighting)
            now = _followed(path, PurePath(sighting.path), root / photo) if photo else None
            # A twin that never had the write, as on a backup drive, must not use up the way back.
            if now and (now == path or not _has_packet(now, before)):
                path = now
            elif not whereabouts.covers(sighting.path):
                continue
            elif _has_packet(path, after) or (_is_away(path.parent) and not skip_missing):
                photo = None
            else:
                continue
            entries.append(Entry(number, photo, path, tuple(json.loads(keywords))))
        if entries:
            return UndoPlan(datetime.fromisoformat(time), entries)
    return None


def _followed(file: Path, photo_then: PurePath, photo_now: Path) -> Path | None:
    """Where a photo's file went when the photo moved."""
    if photo_then == photo_now:
        return file
    ending = file.name[len(photo_then.stem) :]
    for name in (
        photo_now.stem + ending,
        photo_now.stem + ending.replace(photo_then.suffix, photo_now.suffix, 1),
    ):
        if (moved := photo_now.with_name(name)).exists():
            return moved
    return None


def _has_packet(path: Path, expected: str | None) -> bool:
    with suppress(FileError, OSError):
        return digest(read_packet(path)) == expected
    return False


def _is_away(folder: Path) -> bool:
    """An unplugged drive leaves no folder, or an empty one."""
    with suppress(OSError):
        return not any(folder.iterdir())
    return True


def undo(ledger: Database, plan: UndoPlan, progress: Progress) -> Outcome:
    """A file that was restored just before a kill is found as it should be, and only marked."""
    outcome = Outcome()
    with progress.task("Restoring", len(plan.changes), "files") as advance:
        for start in range(0, len(plan.changes), FILES_AT_ONCE):
            done = []
            for entry in plan.changes[start : start + FILES_AT_ONCE]:
                try:
                    with naming(entry.path):
                        outcome.files += [entry.path] * _take_back(ledger, entry)
                    done.append(entry)
                except FileError as error:
                    outcome.failed.append(error)
                advance(1)
            flush_folders(entry.path for entry in done)
            set_states(ledger, [("undone", entry.number) for entry in done])
    return outcome


def _take_back(ledger: Database, entry: Entry) -> bool:
    """Whether the file was changed."""
    path = entry.path
    with ledger.transaction() as db:
        query = "SELECT before, after, added, delta FROM entries WHERE id = ? AND state != 'undone'"
        row = db.execute(query, [entry.number]).fetchone()
    if row is None:
        return False
    before, after, added, delta = row
    if _is_away(path.parent):
        raise FileError(path, "its folder is missing; bring it back and undo again, or add --skip-missing")
    replacement = Replacement(path)
    packet = read_packet(path)
    if packet is None or digest(packet) == before:
        return False
    is_ours = digest(packet) == after
    if is_ours and before is None and is_sidecar(path.name):
        replacement.delete()
        return True
    try:
        with replacement.open() as copy:
            if not write_original(path, copy, delta, is_ours):
                without = remove_added(packet, json.loads(added))
                if without == packet:
                    return False
                copy.seek(0)
                copy.truncate()
                write_packet(path, copy, packet, without)
        replacement.swap()
    finally:
        replacement.discard()
    return True
