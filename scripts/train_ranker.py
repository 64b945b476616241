"""Rebuild the default method's ranker from the public sets beside the checkout. It needs 8 GB of memory.

python -m scripts.train_ranker                  the ranker that ships
python -m scripts.train_ranker --leave-out DIR  DIR/<set>.npz, each fitted without that set
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from benchmarks import datasets
from scripts.ranker import situations
from scripts.ranker.examples import Examples
from scripts.ranker.fitting import Recipe, fit
from scripts.ranker.lessons import Lesson
from tagwright.methods import Setting
from tagwright.methods.default.ranker import SHIPPED
from tagwright.vision import open_encoder

SETS = (*datasets.LIBRARIES, *datasets.TABLES)


def lessons_of(name: str) -> list[Lesson]:
    cache, random = user_cache_path("tagwright"), np.random.default_rng(0)
    if name in datasets.LIBRARIES:
        encoder = open_encoder(cache=cache)
        photos = datasets.library(name, encoder)
        replay = partial(situations.of_library, photos, setting := Setting(cache, encoder), random, rounds=8)
        shared = situations.of_shared_library(photos, setting, np.random.default_rng(1))
        return [*replay(), *replay(retagged=True), *shared]
    train, _ = datasets.table(name)
    lessons = [*situations.of_community(train, Setting(cache), random)]
    for library in situations.heavy_users(train):
        lessons += situations.of_library(library, Setting(cache), random, rounds=1)
    return lessons


def all_examples() -> Examples:
    return Examples.of({name: lessons_of(name) for name in SETS})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--leave-out", type=Path, metavar="DIR")
    folder = parser.parse_args().leave_out
    examples = all_examples()
    if folder is None:
        fit(examples, Recipe()).save(SHIPPED)
        return
    folder.mkdir(parents=True, exist_ok=True)
    for name in SETS:
        fit(examples, Recipe(without_set=name)).save(folder / f"{name}.npz")
        print(f"Fitted without {name}.", flush=True)


if __name__ == "__main__":
    main()
