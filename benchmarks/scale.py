"""Time and peak memory of training on synthetic photos and of answering a test table.

    python -m benchmarks.scale WORK [--parts PART...]

Tables and models stay in the work folder and are used again. Each step is a process of its own, timed from
its start, so imports and reading the tables count. A rival learns and answers in one process; it is spared
saving and loading its model.
"""

import argparse
import json
import shutil
import sys
import time
from dataclasses import asdict, replace
from pathlib import Path

import polars as pl

from benchmarks.commands import TAGWRIGHT, Cost, measure
from benchmarks.synthetic import FLICKR_PHOTOS, Shape

METHODS, RIVALS = ("default", "prompt"), ("omikuji", "fasttext")
PARTS = {
    "small": (Shape(FLICKR_PHOTOS // 100), METHODS),
    "medium": (Shape(FLICKR_PHOTOS // 10), METHODS),
    "large": (Shape(FLICKR_PHOTOS), METHODS),
    "vectors": (Shape(1_000_000, dimensions=768), METHODS),
    "tags": (Shape(1_000_000, tags=100_000), METHODS),
    "rivals": (Shape(1_000_000), ("default", *RIVALS)),
}


def tables(work: Path, shape: Shape, shrink: int) -> Path:
    """The folder of a shape's tables and models. The tables are made unless they are there."""
    shape = replace(shape, photos=shape.photos // shrink, test_photos=shape.test_photos // shrink)
    folder = work / shape.name
    if not (folder / "test.parquet").exists():  # it is written last
        shutil.rmtree(folder / "train", ignore_errors=True)
        folder.mkdir(parents=True, exist_ok=True)
        # In another process, since a child's peak memory starts from its parent's.
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in asdict(shape).items() if value]
        measure(sys.executable, "-m", "benchmarks.synthetic", folder, *flags, output=folder / "log")
    return folder


def train(folder: Path, method: str, again: bool = False) -> Cost:
    """What it cost to train the model in `folder / method`, now or in an earlier run."""
    record = folder / f"{method}.json"
    if again or not record.exists():
        record.unlink(missing_ok=True)
        command = "train", folder / "train", "--method", method, "-o", folder / method
        record.write_text(json.dumps(asdict(measure(TAGWRIGHT, *command, output=folder / "log"))))
    else:
        print(f"Using the model and training figures of an earlier run: {record}", file=sys.stderr)
    return Cost(**json.loads(record.read_text()))


def answer(folder: Path, method: str) -> Cost:
    answers = folder / "answers.jsonl"
    command = "suggest", folder / "test.parquet", "--model", folder / method, "--format", "jsonl"
    cost = measure(TAGWRIGHT, *command, output=answers)
    with answers.open("rb") as lines:
        answered = sum(bool(json.loads(line)["suggestions"]) for line in lines)
    if answered != (asked := pl.scan_parquet(folder / "test.parquet").select(pl.len()).collect().item()):
        print(f"{method} had suggestions for only {answered:,} of {asked:,} photos", file=sys.stderr)
    return cost


def run_rival(folder: Path, name: str, epochs: int, limit: float | None) -> tuple[Cost, Cost | None]:
    call = f"from benchmarks.scale import rival; rival({name!r}, {str(folder)!r}, {epochs})"
    marks = folder / "marks"
    marks.write_text("")
    start = time.time()
    whole = measure(sys.executable, "-c", call, output=folder / "log", limit=limit)
    ends = [float(mark) - start for mark in marks.read_text().split()]
    if not ends:
        return whole, None
    answering = (ends[1] if len(ends) > 1 else whole.seconds) - ends[0]
    return Cost(ends[0], whole.peak_bytes, True), Cost(answering, whole.peak_bytes, len(ends) > 1)


def rival(name: str, folder: str, epochs: int) -> None:
    """Runs in the rival's process, and notes when training and answering end."""
    from benchmarks.rivals import FastText, Omikuji
    from tagwright.formats.tables import read_batch, read_table

    with Path(folder, "marks").open("w") as marks:
        learner = Omikuji() if name == "omikuji" else FastText(epochs=epochs)
        model = learner.fit(list(read_table(Path(folder, "train"))))
        print(time.time(), file=marks, flush=True)
        model.suggest(read_batch(Path(folder, "test.parquet")), 5)
        print(time.time(), file=marks, flush=True)


def cells(cost: Cost | None) -> tuple[str, str]:
    if cost is None:
        return "", ""
    bound = "" if cost.finished else "over "
    return f"{bound}{cost.seconds:,.1f} s", f"{bound}{cost.peak_bytes / 1e9:.2f} GB"


def add_work_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("work", type=Path, help="where tables and models are kept")
    parser.add_argument("--shrink", type=int, default=1, help="divide the numbers of photos, for a trial")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add_work_options(parser)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--methods", nargs="+", choices=METHODS + RIVALS, default=METHODS + RIVALS)
    parser.add_argument("--tables-only", action="store_true", help="make the tables and stop")
    parser.add_argument("--retrain", action="store_true", help="even where there is a model")
    parser.add_argument("--fasttext-epochs", type=int, default=100, help="as in the accuracy benchmark")
    parser.add_argument("--rival-limit", type=float, help="stop a rival after these seconds: a lower bound")
    options = parser.parse_args()

    folders = {part: tables(options.work, PARTS[part][0], options.shrink) for part in options.parts}
    if options.tables_only:
        return
    print("| Synthetic table | Method | Training | Peak memory | Answering | Peak memory |")
    print("|---" * 6 + "|")
    for part, folder in folders.items():
        for name in (name for name in PARTS[part][1] if name in options.methods):
            if name in RIVALS:
                costs = run_rival(folder, name, options.fasttext_epochs, options.rival_limit)
            else:
                costs = train(folder, name, options.retrain), answer(folder, name)
            label = f"fasttext, {options.fasttext_epochs} epochs" if name == "fasttext" else name
            row = folder.name, label, *(cell for cost in costs for cell in cells(cost))
            print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
