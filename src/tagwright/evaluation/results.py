"""An evaluation's figures, as tables and as JSON."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import polars as pl

from tagwright.evaluation.intervals import Estimate
from tagwright.evaluation.matching import Synonyms
from tagwright.evaluation.metrics import CONFIDENT, score
from tagwright.evaluation.split import Split

Scores: TypeAlias = Mapping[str, Estimate]

_AT_K = [f"{measure}@{k}" for measure in ("P", "R", "Acc") for k in (1, 3, 5)]
_WITH_INTERVAL = ("P@5", "never_typed", "confident_right")
_DIGITS = {"accuracy": 4, "false_alarm_rate": 4, "search_ms": 2, "confident_per_photo": 2}
_HEADERS = {
    "never_typed": "Never typed",
    "accuracy": "Accuracy",
    "detection_ratio": "Detection ratio",
    "false_alarm_rate": "False alarm rate",
    "search_ms": "Search ms",
    "confident_right": f"Right at {CONFIDENT}+",
    "confident_per_photo": f"{CONFIDENT}+ a photo",
}
_TITLES = {"known_users": "Known users", "new_users": "New users", "synonyms": "Counting synonyms"}


@dataclass(frozen=True)
class Table:
    title: str
    headers: list[str]
    rows: list[list[str]]


@dataclass(frozen=True)
class Evaluation:
    source: str
    split: Split
    answers: Mapping[str, pl.DataFrame]
    """By method, as `run` gives them; all have the same photos in the same order."""
    private: bool = True
    synonyms: Synonyms | None = None

    @property
    def photos(self) -> pl.DataFrame:
        return next(iter(self.answers.values()))

    @cached_property
    def scores(self) -> dict[str, Scores]:
        """By method, then by measure: `scores["default"]["P@5"].value`."""
        return {method: score(answers, self.split) for method, answers in self.answers.items()}

    @cached_property
    def breakdowns(self) -> dict[str, tuple[int, dict[str, Scores]]]:
        """The number of photos and the scores: for known and new users if there are both; with synonyms."""
        known = self.photos["history"] > 0
        views: list[tuple[str, pl.Series, Synonyms | None]] = []
        if known.any() and not known.all():
            views += [("known_users", known, None), ("new_users", ~known, None)]
        if self.synonyms:
            views.append(("synonyms", known | ~known, self.synonyms))
        return {
            name: (
                int(rows.sum()),
                {m: score(a.filter(rows), self.split, synonyms) for m, a in self.answers.items()},
            )
            for name, rows, synonyms in views
        }

    @property
    def summary(self) -> str:
        units = self.photos["unit"].n_unique()
        among = f" (a sample of {self.split.eligible:,})" * (len(self.photos) < self.split.eligible)
        return (
            f"{self.split.protocol}: {len(self.photos):,} test photos{among} from {units:,} "
            f"{self.split.unit}{'s' * (units > 1)}. Brackets hold 95% intervals."
            f"{'' if self.private else ' The privacy rule is off.'}"
        )

    def tables(self) -> Iterator[Table]:
        yield _table("Precision, recall and accuracy at K", self.scores, ["never_typed", *_AT_K])
        for name, (photos, scores) in self.breakdowns.items():
            yield _table(f"{_TITLES[name]} ({photos:,} photos)", scores, _AT_K)
        yield _table("The top five as detections, and confident suggestions", self.scores, list(_HEADERS)[1:])

    def to_json(self) -> dict[str, Any]:
        methods = {method: _json(len(self.photos), scores) for method, scores in self.scores.items()}
        for name, (photos, by_method) in self.breakdowns.items():
            for method, scores in by_method.items():
                methods[method][name] = _json(photos, scores)
        return {
            "source": self.source,
            "protocol": self.split.protocol,
            "test_photos": len(self.photos),
            "eligible_photos": self.split.eligible,
            "resampled": self.split.unit,
            "privacy": self.private,
            "methods": methods,
        }


def _table(title: str, scores: Mapping[str, Scores], measures: list[str]) -> Table:
    def cell(measure: str, estimate: Estimate | None) -> str:
        if estimate is None:
            return "-"
        return f"{estimate if measure in _WITH_INTERVAL else estimate.value:.{_DIGITS.get(measure, 3)}f}"

    measures = [measure for measure in measures if any(measure in own for own in scores.values())]
    rows = [[method, *(cell(name, own.get(name)) for name in measures)] for method, own in scores.items()]
    return Table(title, ["Method", *(_HEADERS.get(name, name) for name in measures)], rows)


def _json(photos: int, scores: Scores) -> dict[str, Any]:
    values = {name: round(estimate.value, 6) for name, estimate in scores.items()}
    intervals = {name: [round(end, 6) for end in ends] for name, e in scores.items() if (ends := e.interval)}
    return {"photos": photos, **values, "intervals": intervals}
