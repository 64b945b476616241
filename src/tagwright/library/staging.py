"""Replacing a file so that it is at every moment wholly old or wholly new."""

import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from tagwright.errors import FileError
from tagwright.formats.problems import naming

SPARE_BYTES = 1 << 20
"""Free space that must remain beside the copy of a file."""

_STAGED = re.compile(r"\.tagwright-[0-9a-f]{16}\.tmp")


def is_staged(name: str) -> bool:
    return _STAGED.fullmatch(name) is not None


class Replacement:
    """A file's next content, made beside it. Create it before reading the file, to notice any change."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._target = Path(os.path.realpath(path))  # a link stays a link
        self._copy = self._target.with_name(f".tagwright-{secrets.token_hex(8)}.tmp")
        with naming(path):
            self._original = self._status()
        self.size = self._original.st_size if self._original else 0

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        with naming(self.path):
            if self._original and not os.access(self._target, os.W_OK):
                raise FileError(self.path, "the file is read-only")
            if shutil.disk_usage(self._target.parent).free < self.size + SPARE_BYTES:
                raise FileError(self.path, "no space left on its drive")
            try:
                with open(self._copy, "x+b", opener=self._create) as file:
                    yield file
                    file.flush()
                    self._copy_permissions()
                    os.fsync(file.fileno())
            except BaseException:
                self.discard()
                raise

    def swap(self) -> None:
        with naming(self.path):
            self._require_unchanged()
            self._copy.replace(self._target)

    def delete(self) -> None:
        with naming(self.path):
            self._require_unchanged()
            self._target.unlink()

    def discard(self) -> None:
        with suppress(OSError):
            self._copy.unlink()

    def _create(self, path: str, flags: int) -> int:
        """The copy of a private file is private from the start."""
        return os.open(path, flags, 0o600 if self._original else 0o666)

    def _copy_permissions(self) -> None:
        """As far as the file system has them. The date is today's, as applications and backups go by it."""
        if self._original:
            with suppress(OSError, AttributeError):
                os.chown(self._copy, -1, self._original.st_gid)
                os.chown(self._copy, self._original.st_uid, -1)
            with suppress(OSError):
                shutil.copystat(self._target, self._copy)
                os.utime(self._copy)

    def _status(self) -> os.stat_result | None:
        with suppress(FileNotFoundError):
            return self._target.stat()
        return None

    def _require_unchanged(self) -> None:
        before, now = (
            status and (status.st_ino, status.st_size, status.st_mtime_ns)
            for status in (self._original, self._status())
        )
        if before != now:
            raise FileError(self.path, "another program changed it just now; try again")
