"""PNG: a run of chunks, with metadata in the text chunks."""

import struct
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from tagwright.formats.containers.base import SIGNED, Exif, Picture, Writable
from tagwright.formats.containers.source import Span
from tagwright.formats.limits import MAX_MEGABYTES, check_count, check_size
from tagwright.formats.patches import Patch
from tagwright.formats.problems import DAMAGED, FormatError

_XMP = b"XML:com.adobe.xmp"


class _Chunk(NamedTuple):
    kind: bytes
    whole: Span

    @property
    def data(self) -> Span:
        return self.whole.part(8, self.whole.size - 12)


class Png(Writable):
    def __init__(self, span: Span) -> None:
        super().__init__(span)
        self.chunks: list[_Chunk] = []
        self.texts: dict[bytes, _Chunk] = {}
        position, kind = 8, b""
        while kind != b"IEND" and position + 12 <= span.size:
            check_count(len(self.chunks))
            size, kind = span.unpack(">I4s", position)
            self.chunks.append(chunk := _Chunk(kind, span.part(position, size + 12)))
            if kind in (b"iTXt", b"zTXt", b"tEXt"):
                self.texts.setdefault(chunk.data.read(0, 80).partition(b"\0")[0], chunk)
            position += size + 12
        self.trailer = span.part(position)

    def xmp(self) -> list[bytes]:
        return list(filter(None, [self._text(_XMP) or self._profile(b"xmp")]))

    def exif(self) -> Exif | None:
        spans = self._data(b"eXIf") or [Span.of(self._profile(b"exif") or self._profile(b"APP1"))]
        return Exif.of(spans[0]) if spans[0].size else None

    def iptc(self) -> bytes:
        return self._profile(b"iptc") or self._profile(b"8bim")

    def picture(self) -> Picture:
        header = b"".join(
            data.read() for kind in (b"IHDR", b"PLTE", b"tRNS") for data in self._data(kind)[:1]
        )
        return Picture(header, self._data(b"IDAT"))  # The data ends in a checksum of all the pixels.

    def obstacle(self) -> str | None:
        if not self._data(b"IDAT") or self.chunks[0].kind != b"IHDR" or self.chunks[-1].kind != b"IEND":
            return DAMAGED
        if _XMP not in self.texts and self.xmp():
            return "its XMP is in a non-standard PNG chunk"
        return SIGNED if self._data(b"caBX") else None

    def with_xmp(self, packet: bytes) -> list[Patch]:
        body = b"iTXt" + _XMP + bytes(5) + packet
        chunk = struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))
        old = self.texts[_XMP].whole if _XMP in self.texts else self.span.part(self.chunks[0].whole.end, 0)
        return [Patch(old.start, old.end, chunk)]

    def all_but_xmp(self) -> Iterator[Span]:
        yield from (chunk.whole for chunk in self.chunks if chunk is not self.texts.get(_XMP))
        yield self.trailer

    def _data(self, kind: bytes) -> list[Span]:
        return [chunk.data for chunk in self.chunks if chunk.kind == kind]

    def _text(self, name: bytes) -> bytes:
        if not (chunk := self.texts.get(name)):
            return b""
        text = chunk.data.read(len(name) + 1)
        if chunk.kind == b"zTXt":
            return _inflate(text[1:])
        if chunk.kind == b"iTXt":  # a compression flag and method, a language, a translated name, the text
            content = text[2:].split(b"\0", 2)[-1]
            return _inflate(content) if text.startswith(b"\1") else content
        return text

    def _profile(self, name: bytes) -> bytes:
        """ImageMagick's way, which others copy: lines of a name, a length and hex digits."""
        digits = self._text(b"Raw profile type " + name).lstrip().split(b"\n", 2)[2:]
        try:
            return bytes.fromhex(b"".join(digits).decode())
        except ValueError:
            raise FormatError(f"its {name.decode()} profile is damaged") from None


def _inflate(data: bytes) -> bytes:
    try:
        text = zlib.decompressobj().decompress(data, (MAX_MEGABYTES << 20) + 1)
    except zlib.error:
        raise FormatError("a compressed text chunk is damaged") from None
    check_size(len(text), "a text chunk")
    return text
