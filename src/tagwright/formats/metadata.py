"""What a file says about its photo, and how the word of several files becomes one."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from tagwright.formats.suffixes import MEDIA_SUFFIXES
from tagwright.keywords import SEPARATOR, Keyword, distinct, fold, is_machine_made, leaf, levels

IPTC_KEYWORD_BYTES = 64
_DARKTABLE_TAGS = {"changed", "exported", "format", "local-copy", "printed"}
_DARKTABLE_PARTS = {"darktable", *_DARKTABLE_TAGS, *(suffix[1:] for suffix in MEDIA_SUFFIXES - {".raw"})}
_FIRST_WINS = ("title", "description", "taken", "camera", "sidecar_for")


@dataclass(frozen=True, slots=True)
class Metadata:
    keywords: tuple[Keyword, ...] = ()
    """A person's keywords, each once."""
    stated: tuple[Keyword, ...] = ()
    """Those, the machine-made ones and the ancestors that are listed too: all that a write must keep."""
    title: str | None = None
    description: str | None = None
    taken: datetime | None = None
    lat: float | None = None
    lon: float | None = None
    camera: str | None = None
    people: tuple[str, ...] = ()
    sidecar_for: str | None = None
    """The suffix of the file that a sidecar says it belongs to, such as `.cr2`."""
    saved_by_lightroom: bool = False
    problems: tuple[str, ...] = ()
    """Why parts of the file were passed over."""

    @classmethod
    def of_keywords(cls, stated: Iterable[Keyword], **others: Any) -> "Metadata":
        stated = distinct(filter(None, stated))
        return cls(chosen(stated), stated, **others)


def merge(parts: Iterable[Metadata]) -> Metadata:
    """Unite keywords and people; take every other field from the first part that has it."""
    parts = list(parts)
    if len(parts) == 1:
        return parts[0]
    place = next((part for part in parts if part.lat is not None), Metadata())
    return Metadata.of_keywords(
        unite(part.stated or part.keywords for part in parts),
        lat=place.lat,
        lon=place.lon,
        people=distinct(name for part in parts for name in part.people),
        saved_by_lightroom=any(part.saved_by_lightroom for part in parts),
        problems=tuple(problem for part in parts for problem in part.problems),
        **{name: next(filter(None, (getattr(part, name) for part in parts)), None) for name in _FIRST_WINS},
    )


def chosen(stated: Iterable[Keyword]) -> tuple[Keyword, ...]:
    """Leave out what a program made, and every flat word or ancestor that a longer path explains."""
    stated = distinct(stated)
    made = {keyword for keyword in stated if is_machine_made(keyword)}
    personal = [keyword for keyword in stated if keyword not in made]
    paths = [levels(fold(keyword)) for keyword in personal if SEPARATOR in keyword]
    explained = {levels(fold(keyword))[0] for keyword in made}
    words = explained.union(map(fold, personal))
    if "darktable" in words and ("darktable" in explained or not words.isdisjoint(_DARKTABLE_TAGS)):
        explained |= _DARKTABLE_PARTS  # An export can hold the parts without their paths.
    for path in paths:
        explained.update(path, (SEPARATOR.join(path[:depth]) for depth in range(2, len(path))))
    return tuple(keyword for keyword in personal if fold(keyword) not in explained)


def unite(sources: Iterable[Iterable[Keyword]]) -> tuple[Keyword, ...]:
    """All the sources' keywords, but for those that IPTC cut short where another source has them whole."""
    lists = list(filter(None, map(list, sources)))
    kept = []
    for keywords in lists:
        others = (keyword for other in lists if other is not keywords for keyword in other)
        stumps = {stump for keyword in others for stump in _stumps(leaf(keyword))}
        kept += [keyword for keyword in keywords if keyword not in stumps]
    return distinct(kept)


def _stumps(word: str) -> set[str]:
    """What is left of a long word in IPTC, as UTF-8 and as a one-byte encoding."""
    cut = word.encode()[:IPTC_KEYWORD_BYTES].decode(errors="ignore")
    return {cut.rstrip(), word[:IPTC_KEYWORD_BYTES].rstrip()} - {word}
