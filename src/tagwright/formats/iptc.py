"""What IPTC records (IIM) say about a photo."""

import codecs
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from tagwright.formats.limits import check_count
from tagwright.formats.metadata import IPTC_KEYWORD_BYTES, Metadata
from tagwright.formats.values import legacy_text, parse_time, tidy_all

_APPLICATION_RECORD = 2
_TITLE, _KEYWORD, _DATE, _TIME, _CAPTION = 5, 25, 55, 60, 120
_IPTC_RESOURCE = b"\x04\x04"


def read_iptc(data: bytes) -> Metadata:
    """Read bare records, or the Photoshop resources that hold them."""
    values: dict[int, list[bytes]] = defaultdict(list)
    for record, number, value in _datasets(_from_resources(data) if data.startswith(b"8BIM") else data):
        if record == _APPLICATION_RECORD:
            values[number].append(value)

    def text(number: int) -> str:
        return legacy_text(next(iter(values[number]), b""))

    return Metadata.of_keywords(
        tidy_all(legacy_text(_whole_letters(value)) for value in values[_KEYWORD]),
        title=text(_TITLE) or None,
        description=text(_CAPTION) or None,
        taken=parse_time(f"{text(_DATE)} {text(_TIME)}"),
    )


def _from_resources(data: bytes) -> bytes:
    position = 0
    while position + 12 <= len(data):
        sized = position + 6 + ((data[position + 6] + 2) & ~1)  # after a name padded to an even length
        size = int.from_bytes(data[sized : sized + 4])
        if data[position + 4 : position + 6] == _IPTC_RESOURCE:
            return data[sized + 4 : sized + 4 + size]
        position = sized + 4 + size + size % 2
    return b""


def _datasets(data: bytes) -> Iterator[tuple[int, int, bytes]]:
    position = count = 0
    while position + 5 <= len(data) and data[position] == 0x1C:
        check_count(count := count + 1, "IPTC records")
        start, size = position + 5, int.from_bytes(data[position + 3 : position + 5])
        if size & 0x8000:  # The rest counts the bytes that hold the real size.
            start += size & 0x7FFF
            size = int.from_bytes(data[position + 5 : start])
        yield data[position + 1], data[position + 2], data[start : start + size]
        position = start + size


def _whole_letters(keyword: bytes) -> bytes:
    """Drop the half of a UTF-8 letter that the length limit leaves."""
    if len(keyword) == IPTC_KEYWORD_BYTES:
        with suppress(UnicodeDecodeError):
            return codecs.getincrementaldecoder("utf-8")().decode(keyword).encode()
    return keyword
