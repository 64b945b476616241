"""What the owner accepted and rejected, and what tagwright wrote, laid over what the files say."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from tagwright.keywords import Keyword, fold, implied
from tagwright.library.database import Database
from tagwright.library.ledger import sighting_id
from tagwright.library.whereabouts import Sighting, Whereabouts

Verdict: TypeAlias = Literal["accepted", "rejected"] | None
Decision: TypeAlias = tuple[str, Keyword, Verdict]
"""A photo's id, a keyword, and the verdict; none takes an earlier one back."""


class _Decided(NamedTuple):
    number: int
    keyword: Keyword
    verdict: Verdict


@dataclass(slots=True)
class Marks:
    """One photo's history, by folded keyword."""

    decided: dict[str, _Decided] = field(default_factory=dict)
    written: dict[str, int] = field(default_factory=dict)
    """With the number of the last decision made before the write; -1 if the write may not have happened."""
    unreviewed: dict[str, Keyword] = field(default_factory=dict)

    def verdict(self, keyword: Keyword) -> Verdict:
        decided = self.decided.get(fold(keyword))
        return decided.verdict if decided else None

    def pending(self, in_files: Sequence[Keyword]) -> list[Keyword]:
        """Accepted and still to write. One that was written, then removed elsewhere, stays removed."""
        there = implied(in_files) if self.decided else ()
        return [
            keyword
            for folded, (number, keyword, verdict) in self.decided.items()
            if verdict == "accepted" and folded not in there and self.written.get(folded, 0) < number
        ]

    def sort(
        self, in_files: Sequence[Keyword], has_sidecar: bool
    ) -> tuple[list[Keyword], list[Keyword], list[Keyword]]:
        """The photo's `tags`, `applied` and `rejected`."""
        applied = [
            tag for tag in in_files if fold(tag) in self.unreviewed and self.verdict(tag) != "accepted"
        ]
        tags = [tag for tag in in_files if tag not in applied] + self.pending(in_files)
        rejected = [keyword for _, keyword, verdict in self.decided.values() if verdict == "rejected"]
        if len(applied) < len(self.unreviewed) and (in_files or has_sidecar):
            rejected += self._taken_out(in_files)
        return tags, applied, rejected

    def _taken_out(self, in_files: Sequence[Keyword]) -> list[Keyword]:
        """Applied without review, then removed in another application. They are not to come back."""
        there = implied(in_files)
        return [
            keyword
            for folded, keyword in self.unreviewed.items()
            if folded not in there and self.written[folded] >= 0 and self.verdict(keyword) is None
        ]


class Decisions:
    """The marks of the photos that one scan found."""

    def __init__(self, ledger: Database, whereabouts: Whereabouts) -> None:
        self._ledger = ledger
        self._whereabouts = whereabouts
        self.marks: dict[str, Marks] = defaultdict(Marks)
        with ledger.transaction() as db:
            sightings = db.execute("SELECT * FROM sightings").fetchall()
            decisions = db.execute("SELECT * FROM decisions ORDER BY id").fetchall()
            entries = db.execute(
                """SELECT sighting, keywords, unreviewed, iif(state = 'writing', -1, last_decision)
                   FROM entries JOIN writes ON write = writes.id
                   WHERE state != 'undone' ORDER BY entries.id"""
            ).fetchall()
        photos = {number: whereabouts.find(Sighting(*seen)) for number, *seen in sightings}
        for number, sighting, keyword, verdict in decisions:
            if photo := photos[sighting]:
                self.marks[photo].decided[fold(keyword)] = _Decided(number, keyword, verdict)
        for sighting, keywords, unreviewed, last_decision in entries:
            if photo := photos[sighting]:
                marks = self.marks[photo]
                written = dict.fromkeys(map(fold, json.loads(keywords)), last_decision)
                marks.written.update(written)
                for folded in written:
                    marks.unreviewed.pop(folded, None)
                marks.unreviewed.update((fold(keyword), keyword) for keyword in json.loads(unreviewed))

    def record(self, decisions: Iterable[Decision]) -> list[Decision]:
        """Store all or none of them. Returns the decisions that would take these back."""
        made = []
        with self._ledger.transaction(write=True) as db:
            for photo, keyword, verdict in decisions:
                row = [sighting_id(db, self._whereabouts.sighting(photo)), keyword, verdict]
                number = db.execute("INSERT INTO decisions VALUES (NULL, ?, ?, ?)", row).lastrowid
                made.append((photo, _Decided(number or 0, keyword, verdict)))
        previous = []
        for photo, decided in made:
            marks = self.marks[photo]
            previous.append((photo, decided.keyword, marks.verdict(decided.keyword)))
            marks.decided[fold(decided.keyword)] = decided
        return previous[::-1]
