"""Parsers say what is wrong with some bytes; whoever opened the file adds its name."""

import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from tagwright.errors import FileError, TagwrightError

DAMAGED = "the file is cut short or damaged"


class FormatError(TagwrightError):
    """The bytes break their format's rules or one of our limits."""


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Turn a format or system error into one that names the file."""
    try:
        yield
    except FormatError as error:
        raise FileError(path, str(error)) from error
    except OSError as error:
        raise FileError(path, error.strerror or str(error)) from error


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    """Open a file to read it, naming it in any error. A pipe or a device, which could block, is refused."""
    with naming(path):
        if not stat.S_ISREG(path.stat().st_mode):
            raise FormatError("not a regular file")
        with path.open("rb") as file:
            yield file
