"""Making writes outlast a power cut."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import IO


def flush_file(file: IO[bytes]) -> None:
    file.flush()
    os.fsync(file.fileno())


def flush_folder(folder: Path) -> None:
    """Keep the names that its files were just given. Windows has no way to."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def flush_folders(files: Iterable[Path]) -> None:
    """The folders of files that are already swapped in, as far as their drives allow."""
    for folder in {file.parent for file in files}:
        with suppress(OSError):
            flush_folder(folder)
