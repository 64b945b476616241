"""One short, true reason for each suggestion. None names another user or counts their photos."""

from functools import cached_property

import numpy as np

from tagwright.methods.default.evidence import Evidence
from tagwright.methods.default.kinds import Kind
from tagwright.methods.default.mentions import FIELDS
from tagwright.photo import Array

_FACTS = {"gps": "from where it was taken", "text": "from a place named in its text", "date": "from its date"}
_FIELDS = {
    "title": "in its title",
    "folder": "in its folder, album or labels",
    "description": "in its description",
}
_SIGNALS = (
    ("own.given", 0.9, "you use it with this photo's other keywords"),
    ("own.title", 0.75, "on your photos with a similar title or folder"),
    ("own.text", 0.6, "on your photos with a similar description"),
    ("own.area", 0.75, "on your photos from the nearest places"),
    ("crowd.title.best", 0.9, "goes with words in its title or folder"),
    ("crowd.description.best", 0.6, "goes with words in its description"),
    ("crowd.spot.best", 0.9, "used on photos from this spot"),
    ("crowd.area.best", 0.8, "used on photos from this area"),
    ("crowd.tag.best", 0.7, "goes with this photo's other keywords"),
    ("crowd.look.votes", 0.7, "used on similar pictures"),
    ("crowd.words.votes", 0.5, "used on photos with similar words or places"),
    ("crowd.taste.best", 0.4, "goes with keywords that you often use"),
    ("crowd.share", 0.2, "others use it"),
)
_USES, _SIMILAR, _NEAR, _MATCH = range(4)
"""The reasons that come before `_SIGNALS`."""


class Reasons:
    def __init__(self, evidence: Evidence, pairs: Array) -> None:
        """`pairs` are the positions in the evidence's table that will be asked about."""
        self._evidence, self._pairs = evidence, pairs

    def __call__(self, index: int) -> str:
        evidence, pair = self._evidence, self._pairs[index]
        if (at := evidence.fact_of_pair[pair]) >= 0 and evidence.facts[at].source != "text":
            fact = evidence.facts[at]
            return "from its camera" if fact.kind == Kind.CAMERA else _FACTS[fact.source]
        if (mention := evidence.mention_of_pair[pair]) >= 0:
            return _FIELDS[FIELDS[evidence.text.fields[mention]]]
        if at >= 0:
            return _FACTS["text"]
        similar, of_similar, near, of_near, uses, strongest = self._figures[:, index].tolist()
        if strongest == _USES:
            return f"you have used it on {_photos(uses)}"
        if strongest == _SIMILAR:
            return _share(similar, of_similar, "most similar photos", "picture")
        if strongest == _NEAR:
            return _share(near, of_near, "photos nearest in time", "photo")
        return (
            "the picture matches the word"
            if strongest == _MATCH
            else _SIGNALS[int(strongest) - _MATCH - 1][2]
        )

    @cached_property
    def _figures(self) -> Array:
        evidence, table = self._evidence, self._evidence.table.take(self._pairs)
        similar, of_similar = evidence.own.tally(table, "similar")
        near, of_near = evidence.own.tally(table, "nearest")
        uses = evidence.askers.uses(table.rows, table.columns)
        dated = np.isfinite(evidence.asked.days[table.rows])
        strengths = [
            0.25 * (uses > 0),
            1.1 * np.sqrt(similar / np.maximum(of_similar, 3)),
            np.sqrt(near / np.maximum(of_near, 3)) * dated,
            table["picture.known"] * np.maximum(0.85 - 0.12 * table["picture.everyday_rank"], 0.01),
            *(weight * table[name] for name, weight, _ in _SIGNALS),
        ]
        return np.array([similar, of_similar, near, of_near, uses, np.argmax(strengths, axis=0)])


def _share(having: int, among: int, photos: str, one: str) -> str:
    return f"on {having} of your {among} {photos}" if among > 1 else f"on your only other {one}"


def _photos(count: int) -> str:
    return "one photo" if count == 1 else f"{count:,} photos"
