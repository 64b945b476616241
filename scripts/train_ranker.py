"""Rebuild the default method's ranker from the public sets beside the checkout.

python -m scripts.train_ranker                  the ranker that ships
python -m scripts.train_ranker --leave-out DIR  DIR/<set>.npz, each fitted without that set
"""

import argparse
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from benchmarks import datasets
from scripts.ranker import situations
from scripts.ranker.fitting import Recipe, fit
from scripts.ranker.lessons import Lesson
from tagwright.methods import Setting
from tagwright.methods.default.ranker import SHIPPED, Ranker
from tagwright.vision import open_encoder

SETS = (*datasets.LIBRARIES, *datasets.TABLES)

_TABLE_WEIGHT, _LIBRARY_BLUR = 1.5, 0.2

# How much a photo weighs in each situation, as a share of its set.
_OF_A_LIBRARY = {"new shoot": 0.5, "rest of shoot": 0.05, "next photo": 0.22, "some tags": 0.23}
_OF_A_TABLE = {"table": 0.5, "small table": 0.2, "table, some tags": 0.07} | {
    situation: 0.23 * share for situation, share in _OF_A_LIBRARY.items()
}


def lessons_of(name: str) -> list[Lesson]:
    cache, random = user_cache_path("tagwright"), np.random.default_rng(0)
    if name in datasets.LIBRARIES:
        encoder = open_encoder(cache=cache)
        return [*situations.of_library(datasets.library(name, encoder), Setting(cache, encoder), random)]
    train, _ = datasets.table(name)
    lessons = [*situations.of_community(train, Setting(cache), random)]
    for library in situations.heavy_users(train):
        lessons += situations.of_library(library, Setting(cache), random, rounds=1)
    return lessons


def ranker_from(lessons: Mapping[str, list[Lesson]], names: Iterable[str], recipe: Recipe) -> Ranker:
    chosen, weights, blurs = [], [], []
    for name in names:
        is_library, photos = name in datasets.LIBRARIES, Counter[str]()
        shares, weight = (_OF_A_LIBRARY, 1) if is_library else (_OF_A_TABLE, _TABLE_WEIGHT)
        for lesson in lessons[name]:
            photos[lesson.situation] += lesson.table.photo_count
        chosen += lessons[name]
        blurs += [_LIBRARY_BLUR * is_library] * len(lessons[name])
        weights += [weight * shares[lesson.situation] / photos[lesson.situation] for lesson in lessons[name]]
    return fit(chosen, weights, blurs, recipe)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--leave-out", type=Path, metavar="DIR")
    folder = parser.parse_args().leave_out
    lessons = {name: lessons_of(name) for name in SETS}
    if folder is None:
        ranker_from(lessons, SETS, Recipe()).save(SHIPPED)
        return
    folder.mkdir(parents=True, exist_ok=True)
    for name in SETS:
        ranker_from(lessons, (other for other in SETS if other != name), Recipe()).save(
            folder / f"{name}.npz"
        )
        print(f"Fitted without {name}.", flush=True)


if __name__ == "__main__":
    main()
