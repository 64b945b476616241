"""Puts a split's questions to a contender, which never sees what it must not."""

from collections.abc import Callable
from functools import partial
from time import perf_counter

import polars as pl

from tagwright.evaluation.contender import Contender
from tagwright.evaluation.split import SCORED, Split, Trial
from tagwright.keywords import fold
from tagwright.methods import Model
from tagwright.partitions import LOCAL, Runner
from tagwright.photo import SCHEMA, Batch, Suggestion, conform
from tagwright.progress import SILENT, Progress

TOP = 5
SHOWN = 9
"""How many suggestions the assisted tagger chooses from."""

_ANSWERS = ("tags", "applied", "rejected", "people")
_TEXT = ("title", "description")
_FACTS = ("id", "user", "image", "title", "unit", "history", "truth")
_RECORDED = pl.Schema(
    {
        "row": pl.Int64(),
        "tags": pl.List(pl.String),
        "scores": pl.List(pl.Float64),
        "seconds": pl.Float64(),
        "typed": pl.Int64(),
    }
)


def run(
    split: Split,
    contender: Contender,
    private: bool = True,
    runner: Runner = LOCAL,
    progress: Progress = SILENT,
) -> pl.DataFrame:
    """One row a test photo: its facts and truth, the top five `tags` (folded) and their `scores`,
    the `seconds` that they took, and under `assisted` the number of tags `typed`.

    Here trials run in turn, so that their times can be compared; a cluster takes several at once.
    """
    trials = split.trials(contender.observes)
    hidden = _ANSWERS + _TEXT if split.hides_text else _ANSWERS
    play = partial(_play, contender, hidden, split.assisted, private)
    with progress.task(f"Evaluating {contender.name}", sum(map(len, trials))) as advance:
        if runner.executor is None or len(trials) == 1:
            return pl.concat(play(trial, advance) for trial in trials)
        parts = []
        for part in runner.map(play, trials):
            parts.append(part)
            advance(len(part))
        return pl.concat(parts)


def _play(
    contender: Contender,
    hidden: tuple[str, ...],
    is_assisted: bool,
    private: bool,
    trial: Trial,
    advance: Callable[[int], None] = lambda photos: None,
) -> pl.DataFrame:
    model = contender.fit(trial.train)
    known = trial.photos.select(SCHEMA.names()).rechunk()
    unknown = conform(known.drop(hidden))
    records = []
    for step in trial.steps:
        if len(step.learn):
            model.observe(known[step.learn])
        asked = unknown[step.ask]
        if contender.warms_up:
            model.suggest(asked, TOP, private=private)
        start = perf_counter()
        lines = model.suggest(asked, SHOWN if is_assisted else TOP, private=private)
        seconds = (perf_counter() - start) / len(asked)
        for row, line in zip(step.ask.tolist(), lines, strict=True):
            typed = _typed(model, asked, line, trial.photos[row], private) if is_assisted else None
            top = line[:TOP]
            records.append((row, [fold(one.tag) for one in top], [one.score for one in top], seconds, typed))
        advance(len(asked))
    recorded = pl.DataFrame(records, _RECORDED, orient="row")
    answers = trial.photos.select(_FACTS)[recorded["row"]].hstack(recorded.drop("row"))
    return answers.filter(SCORED)


def _typed(model: Model, asked: Batch, shown: list[Suggestion], photo: pl.DataFrame, private: bool) -> int:
    """Accept the highest true suggestion, or type the alphabetically first missing tag, until done."""
    spelled = {fold(tag): tag for tag in photo["tags"][0]}
    missing, given, typed = set(photo["truth"][0]), [], 0
    while True:
        tag = next((fold(one.tag) for one in shown if fold(one.tag) in missing), None)
        if tag is None:
            tag, typed = min(missing), typed + 1
        missing.remove(tag)
        given.append(spelled[tag])
        if not missing:
            return typed
        [shown] = model.suggest(asked.with_columns(tags=pl.Series([given])), SHOWN, private=private)
