"""Keywords: paths of levels, written `Places|France|Paris`."""

import re
import unicodedata
from collections.abc import Iterable
from typing import TypeAlias

Keyword: TypeAlias = str

SEPARATOR = "|"

# darktable's, STAG's and digiKam's own branches, and Flickr's machine tags.
_MACHINE_MADE = re.compile(r"(darktable|st|auto)\||[a-z_]\w*:\w+=", re.IGNORECASE)
_PEOPLE_BRANCHES = frozenset(
    {"people", "person", "persons", "faces", "who", "personen", "personnes", "personas", "persone", "pessoas"}
)


def levels(keyword: Keyword) -> list[str]:
    return keyword.split(SEPARATOR)


def from_levels(names: Iterable[str]) -> Keyword:
    """Join levels, trimming each and dropping empty ones."""
    return SEPARATOR.join(filter(None, map(str.strip, names)))


def leaf(keyword: Keyword) -> str:
    return keyword.rpartition(SEPARATOR)[2]


def parent(keyword: Keyword) -> Keyword:
    """The branch that holds the keyword; empty for a flat one."""
    return keyword.rpartition(SEPARATOR)[0]


def fold(keyword: Keyword) -> str:
    """The form in which spellings of one keyword are equal."""
    if keyword.isascii():
        return keyword.lower()
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", keyword).casefold())


def distinct(keywords: Iterable[Keyword]) -> tuple[Keyword, ...]:
    """The first spelling of each keyword, in order."""
    first: dict[str, Keyword] = {}
    for keyword in keywords:
        first.setdefault(fold(keyword), keyword)
    return tuple(first.values())


def implied(keywords: Iterable[Keyword]) -> set[str]:
    """All that these keywords already say, folded: themselves, their ancestors, and each level alone."""
    said: set[str] = set()
    for keyword in keywords:
        path = levels(fold(keyword))
        said.update(path, (SEPARATOR.join(path[:depth]) for depth in range(2, len(path) + 1)))
    return said


def is_machine_made(keyword: Keyword) -> bool:
    """Whether another program keeps this keyword for its own use. It stays in files and is never learned."""
    return _MACHINE_MADE.match(keyword) is not None


def in_people_branch(keyword: Keyword) -> bool:
    return not _PEOPLE_BRANCHES.isdisjoint(levels(fold(keyword))[:-1])
