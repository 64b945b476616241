"""Every method on every public library and table that it applies to, as Markdown.

    python -m benchmarks.accuracy [PART ...] [--rankers DIR]

The default method is always scored with a ranker that never saw the photos being scored.
"""

import argparse
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from multiprocessing import get_context
from pathlib import Path

from benchmarks import datasets
from benchmarks.datasets import LIBRARIES, TABLES
from benchmarks.entries import Entry, measure
from tagwright.evaluation import Estimate
from tagwright.methods import METHODS, method_named
from tagwright.vision import open_encoder


@dataclass(frozen=True)
class Row:
    label: str
    entry: Entry
    measure: str = "P@5"


@dataclass(frozen=True)
class Sheet:
    title: str
    sets: Sequence[str]
    rows: Sequence[Row]
    is_contest: bool = False
    """Whether to show how far the first row is ahead of the best of the others."""


def parts() -> dict[str, list[Sheet]]:
    def contest(title: str, sets: Sequence[str], entry: Entry, methods: Sequence[str], measure="P@5"):
        return [Sheet(title, sets, [Row(m, replace(entry, method=m), measure) for m in methods], True)]

    def calibration(title: str, sets: Sequence[str], entry: Entry) -> Sheet:
        rows = [Row("Share right", entry, "confident_right"), Row("A photo", entry, "confident_per_photo")]
        return Sheet(f"Suggestions scoring 0.8 or more: {title}", sets, rows)

    def beside(title: str, usual: str, other: str, **change) -> list[Sheet]:
        rows = [Row(usual, shoot), Row(other, replace(shoot, **change))]
        return [Sheet(f"{title}: new-shoot P@5", LIBRARIES, rows)]

    shoot, test, bare = Entry("new-shoot"), Entry("test"), Entry("keywordless")
    on_tables = [*(name for name in METHODS if not method_named(name).needs_pixels), "omikuji", "fasttext"]
    on_next = ["default", "prompt", "recent", "popular"]
    on_assisted = ["default", "photo managers"]
    keywordless = [
        Row("default", bare),
        Row("plain zero-shot", replace(bare, method="plain zero-shot")),
        Row("default, shown the titles", replace(bare, titles=True)),
    ]
    unseen = Row("default", replace(test, unseen_table=True))
    approximate = {"parameters": (("exact_up_to", 0),)}
    return {
        "new-shoot": contest("Libraries: new-shoot P@5", LIBRARIES, shoot, [*METHODS, "omikuji"]),
        "next-photo": contest("Libraries: next-photo P@5", LIBRARIES, Entry("next-photo"), on_next),
        "assisted": contest(
            "Libraries: assisted, share never typed", LIBRARIES, Entry("assisted"), on_assisted, "never_typed"
        ),
        "tables": contest("Tables: P@5", TABLES, test, on_tables),
        "unseen": [Sheet("Tables, with a ranker that never saw the train part: P@5", TABLES, [unseen])],
        "scarce": contest(
            "Tables cut to their latest 200: P@5", TABLES, Entry("test", latest=200), on_tables
        ),
        "calibration": [calibration("libraries", LIBRARIES, shoot), calibration("tables", TABLES, test)],
        "keywordless": [Sheet("No keywords to learn from: P@5", ["stock"], keywordless)],
        "quarter": beside("Share of the history embedded", "all", "a quarter", embedded=0.25),
        "resnet18": beside("Encoder", "siglip2", "resnet18", encoder="resnet18"),
        "int8": beside("Vectors", "this machine's", "float", exact=True),
        "enlarged": beside("JPEGs", "as they are", "camera size, read by block means", enlarged=True),
        "approximate": beside("Neighbour search", "exact", "approximate", **approximate),
    }


@cache
def photos_of(name: str, encoder: str, exact: bool, enlarged: bool):
    if name in TABLES:
        return datasets.table(name)
    return datasets.library(name, open_encoder(encoder, exact=exact), enlarged)


def markdown(sheet: Sheet, figures: list[list[Estimate | None]]) -> Iterator[str]:
    """`figures` has a row for each of the sheet's, and a column for each set."""
    headers = list(sheet.sets)
    if len(headers) > 1:
        headers.append("Mean")
        figures = [[*row, Estimate.mean(row) if all(row) else None] for row in figures]
    lines = [["", *headers], ["---"] * (len(headers) + 1)]
    for row, cells in zip(sheet.rows, figures, strict=True):
        has_interval = row.entry.method == "default"
        lines.append([row.label, *(f"{c if has_interval else c.value:.3f}" if c else "-" for c in cells)])
    if sheet.is_contest and len(figures) > 1:
        leads = (
            first.value - max(other.value for other in rest) for first, *rest in zip(*figures, strict=True)
        )
        lines.append([f"{sheet.rows[0].label} less the best other", *(f"{lead:+.3f}" for lead in leads)])
    yield f"\n### {sheet.title}\n"
    yield from (f"| {' | '.join(line)} |" for line in lines)


def chosen_sheets(options: argparse.Namespace) -> Iterator[Sheet]:
    for part, sheets in parts().items():
        for sheet in sheets if part in (options.parts or [part]) else []:
            sets = [name for name in sheet.sets if name in (options.sets or [name])]
            rows = [row for row in sheet.rows if row.entry.method in (options.methods or [row.entry.method])]
            if sets and rows:
                yield replace(sheet, sets=sets, rows=rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"all by default: {', '.join(parts())}")
    parser.add_argument("--rankers", type=Path, help="what `train_ranker --leave-out` wrote; else it is run")
    parser.add_argument("--sets", nargs="+", choices=[*LIBRARIES, *TABLES])
    parser.add_argument("--methods", nargs="+")
    parser.add_argument("--processes", type=int, default=os.cpu_count())
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts()):
        parser.error(f"no such part: {', '.join(unknown)}")
    sheets = list(chosen_sheets(options))
    cells = [(row.entry, name) for sheet in sheets for row in sheet.rows for name in sheet.sets]

    rankers = options.rankers or datasets.CACHE / "rankers"
    if not options.rankers and any(entry.method == "default" for entry, _ in cells):
        command = [sys.executable, "-m", "scripts.train_ranker", "--leave-out", rankers]
        subprocess.run(command, check=True, stdout=sys.stderr)

    def job(entry: Entry, name: str) -> tuple[Entry, str]:
        """An assisted run starts each photo with next-photo's answer, so it gives both figures."""
        both = replace(entry, protocol="assisted"), name
        return both if entry.protocol == "next-photo" and both in cells else (entry, name)

    def ranker(entry: Entry, name: str) -> Path | None:
        """The one that ships has seen every library, and no table's test part."""
        return rankers / f"{name}.npz" if name in LIBRARIES or entry.unseen_table else None

    jobs = {job(e, name): photos_of(name, e.encoder, e.exact, e.enlarged) for e, name in cells}
    if any(name in LIBRARIES for _, name in cells):
        print(f"Vectors from {open_encoder().runtime}.")
    print("Brackets hold 95% intervals. Every method is under the privacy rule.")

    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "POLARS_MAX_THREADS": "1"}
    pool = ProcessPoolExecutor(options.processes, get_context("spawn"))
    try:
        running = {
            (entry, name): pool.submit(measure, entry, photos, ranker(entry, name))
            for (entry, name), photos in jobs.items()
        }
        for sheet in sheets:
            figures = [
                [running[job(row.entry, name)].result().get(row.measure) for name in sheet.sets]
                for row in sheet.rows
            ]
            print(*markdown(sheet, figures), sep="\n", flush=True)
    finally:
        pool.shutdown(cancel_futures=True)


if __name__ == "__main__":
    main()
