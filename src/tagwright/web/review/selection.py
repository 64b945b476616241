"""What the page says about photos: their keywords, and what to add to all of them."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from tagwright.keywords import Keyword, fold, implied, is_machine_made
from tagwright.library import Library
from tagwright.photo import Batch, Suggestion
from tagwright.web.review.learner import Learner
from tagwright.web.review.sheet import Sheet

OFFERED = 18
"""Twice the page's slots, so that one on show has a score even when it slips in rank."""
_SAMPLED = 24


def captions(photos: Batch, library: Library) -> list[dict[str, object]]:
    pending = {addition.id for addition in library.pending(photos["id"].to_list())}
    return [
        {"photo": number, "id": photo, "keywords": _visible(tags + applied), "pending": photo in pending}
        for number, photo, tags, applied in photos.select("number", "id", "tags", "applied").rows()
    ]


def describe(photos: Batch, library: Library) -> dict[str, object]:
    """Each keyword with the number of photos that have it, and how: see the page's `MEANINGS`."""
    pending = {
        fold(word) for addition in library.pending(photos["id"].to_list()) for word in addition.keywords
    }
    keywords: dict[str, dict[str, object]] = {}
    counts = Counter[str]()
    for column, kind in (("applied", "applied"), ("tags", "written"), ("rejected", "rejected")):
        uses = Counter(photos[column].explode().drop_nulls())
        for keyword in _visible(list(uses)):
            folded = fold(keyword)
            entry = keywords.setdefault(folded, {"keyword": keyword, "kind": kind})
            if kind != "rejected" or entry["kind"] == kind:
                counts[folded] += uses[keyword]
            if folded in pending:
                entry["kind"] = "pending"
    first = photos.select("id", "taken", "camera", "title").head(1).to_dicts()
    return {"first": first, "keywords": [{**entry, "photos": counts[key]} for key, entry in keywords.items()]}


def suggest(numbers: list[int], sheet: Sheet, learner: Learner) -> dict[str, object]:
    """For several photos, a keyword's score is its mean over those, in a spread of them, that lack it."""
    sample = sheet.rows(numbers[:: len(numbers) // _SAMPLED + 1])
    votes: dict[str, list[tuple[Suggestion, int]]] = defaultdict(list)
    for number, line in zip(sample["number"], learner.suggest(sample, numbers, OFFERED), strict=True):
        for suggestion in line:
            votes[fold(suggestion.tag)].append((suggestion, number))
    had = Counter(
        said for tags, applied in sample.select("tags", "applied").rows() for said in implied(tags + applied)
    )
    offers = []
    for folded, found in votes.items():
        best, number = max(found, key=lambda vote: vote[0].score)
        score = sum(suggestion.score for suggestion, _ in found) / (len(sample) - had[folded])
        offers.append(Offer(best.tag, score, best.why, best.new, number))
    offers.sort(key=lambda offer: -offer.score)
    return {
        "suggestions": list(map(vars, offers[:OFFERED])),
        "seen": learner.sees and bool(learner.vectors_for(sample).any()),
    }


@dataclass(frozen=True)
class Offer:
    keyword: Keyword
    score: float
    why: str
    new: bool
    photo: int
    """The selected photo that it fits best, which `why` speaks of."""


def _visible(keywords: list[Keyword]) -> list[Keyword]:
    return [keyword for keyword in keywords if not is_machine_made(keyword)]
