"""Writing XMP into a checked copy of a photo, and the small delta that gives the original back."""

import base64
import hashlib
import json
import re
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from tagwright.formats.containers import open_container
from tagwright.formats.containers.base import Container, Writable
from tagwright.formats.containers.source import Span, bounded
from tagwright.formats.patches import Patch, in_order
from tagwright.formats.problems import FormatError, opened
from tagwright.formats.suffixes import EMBEDDABLE_SUFFIXES

_DELTA_VERSION = 1
_TRAILER = re.compile(rb"<\?xpacket\s+end")


def embedded_xmp(path: Path) -> bytes | None:
    """The main packet of a photo that can take a new one."""
    with opened(path) as file:
        return _main_packet(_writable(path, file))


def embed(path: Path, copy: BinaryIO, old: bytes | None, new: bytes) -> bytes:
    """Write the photo into `copy` with the packet `new` in place of `old`, and return the reverse delta."""
    with opened(path) as file:
        before = _writable(path, file)
        if _main_packet(before) != old:
            raise FormatError("another program changed it meanwhile; try again")
        new = _into_padding(new, len(old or b""))
        patches = in_order(before.with_xmp(new))
        written = _write(_patched(before.span, patches), copy)
        after = open_container(copy)
        if not (_digest(after.span.blocks()) == written and _differs_only_in_xmp(before, after, new)):
            raise FormatError("embedding would change more than its keywords; use a sidecar")
        delta = {
            "version": _DELTA_VERSION,
            "before": _digest(before.span.blocks()),
            "after": written,
            "patches": [
                (start, end, base64.b64encode(data).decode())
                for start, end, data in _reversed(before.span, patches)
            ],
        }
    return zlib.compress(json.dumps(delta).encode())


def restore(path: Path, copy: BinaryIO, delta: bytes) -> bool:
    """Write the photo's original bytes into `copy`. False if it is no longer as `embed` left it."""
    with opened(path) as file:
        record, span = json.loads(zlib.decompress(delta)), Span.of(file)
        if record["version"] != _DELTA_VERSION:
            raise FormatError("a newer release of tagwright wrote it; undo with that one")
        if _digest(span.blocks()) != record["after"]:
            return False
        patches = [Patch(start, end, base64.b64decode(data)) for start, end, data in record["patches"]]
        return bool(_write(_patched(span, patches), copy) == record["before"])


def _writable(path: Path, file: BinaryIO) -> Writable:
    container = open_container(file) if path.suffix.lower() in EMBEDDABLE_SUFFIXES else None
    if not isinstance(container, Writable):
        raise FormatError("only JPEG, TIFF, PNG, WebP and DNG files take embedded keywords; use a sidecar")
    if obstacle := container.obstacle():
        raise FormatError(f"{obstacle}; use a sidecar")
    return container


def _main_packet(container: Container) -> bytes | None:
    return next(iter(container.xmp()), None)


def _into_padding(packet: bytes, size: int) -> bytes:
    """A packet ends in white space so that it can grow with nothing moving: use that, if it is enough."""
    if (trailer := _TRAILER.search(packet)) and (excess := len(packet) - size) > 0:
        body = packet[: trailer.start()]
        if len(body) - len(body.rstrip()) > excess:
            return body[:-excess] + packet[trailer.start() :]
    return packet


def _patched(span: Span, patches: list[Patch]) -> Iterator[bytes]:
    position = 0
    for start, end, data in patches:
        yield from span.part(position, start - position).blocks()
        yield data
        position = end
    yield from span.part(position).blocks()


def _reversed(span: Span, patches: list[Patch]) -> Iterator[Patch]:
    shift = 0
    for start, end, data in patches:
        yield Patch(start + shift, start + shift + len(data), span.read(start, end - start))
        shift += len(data) - (end - start)


def _write(blocks: Iterable[bytes], file: BinaryIO) -> str:
    """Make these the file's content, and return their digest."""
    digest = hashlib.sha256()
    file.seek(0)
    for block in blocks:
        file.write(block)
        digest.update(block)
    file.truncate()
    file.flush()
    return digest.hexdigest()


def _digest(blocks: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for block in blocks:
        digest.update(block)
    return digest.hexdigest()


def _differs_only_in_xmp(before: Writable, after: Container, packet: bytes) -> bool:
    if not isinstance(after, Writable) or _main_packet(after) != packet:
        return False
    old, new = (bounded(each.all_but_xmp(), each.span) for each in (before, after))
    return [part.size for part in old] == [part.size for part in new] and all(
        block == other
        for part, twin in zip(old, new, strict=True)
        for block, other in zip(part.blocks(), twin.blocks(), strict=True)
    )
