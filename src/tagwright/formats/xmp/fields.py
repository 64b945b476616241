"""The keyword fields of XMP: how each spells a keyword, and what they say together."""

import html
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from tagwright.formats.limits import MAX_DEPTH, check_count
from tagwright.formats.values import tidy, tidy_all
from tagwright.formats.xmp.packet import Packet
from tagwright.keywords import SEPARATOR, Keyword, distinct, fold, from_levels, implied, leaf, levels

SUBJECT, HIERARCHY, TAGS_LIST = "dc:subject", "lr:hierarchicalSubject", "digiKam:TagsList"

_SWAP_SEPARATORS = str.maketrans("/|", "|/")
_CATEGORY = re.compile(r"<Category\b([^<>]*)>([^<]*)|</Category>")


class Field(NamedTuple):
    container: str
    spell: Callable[[Keyword], str]


WRITTEN = {
    SUBJECT: Field("rdf:Bag", leaf),
    HIERARCHY: Field("rdf:Bag", str),
    TAGS_LIST: Field("rdf:Seq", lambda keyword: keyword.translate(_SWAP_SEPARATORS)),
}
"""Most applications stop at the first field they find, so every keyword goes into all of these."""


def stated_keywords(packet: Packet) -> tuple[Keyword, ...]:
    """Every path, and every flat word that is no level of a path."""
    flat = tidy_all(packet.values(SUBJECT))
    words = set(map(fold, flat))
    paths = tidy_all(packet.values(HIERARCHY))
    known = set(map(_any_separator, paths))
    listed = packet.values(TAGS_LIST)
    paths += tidy_all(_slashed(text, words) for text in listed if _any_separator(text) not in known)
    if not paths:
        # Few programs keep these fields up to date, so they count only where dc:subject agrees.
        paths = [
            path for path in tidy_all(_rarer_paths(packet, words)) if not words or fold(leaf(path)) in words
        ]
    paths += [keyword for keyword in flat if SEPARATOR in keyword]
    explained = implied(paths)
    return distinct(paths + [word for word in flat if fold(word) not in explained])


def _any_separator(text: str) -> str:
    """digiKam writes `Music|AC/DC` as `Music/AC/DC`, Immich as `Music/AC|DC`: here all three are equal."""
    return fold(from_levels(re.split("[/|]", text)))


def _slashed(text: str, words: set[str]) -> Keyword:
    """Split at slashes, but not inside a last level that `dc:subject` has whole."""
    path = levels(tidy(text.translate(_SWAP_SEPARATORS)))
    if fold(path[-1]) not in words:
        for depth in range(len(path) - 1):
            if fold(last := "/".join(path[depth:])) in words:
                return from_levels([*path[:depth], last])
    return from_levels(path)


def _rarer_paths(packet: Packet, words: set[str]) -> Iterator[Keyword]:
    yield from (_slashed(text, words) for text in packet.values("MicrosoftPhoto:LastKeywordXMP"))
    yield from packet.values("mediapro:CatalogSets")
    path = [""]
    for tag in _CATEGORY.finditer(packet.value("acdsee:categories") or ""):
        if tag[1] is not None:
            check_count(len(path), "levels of categories", MAX_DEPTH)
            path.append(tidy(path[-1] + SEPARATOR + html.unescape(tag[2])))
            if "1" in tag[1]:  # Assigned="1"
                yield path[-1]
        elif len(path) > 1:
            path.pop()
