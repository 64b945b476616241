"""A file, compressed or not, as numbered lines."""

import bz2
import gzip
import io
import json
import lzma
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

from tagwright.errors import FileError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_LINE_CHARACTERS = 4_000_000
CHUNK_CHARACTERS = 32_000_000

_UNPACKERS: dict[bytes, Callable[[BinaryIO], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zX": lzma.open,
    b"\x28\xb5\x2f\xfd": zstd.open,
}

Lines: TypeAlias = Iterable[tuple[int, str]]
Reject: TypeAlias = Callable[[int, str], None]
"""Hears the number of a bad line, and what is wrong with it."""


@contextmanager
def opened(path: Path) -> Iterator[tuple[BinaryIO, BinaryIO]]:
    """The file's content, and the file itself, whose position tells how much has been read."""
    try:
        with path.open("rb") as file:
            start = file.peek(4)
            unpack = next((opener for magic, opener in _UNPACKERS.items() if start.startswith(magic)), None)
            with unpack(file) if unpack else nullcontext(file) as content:
                yield content, file
    except UnicodeError as error:
        raise FileError(path, "is not UTF-8 text; save it as JSONL, Parquet or “CSV UTF-8”") from error
    except OSError as error:
        raise FileError(path, error.strerror or f"cannot be unpacked: {error}") from error
    except (EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
        raise FileError(path, f"cannot be unpacked: {error}") from error


def first_bytes(path: Path) -> bytes:
    with opened(path) as (content, _):
        return content.read(4)


def numbered_lines(
    path: Path, advance: Callable[[int], None] = lambda size: None
) -> Iterator[tuple[int, str]]:
    """Each line with its ending. `advance` hears of the file's bytes as they are read."""
    encoding = json.detect_encoding(first_bytes(path))
    with opened(path) as (content, file):
        text = io.TextIOWrapper(content, encoding, newline="")
        done = 0
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_CHARACTERS + 1), ""), 1):
            if len(line) > MAX_LINE_CHARACTERS:
                raise FileError(path, f"line {number} is longer than {MAX_LINE_CHARACTERS:,} characters")
            if number % 1000 == 0:
                advance(file.tell() - done)
                done = file.tell()
            yield number, line
        advance(path.stat().st_size - done)


def chunks(lines: Lines, rows: int) -> Iterator[tuple[list[int], list[str]]]:
    """The numbers and the text of lines that are not blank, a bounded amount at a time."""
    numbers: list[int] = []
    texts: list[str] = []
    size = 0
    for number, line in lines:
        if line.isspace():
            continue
        numbers.append(number)
        texts.append(line.rstrip("\r\n"))
        size += len(line)
        if len(texts) >= rows or size >= CHUNK_CHARACTERS:
            yield numbers, texts
            numbers, texts, size = [], [], 0
    if texts:
        yield numbers, texts
