"""Every method, table command and HTTP call at a usual size and at ten times that, on synthetic tables.

    python -m benchmarks.growth WORK

`visual` and `zero-shot` need pictures, so benchmarks.library times them, with the commands for folders.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import httpx
import polars as pl

from benchmarks.commands import TAGWRIGHT, Cost, measure, serving
from benchmarks.scale import add_work_options, answer, tables, train
from benchmarks.synthetic import Shape
from tagwright.methods import METHODS

SHAPES = [Shape(20_000 * times, dimensions=64, test_photos=1_000 * times) for times in (1, 10)]


def run(*command: object, folder: Path) -> Cost:
    return measure(TAGWRIGHT, command[0], folder / "train", *command[1:], output=folder / "output")


def commands() -> Iterator[tuple[str, Callable[[Path], Cost]]]:
    for method in (name for name in METHODS if name not in ("visual", "zero-shot")):
        yield f"`train --method {method}`", partial(train, method=method, again=True)
        yield "`suggest` with that model", partial(answer, method=method)
    yield "`evaluate`", lambda folder: run("evaluate", folder=folder)
    yield "`export --format csv`", lambda folder: run("export", "--format", "csv", folder=folder)


def calls(folder: Path) -> Iterator[tuple[str, list[float]]]:
    """Seconds for each, at a tenth of its limit and at the limit."""
    photos = pl.read_parquet(folder / "train").head(10_000).with_columns(pl.col("taken").cast(pl.String))
    rows = photos.to_dicts()
    asked, own = photos.drop("tags").to_dicts(), [row | {"user": "one"} for row in rows]
    bodies = {
        "`POST /v1/suggest`, 100 and 1,000 photos": ("suggest", lambda n: {"photos": asked[: 100 * n]}),
        "The same, one photo with 1,000 and 10,000 as history": (
            "suggest",
            lambda n: {"photos": [asked[0] | {"user": "one"}], "history": own[: 1_000 * n]},
        ),
        "`POST /v1/feedback`, 100 and 1,000 photos": ("feedback", lambda n: {"photos": rows[: 100 * n]}),
    }
    (store := folder / "feedback.sqlite").unlink(missing_ok=True)
    with (
        serving(folder / "default", "--feedback", store, TAGWRIGHT_API_KEY="") as (address, _),
        httpx.Client(base_url=f"{address}/v1", timeout=120, trust_env=False) as client,
    ):

        def seconds(path: str, body: dict) -> float:
            start = time.perf_counter()
            client.post(path, json=body).raise_for_status()
            return time.perf_counter() - start

        for label, (path, body) in bodies.items():
            yield label, [sorted(seconds(path, body(times)) for _ in range(3))[1] for times in (1, 10)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add_work_options(parser)
    options = parser.parse_args()
    folders = [tables(options.work, shape, options.shrink) for shape in SHAPES]
    print("| Work | Seconds | At ten times | Peak MB | At ten times |\n|---|--:|--:|--:|--:|")
    for label, command in commands():
        usual, large = map(command, folders)
        megabytes = f"{usual.peak_bytes / 1e6:,.0f} | {large.peak_bytes / 1e6:,.0f}"
        print(f"| {label} | {usual.seconds:.1f} | {large.seconds:.1f} | {megabytes} |", flush=True)
    for label, (few, many) in calls(folders[-1]):
        print(f"| {label} | {few:.2f} | {many:.2f} | | |", flush=True)


if __name__ == "__main__":
    main()
