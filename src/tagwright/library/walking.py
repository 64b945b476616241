"""Listing a library's folders, without opening a file."""

import os
import re
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from tagwright.errors import FileError
from tagwright.formats.suffixes import MEDIA_SUFFIXES
from tagwright.library.staging import is_staged
from tagwright.progress import SILENT, Progress

SIDECAR_SUFFIX = ".xmp"

_WANTED = frozenset(suffix[1:] for suffix in (*MEDIA_SUFFIXES, SIDECAR_SUFFIX))
# Hidden folders, bins and thumbnails of systems and NAS boxes, and other applications' private stores.
_NOT_THE_OWNERS = re.compile(
    r"\..*|@eaDir|@__thumb|[@#]recycle|#snapshot|\$recycle\.bin|System Volume Information"
    r"|__MACOSX|lost\+found|.*\.(lrdata|lrcat-data|lrlibrary|photoslibrary|aplibrary)",
    re.IGNORECASE | re.DOTALL,
)
_UNDECODED = re.compile("[\ud800-\udfff]")


class Listing(NamedTuple):
    folder: str
    stamps: dict[str, str]
    """For each photo, video and sidecar, a text that changes whenever the file does."""
    subfolders: list[os.DirEntry[str]]
    leftovers: list[Path]
    """What a write that was killed had not yet swapped in."""


def check_root(folder: Path) -> Path:
    """The folder's real path."""
    root = folder.resolve()
    if not root.is_dir():
        raise FileError(folder, "not a folder" if root.exists() else "no such folder")
    if _UNDECODED.search(str(root)):
        raise FileError(folder, "its path is not valid Unicode; rename it")
    return root


def walk(root: Path, skips: Callable[[str], bool], progress: Progress = SILENT) -> Iterator[Listing]:
    """Each folder once. Links come last, so that a folder goes by its real name where it has one."""
    above = set(map(_identity, root.parents))
    waiting, start = deque([str(root)]), len(str(root).rstrip(os.sep)) + 1
    while waiting:
        folder = waiting.popleft()
        try:
            if (identity := _identity(Path(folder))) in above:
                continue
            above.add(identity)
            listing = list_folder(folder, progress)
        except OSError as error:
            if folder == str(root):
                raise FileError(root, error.strerror or str(error)) from error
            progress.skipped(FileError(folder, error.strerror or str(error)))
            continue
        for entry in sorted(listing.subfolders, key=lambda entry: entry.name, reverse=True):
            if not skips(entry.path[start:].replace(os.sep, "/")):
                (waiting.append if entry.is_symlink() else waiting.appendleft)(entry.path)
        yield listing


def list_folder(folder: str, progress: Progress = SILENT) -> Listing:
    listing = Listing(folder, {}, [], [])
    with os.scandir(folder) as entries:
        for entry in entries:
            name = entry.name
            try:
                if entry.is_dir():
                    if not _NOT_THE_OWNERS.fullmatch(name) and _has_usable_name(entry, progress):
                        listing.subfolders.append(entry)
                elif name[0] == ".":
                    if is_staged(name):
                        listing.leftovers.append(Path(entry.path))
                elif name.rpartition(".")[2].lower() in _WANTED and _has_usable_name(entry, progress):
                    # The change time too, since tools can edit a file in place and keep its size and date.
                    status = entry.stat()
                    listing.stamps[name] = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
            except OSError as error:
                progress.skipped(FileError(entry.path, error.strerror or str(error)))
    return listing


def _has_usable_name(entry: os.DirEntry[str], progress: Progress) -> bool:
    if entry.name.isascii() or not _UNDECODED.search(entry.name):
        return True
    progress.skipped(FileError(entry.path, "its name is not valid Unicode; rename it"))
    return False


def _identity(folder: Path) -> tuple[int, int] | Path:
    status = folder.stat()
    return (status.st_dev, status.st_ino) if status.st_ino else folder.resolve()
