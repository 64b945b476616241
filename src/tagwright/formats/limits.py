"""The limits on one file's metadata. Each is far above what cameras and photo applications write."""

from pathlib import Path

from tagwright.formats.problems import FormatError, opened

MAX_MEGABYTES = 32
"""A sidecar, a block of metadata in a photo, a keyword list or a record of a Flickr export."""
MAX_DEPTH = 100
"""XML elements within one another, and a keyword's levels."""
MAX_PARTS = 200_000
"""Segments, chunks, boxes, strips, IPTC records, XML attributes, or XML elements outside develop settings."""
MAX_TAGS = 2_000_000
"""XML start and end tags, with those of develop settings, where each dab of a brush is an element."""
MAX_NAMESPACE_BYTES = 256
MAX_KEYWORD_LETTERS = 10_000
MAX_FIELD_LETTERS = 200_000
"""All the keywords of one field."""


def check_size(size: int, what: str) -> None:
    if size > MAX_MEGABYTES << 20:
        raise FormatError(f"{what} is larger than the limit of {MAX_MEGABYTES} MB")


def read_limited(path: Path) -> bytes:
    with opened(path) as file:
        check_size(path.stat().st_size, "the file")
        return file.read()


def check_count(count: int, what: str = "parts", limit: int = MAX_PARTS) -> None:
    if count > limit:
        raise FormatError(f"it has more than the limit of {limit:,} {what}")
