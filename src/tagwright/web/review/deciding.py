"""The page's changes as the library's decisions, and back."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Annotated

from pydantic import AfterValidator, BaseModel

from tagwright.keywords import Keyword, fold, from_levels, implied, is_machine_made, levels
from tagwright.library import Decision
from tagwright.library.decisions import Verdict
from tagwright.web.review.learner import Learner
from tagwright.web.review.sheet import Sheet

LONGEST_KEYWORD = 1000
_UNWRITABLE = re.compile("[\x00-\x1f\x7f-\x9f\ufffe\uffff]")


def _checked(typed: str) -> Keyword:
    keyword = from_levels(levels(typed))
    if not 0 < len(keyword) <= LONGEST_KEYWORD:
        raise ValueError(f"a keyword has from 1 to {LONGEST_KEYWORD:,} characters")
    if _UNWRITABLE.search(keyword):
        raise ValueError("a keyword cannot hold control characters")
    if is_machine_made(keyword):
        raise ValueError(f"“{keyword}” is of a kind that other programs keep for their own use")
    return keyword


TypedKeyword = Annotated[Keyword, AfterValidator(_checked)]


class Change(BaseModel):
    photos: list[int]
    keyword: TypedKeyword
    verdict: Verdict


def decide(changes: Sequence[Change], exact: bool, sheet: Sheet, learner: Learner) -> list[Change]:
    """Store them and learn from them. Returns what takes them back, when sent as `exact`."""
    decisions = [decision for change in changes for decision in _decisions(change, exact, sheet)]
    reverse: dict[tuple[Keyword, Verdict], list[int]] = defaultdict(list)
    for photo, keyword, verdict in sheet.library.decide(decisions):
        reverse[keyword, verdict].append(sheet.numbers[photo])
    learner.observe(sorted({number for numbers in reverse.values() for number in numbers}))
    return [Change(photos=photos, keyword=key[0], verdict=key[1]) for key, photos in reverse.items()]


def _decisions(change: Change, exact: bool, sheet: Sheet) -> Iterator[Decision]:
    """A verdict on a selection passes over the photos that have the keyword: rejecting never removes one."""
    folded = fold(change.keyword)
    for photo, tags, rejected in (
        sheet.rows(dict.fromkeys(change.photos)).select("id", "tags", "rejected").rows()
    ):
        has, refused = folded in implied(tags), folded in map(fold, rejected)
        moot = {"accepted": has, "rejected": has or refused, None: not has and not refused}[change.verdict]
        if exact or not moot:
            yield photo, change.keyword, change.verdict
