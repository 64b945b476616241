"""The nested boxes of HEIC, AVIF, CR3, MP4 and QuickTime files."""

from collections.abc import Iterator

from tagwright.formats.containers.source import Span
from tagwright.formats.limits import check_count


def boxes(span: Span) -> Iterator[tuple[bytes, Span]]:
    """Each box's type and content. The type of a `uuid` box is its UUID."""
    position = count = 0
    while position + 8 <= span.size:
        check_count(count := count + 1)
        (size, kind), header = span.unpack(">I4s", position), 8
        if size == 1:
            size, header = int.from_bytes(span.read(position + 8, 8)), 16
        elif size == 0:
            size = span.size - position
        if kind == b"uuid":
            kind, header = span.read(position + header, 16), header + 16
        if size < header:
            return
        yield kind, span.part(position + header, size - header)
        position += size


def descend(span: Span, *path: bytes) -> Iterator[Span]:
    """The content of every box at the end of this path."""
    if not path:
        yield span
        return
    for kind, content in boxes(span):
        if kind == path[0]:
            # `meta` starts with a version and flags, except in QuickTime.
            versioned = kind == b"meta" and content.read(0, 4) == bytes(4)
            yield from descend(content.part(4) if versioned else content, *path[1:])


def first(span: Span, *path: bytes) -> Span:
    """The first of those; empty if there is none."""
    return next(descend(span, *path), span.part(0, 0))
