"""The files of an export, whether they lie in folders or in zips."""

import os
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from tagwright.errors import FileError
from tagwright.formats.limits import check_size, read_limited
from tagwright.formats.problems import FormatError, naming
from tagwright.progress import Progress

MAX_PICTURE_GIGABYTES = 4
_ANY = re.compile(r"[^.].*")
_PART = re.compile(r"(data-download-\d+|\w+_part\d+)\.zip", re.IGNORECASE)


class Member(NamedTuple):
    path: Path
    """For a zipped file, its name within the zip, appended to the zip's path."""
    zipped: tuple[zipfile.ZipFile, zipfile.ZipInfo] | None = None

    def read(self) -> bytes:
        if not self.zipped:
            return read_limited(self.path)
        archive, entry = self.zipped
        with _unzipping(self.path), archive.open(entry) as file:
            check_size(entry.file_size, "the file")
            return file.read(entry.file_size)

    def on_disk(self, folder: Path, name: str) -> Path:
        """A zipped file is unpacked into `folder`, once."""
        if not self.zipped:
            return self.path.absolute()
        archive, entry = self.zipped
        target = folder.absolute() / f"{name}-{entry.CRC:08x}{self.path.suffix.lower()}"
        with _unzipping(self.path):
            if target.is_file() and target.stat().st_size == entry.file_size:
                return target
            if entry.file_size > MAX_PICTURE_GIGABYTES << 30:
                raise FormatError(f"the file is larger than the limit of {MAX_PICTURE_GIGABYTES} GB")
            folder.mkdir(0o700, parents=True, exist_ok=True)
            if shutil.disk_usage(folder).free < entry.file_size + (256 << 20):
                raise FormatError(f"no room to unpack it in {folder}; unzip the export on another drive")
            with tempfile.TemporaryDirectory(dir=folder) as scratch, archive.open(entry) as source:
                with Path(scratch, name).open("wb") as copy:
                    shutil.copyfileobj(source, copy)
                Path(scratch, name).replace(target)
        return target


@contextmanager
def members(
    path: Path, progress: Progress, named: re.Pattern[str] = _ANY, depth: int | None = None
) -> Iterator[list[Member]]:
    """All that is in a folder and its zips, or in one zip and the export's other parts beside it.

    `named` and `depth` narrow the search of a folder.
    """
    if path.is_dir():
        files = list(_files(path, named, depth))
    else:
        files = [path, *(other for other in _files(path.parent, _PART, 0) if other != path)]
    found = []
    with ExitStack() as stack:
        for file in files:
            if file.suffix.lower() != ".zip":
                found.append(Member(file))
                continue
            try:
                with _unzipping(file):
                    archive = stack.enter_context(zipfile.ZipFile(file))
            except FileError as error:
                if file == path:
                    raise
                progress.skipped(error)
                continue
            names = ((PurePosixPath(entry.filename).name, entry) for entry in archive.infolist())
            found += [Member(file / name, (archive, entry)) for name, entry in names if name[:1] not in "."]
        yield found


def _files(folder: Path, named: re.Pattern[str], depth: int | None) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        deepest = len(Path(parent).relative_to(folder).parts) == depth
        folders[:] = [] if deepest else sorted(name for name in folders if not name.startswith((".", "@")))
        yield from (Path(parent, name) for name in sorted(filter(named.fullmatch, names)))


@contextmanager
def _unzipping(path: Path) -> Iterator[None]:
    with naming(path):
        try:
            yield
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
            raise FormatError(f"the zip is damaged, incomplete or encrypted: {error}") from error
