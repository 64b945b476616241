"""Writing keywords: each file's way back is stored before the file is touched."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from tagwright.durable import flush_folders
from tagwright.errors import FileError
from tagwright.formats.problems import naming
from tagwright.formats.xmp.editing import Added, add_keywords
from tagwright.library.changes import Change, Outcome
from tagwright.library.database import Database
from tagwright.library.ledger import sighting_id
from tagwright.library.packets import digest, read_packet, write_packet
from tagwright.library.staging import Replacement
from tagwright.library.whereabouts import Whereabouts
from tagwright.progress import Progress

FILES_AT_ONCE = 32
_BYTES_AT_ONCE = 64 << 20


class _Staged(NamedTuple):
    change: Change
    replacement: Replacement
    before: str | None
    after: str | None
    added: Added
    delta: bytes


@contextmanager
def sole_writer(ledger: Database, leftovers: Iterable[Path], progress: Progress) -> Iterator[None]:
    """Wait until no other process is writing, and clear up after any that was killed."""
    with ledger.transaction():
        lock = FileLock(ledger.path.with_name("writing.lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        progress.note("Waiting for another tagwright to finish writing.")
        lock.acquire()
    try:
        for path in leftovers:
            with suppress(OSError):
                path.unlink()
        _settle(ledger)
        yield
    finally:
        lock.release()


def _settle(ledger: Database) -> None:
    """Find out which of the journalled swaps took place. Those in missing folders wait for another day."""
    with ledger.transaction() as db:
        unsure = db.execute("SELECT id, path, before FROM entries WHERE state = 'writing'").fetchall()
    states = []
    for number, path, before in unsure:
        with suppress(FileError, OSError):
            if Path(path).parent.is_dir():
                states.append(("undone" if digest(read_packet(Path(path))) == before else "written", number))
    set_states(ledger, states)


def set_states(ledger: Database, states: Sequence[tuple[str, int]]) -> None:
    if states:
        with ledger.transaction(write=True) as db:
            db.executemany("UPDATE entries SET state = ? WHERE id = ?", states)


class Write:
    """One step of the undo history. Files are staged, journalled and swapped in, a few at a time."""

    def __init__(self, ledger: Database, root: Path, whereabouts: Whereabouts) -> None:
        self._ledger = ledger
        self._root = root
        self._whereabouts = whereabouts
        self._number: int | None = None
        self._staged: list[_Staged] = []
        self._outcome = Outcome()

    def run(self, changes: Sequence[Change], progress: Progress) -> Outcome:
        try:
            with progress.task("Writing", len(changes), "files") as advance:
                for change in changes:
                    try:
                        self._stage(change)
                    except FileError as error:
                        self._outcome.failed.append(error)
                    size = sum(each.replacement.size for each in self._staged)
                    if len(self._staged) >= FILES_AT_ONCE or size >= _BYTES_AT_ONCE:
                        self._commit()
                    advance(1)
                self._commit()
        finally:
            self._discard()
        return self._outcome

    def _stage(self, change: Change) -> None:
        """The keywords are merged with the file as it is now, which may not be as it was planned."""
        with naming(self._root / change.photo):
            (self._root / change.photo).stat()
        replacement = Replacement(change.path)
        with naming(change.path):
            old = read_packet(change.path)
            edit = add_keywords(old, change.keywords, change.inherited)
        if edit:
            with replacement.open() as copy:
                delta = write_packet(change.path, copy, old, edit.data)
            self._staged.append(
                _Staged(change, replacement, digest(old), digest(edit.data), edit.added, delta)
            )

    def _commit(self) -> None:
        if not self._staged:
            return
        try:
            numbers = self._journal()
        except FileError as error:
            reason = f"left as it was, since the journal cannot be written ({error})"
            self._outcome.failed += [FileError(each.change.path, reason) for each in self._staged]
            self._discard()
            return
        states = []
        for number, each in zip(numbers, self._staged, strict=True):
            try:
                each.replacement.swap()
                self._outcome.files.append(each.change.path)
                states.append(("written", number))
            except FileError as error:
                self._outcome.failed.append(error)
                states.append(("undone", number))
        flush_folders(each.change.path for each in self._staged)
        self._discard()
        with suppress(FileError):  # the next writer settles it
            set_states(self._ledger, states)

    def _journal(self) -> list[int]:
        start = "INSERT INTO writes SELECT NULL, ?, ifnull(max(id), 0) FROM decisions"
        enter = "INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, 'writing', ?)"
        numbers = []
        with self._ledger.transaction(write=True) as db:
            write = self._number or db.execute(start, [datetime.now(UTC).isoformat()]).lastrowid
            for change, _, before, after, added, delta in self._staged:
                sighting = sighting_id(db, self._whereabouts.sighting(change.photo))
                words = map(json.dumps, (change.keywords, change.unreviewed, added))
                row = [write, sighting, str(change.path), *words, before, after, delta]
                numbers.append(db.execute(enter, row).lastrowid or 0)
        self._number = write
        return numbers

    def _discard(self) -> None:
        while self._staged:
            self._staged.pop().replacement.discard()
