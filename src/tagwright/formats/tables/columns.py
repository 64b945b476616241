"""The names that people give a photo table's columns."""

import re
from collections.abc import Iterable

from tagwright.photo import SCHEMA

LINE = "line"
"""The column in which a reader keeps each row's place in the file."""

_OTHER_NAMES = {
    "id": ["photoid", "filename", "sourcefile"],
    "user": ["userid", "owner"],
    "tags": ["keywords", "usertags"],
    "taken": ["datetaken", "datetimeoriginal"],
    "description": ["caption"],
    "lat": ["latitude", "gpslatitude"],
    "lon": ["longitude", "lng", "gpslongitude"],
}


def plain(name: str) -> str:
    """A header without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", name).casefold()


def recognise(names: Iterable[str]) -> dict[str, str]:
    """For each photo column that is among these names, the name that it has there."""
    given = {plain(name): name for name in reversed(list(names))}
    found = {
        column: [given[name] for name in (plain(column), *_OTHER_NAMES.get(column, ())) if name in given]
        for column in SCHEMA
    }
    return {column: names[0] for column, names in found.items() if names}
