"""Making writes outlast a power cut."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import IO


def flush_file(file: IO[bytes]) -> None:
    file.flush()
    os.fsync(file.fileno())


def flush_folders(files: Iterable[Path]) -> None:
    """Keep the names that these files were just given, where the system has a way. Windows has none."""
    for folder in {file.parent for file in files}:
        with suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
