"""Choose the settings of the papers' methods, on photos that no published figure is scored on.

    python -m scripts.tune [METHOD ...]

A library gives the photos before its first test shoot, in folds; a table gives the latest fifth of its train
part. From the current defaults, each setting in turn tries the other values in its grid, and takes one that
raises P@5 by more than `WORTHWHILE`, until none does. Copy what is printed into the method's `defaults`.
"""

import argparse
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, replace
from functools import cache
from statistics import mean

import polars as pl
from platformdirs import user_cache_path

from benchmarks import datasets
from tagwright.evaluation import Contender, Split, protocols, run
from tagwright.methods import Model, Setting, method_named
from tagwright.partitions import Partition
from tagwright.stats.corpus import Corpus
from tagwright.vision import Encoder, open_encoder

WORTHWHILE = 0.002
TABLE_PHOTOS = 1_000
AFTER_TRAINING = {"neighbours", "votes", "alpha", "nodes", "exemplars", "delta"}

SEEDS = {"labels": (5, 10, 20, 40), "sharpness": (5, 20, 60), "centring": (0, 0.5, 1)}
GROUPS = {"users_a_group": (100, 300, 1000, 4000)}
NEIGHBOURS = {"neighbours": (0.25, 0.5, 1, 2), "rarity": (0, 1, 2)}
WALK = {"alpha": (0.1, 0.25, 0.5, 0.75), "nodes": (10, 20, 30), "exemplars": (4, 8, 16)}
MATCHES = {
    "neighbours": (2, 3, 4, 6, 10, 15, 25),
    "dimensions": (8, 16, 32, 64),
    "centres": (8, 16, 32),
}
GRIDS = {
    "cooccurrence": GROUPS | SEEDS,
    "voting": NEIGHBOURS | GROUPS | SEEDS,
    "random-walk": SEEDS | WALK,
    "prompt": {"votes": (0.15, 0.3, 0.5, 0.7)} | NEIGHBOURS | GROUPS | SEEDS | WALK,
    "knn": MATCHES,
    "wtr": MATCHES | {"clusters": (0.15, 0.3, 0.6, 1)},
    "walk": MATCHES | {"delta": (0.5, 0.8, 1)},
}


class Validation:
    """One set's split. Its corpora are built once, since no setting changes them."""

    def __init__(self, split: Split, encoder: Encoder | None) -> None:
        self._split, self._encoder = split, encoder
        self._corpora = {id(trial.train): Corpus.build(trial.train) for trial in split.trials(False)}
        self._learned = {}
        self.precision = cache(self._precision)

    def _precision(self, method: str, **parameters: float) -> float:
        kind = method_named(method)
        training = [item for item in parameters.items() if item[0] not in AFTER_TRAINING]
        setting = Setting(user_cache_path("tagwright"), self._encoder, parameters=parameters)

        def fit(train: Sequence[Partition]) -> Model:
            corpus, key = self._corpora[id(train)], (id(train), method, *training)
            if key not in self._learned:
                self._learned[key] = kind.learn(corpus, setting)
            return Model(method, kind(corpus, self._learned[key], setting))

        answers = run(self._split, Contender(method, fit, observes=False))
        return answers.select(pl.col("tags").list.set_intersection("truth").list.len().mean()).item() / 5


@cache
def library(name: str) -> Validation:
    encoder = open_encoder()
    early = pl.concat(protocols.new_shoot(datasets.library(name, encoder)).trials(True)[0].train)
    return Validation(replace(protocols.folds(early, 4), hides_text=True), encoder)


@cache
def table(name: str) -> Validation:
    return Validation(protocols.by_time([datasets.table(name)[0]], TABLE_PHOTOS), None)


def validate(method: str, parameters: dict[str, float]) -> float:
    """The mean of the libraries' mean and, where the method applies to them, the tables'."""

    def over(sets: Iterable[Validation], irrelevant: Collection[str]) -> float:
        relevant = {name: value for name, value in parameters.items() if name not in irrelevant}
        return mean(each.precision(method, **relevant) for each in sets)

    libraries = over(map(library, datasets.LIBRARIES), GROUPS)
    if method_named(method).needs_pixels:
        return libraries
    return (libraries + over(map(table, datasets.TABLES), SEEDS)) / 2


def tune(method: str) -> None:
    grid, defaults = GRIDS[method], asdict(method_named(method).defaults)
    chosen, before = {name: defaults[name] for name in grid}, None
    start = validate(method, chosen)
    while chosen != before:
        before = chosen
        for name, values in grid.items():
            tried = {value: validate(method, chosen | {name: value}) for value in values}
            print(f"  {name}: " + ", ".join(f"{v} {found:.3f}" for v, found in tried.items()), flush=True)
            if max(tried.values()) > validate(method, chosen) + WORTHWHILE:
                chosen = chosen | {name: max(tried, key=tried.get)}
    best = validate(method, chosen)
    print(f"{method}: validation P@5 {start:.3f} -> {best:.3f} with {chosen}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("methods", nargs="*", metavar="METHOD", help=f"of {', '.join(GRIDS)}; all by default")
    for method in parser.parse_args().methods or GRIDS:
        if method not in GRIDS:
            parser.error(f"{method} has nothing to tune")
        tune(method)


if __name__ == "__main__":
    main()
