"""WTR against KNN, as Markdown: accuracy on the public libraries, and search time there and at scale.

    python -m benchmarks.wtr [--vectors 100000] [--sets NAME ...]

Accuracy is over four folds of each library, without the early photos that the methods were tuned on.
Search time runs from a query's features to its matches. The synthetic vectors measure time only.
"""

import argparse
from collections.abc import Callable
from functools import partial
from statistics import mean
from timeit import repeat

import numpy as np
import polars as pl
from platformdirs import user_cache_path

from benchmarks import datasets
from tagwright.evaluation import Contender, Estimate, protocols, run, score
from tagwright.methods import Model, Setting, method_named
from tagwright.photo import Batch, conform, with_vectors

RIVALS = ("knn", "wtr")
MEASURES = ("P@5", "accuracy", "detection_ratio", "false_alarm_rate", "R@5")
QUERIES = 200
TOPICS, DIMENSIONS = 1_000, 256


def setting(**parameters: float) -> Setting:
    return Setting(user_cache_path("tagwright"), parameters=parameters)


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(title: str, *cells: str) -> None:
    print(f"\n### {title}\n")
    row(*cells)
    row(*["---"] * len(cells))


def accuracy(libraries: list[Batch]) -> None:
    header("WTR and KNN: the libraries' mean over four folds", "Method", "k", *MEASURES)
    tuned_on = (len(protocols.new_shoot(photos).trials(True)[0].train[0]) for photos in libraries)
    splits = [protocols.folds(photos[early:], 4) for photos, early in zip(libraries, tuned_on, strict=True)]
    for method in RIVALS:
        tuned = method_named(method).defaults.neighbours
        for k in sorted({2, 3, 4, tuned}):
            contender = Contender.of(method, setting(neighbours=k))
            scores = [score(run(split, contender), split) for split in splits]
            means = [Estimate.mean([each[name] for each in scores]) for name in MEASURES]
            label = f"{k} (tuned)" if k == tuned else k
            row(method, label, f"{means[0]}", *(f"{each.value:.3f}" for each in means[1:]))


def synthetic(count: int) -> Batch:
    """Noisy copies of some topics, each topic with its tag."""
    random = np.random.default_rng(0)
    topics = random.integers(TOPICS, size=count)
    vectors = random.standard_normal((TOPICS, DIMENSIONS), np.float32)[topics]
    vectors += random.standard_normal(vectors.shape, np.float32)
    frame = pl.DataFrame({"id": np.arange(count), "tags": topics}).cast(pl.String)
    return with_vectors(conform(frame.with_columns(pl.concat_list("tags"))), vectors)


def microseconds(work: Callable[[], object], queries: int) -> float:
    return min(repeat(work, number=1, repeat=5)) / queries * 1e6


def search_times(method: str, photos: Batch) -> tuple[float, float]:
    """A query alone, and in a batch. Both methods get KNN's features and k."""
    knn, held = method_named("knn").defaults, min(QUERIES, len(photos) // 4)
    alike = setting(centres=knn.centres, dimensions=knn.dimensions, neighbours=knn.neighbours)
    model = Model.fit([photos[held:]], method, setting=alike)
    _, features = model.method.coder.code(model.histories.encode(photos[:held])[0])
    search = partial(model.method.search, histories=model.histories)
    alone = microseconds(lambda: [search(one[None]) for one in features], held)
    return alone, microseconds(lambda: search(features), held)


def speed(libraries: list[Batch], vectors: int) -> None:
    header("WTR and KNN: microseconds a search", "Searched", "Queries", *RIVALS, "KNN over WTR")
    sets = {"A library (mean)": libraries, f"{vectors:,} synthetic vectors": [synthetic(vectors + QUERIES)]}
    for name, batches in sets.items():
        times = [[search_times(method, photos) for photos in batches] for method in RIVALS]
        for column, manner in enumerate(("one at a time", "in a batch")):
            knn, wtr = (mean(pair[column] for pair in pairs) for pairs in times)
            row(name, manner, f"{knn:.1f}", f"{wtr:.1f}", f"{knn / wtr:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--vectors", type=int, default=100_000)
    parser.add_argument("--sets", nargs="+", choices=datasets.LIBRARIES, default=datasets.LIBRARIES)
    options = parser.parse_args()
    libraries = [datasets.library(name) for name in options.sets]
    accuracy(libraries)
    speed(libraries, options.vectors)


if __name__ == "__main__":
    main()
