"""Keywords, times, places, cameras and text, as metadata spells them."""

import re
from collections.abc import Iterable
from datetime import datetime
from typing import TypedDict

from tagwright.formats.limits import MAX_DEPTH, MAX_FIELD_LETTERS, MAX_KEYWORD_LETTERS, check_count
from tagwright.keywords import SEPARATOR, Keyword, from_levels, levels

_TIME = re.compile(r"\s*(\d{4})[-:/.]?(\d\d)[-:/.]?(\d\d)(?:[T ]?(\d\d):?(\d\d)(?::?(\d\d))?)?")


class Place(TypedDict, total=False):
    lat: float
    lon: float


def tidy(text: str) -> Keyword:
    """The keyword that a text with `|` between its levels stands for."""
    check_count(len(text), "letters in a keyword", MAX_KEYWORD_LETTERS)
    check_count(text.count(SEPARATOR) + 1, "levels in a keyword", MAX_DEPTH)
    return from_levels(levels(text))


def tidy_all(texts: Iterable[str]) -> list[Keyword]:
    """The keywords of one field, without empty ones."""
    keywords, letters = [], 0
    for text in texts:
        check_count(letters := letters + len(text) + 1, "letters of keywords", MAX_FIELD_LETTERS)
        if keyword := tidy(text):
            keywords.append(keyword)
    return keywords


def parse_time(*texts: str | None) -> datetime | None:
    """The first valid time, to the second, as the clock showed it: a time zone is dropped."""
    for text in texts:
        if match := _TIME.match(text or ""):
            year, month, day, hour, minute, second = map(int, match.groups("0"))
            try:
                return datetime(year, month, day, hour, minute, second)
            except ValueError:  # A camera whose clock was never set writes zeros.
                continue
    return None


def degrees(parts: list[float], hemisphere: str) -> float | None:
    """Signed degrees from degrees, minutes and seconds."""
    if not parts:
        return None
    size = sum(abs(part) / unit for part, unit in zip(parts, (1, 60, 3600), strict=False))
    return -size if parts[0] < 0 or hemisphere[:1].upper() in ("S", "W") else size


def place(lat: float | None, lon: float | None) -> Place:
    """Both coordinates or neither. A receiver without a fix writes 0, 0."""
    if lat is None or lon is None or not (abs(lat) <= 90 and abs(lon) <= 180) or lat == lon == 0:
        return {}
    return {"lat": lat, "lon": lon}


def camera_name(make: str | None, model: str | None) -> str | None:
    """Make and model, naming the maker once: `NIKON CORPORATION` and `NIKON D3` give `NIKON D3`."""
    make, model = (make or "").strip(), (model or "").strip()
    if make and make.split()[0].casefold() in model.casefold():
        return model
    return f"{make} {model}".strip() or None


def legacy_text(data: bytes) -> str:
    """EXIF and IPTC text. Writers use UTF-8 without saying so, and Windows-1252 before that."""
    data = data.partition(b"\0")[0]
    try:
        return data.decode().strip()
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace").strip()
