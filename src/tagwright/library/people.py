"""Which keywords name a person. A wrong one does more harm than any other, so none is written unreviewed."""

import re
from collections.abc import Callable

from tagwright.keywords import Keyword, fold, in_people_branch, leaf
from tagwright.photo import Batch


def name_detector(photos: Batch) -> Callable[[Keyword], bool]:
    """Knows the names in these photos' face metadata and People branches, with their words in any order."""
    faces, tags = (photos[column].explode().drop_nulls().unique() for column in ("people", "tags"))
    names = {_words(leaf(name)) for name in (*faces, *filter(in_people_branch, tags))}
    return lambda keyword: in_people_branch(keyword) or _words(leaf(keyword)) in names


def _words(name: str) -> frozenset[str]:
    return frozenset(re.split(r"[\s,]+", fold(name)))
