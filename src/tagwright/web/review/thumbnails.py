"""JPEGs for the page. The most recent small ones are kept, so that a library opens at once next time."""

from pathlib import Path

from tagwright.library.database import Database
from tagwright.vision import thumbnail

SMALL, LARGE = 400, 2048
MOST_KEPT = 20_000

_MIGRATIONS = [
    "CREATE TABLE thumbnails (id INTEGER PRIMARY KEY, file TEXT NOT NULL UNIQUE, jpeg BLOB NOT NULL)"
]


class Thumbnails:
    def __init__(self, home: Path) -> None:
        self._database = Database(home / "index" / "thumbnails.sqlite", _MIGRATIONS, rebuildable=True)

    def small(self, path: Path) -> bytes:
        status = path.stat()
        file = f"{path} {status.st_size} {status.st_mtime_ns}"
        with self._database.transaction() as db:
            kept = db.execute("SELECT jpeg FROM thumbnails WHERE file = ?", [file]).fetchone()
        if kept:
            return bytes(kept[0])
        jpeg = thumbnail(path, SMALL)
        with self._database.transaction(write=True) as db:
            db.execute("REPLACE INTO thumbnails VALUES (NULL, ?, ?)", [file, jpeg])
            db.execute("DELETE FROM thumbnails WHERE id <= last_insert_rowid() - ?", [MOST_KEPT])
        return jpeg

    def large(self, path: Path) -> bytes:
        return thumbnail(path, LARGE)
