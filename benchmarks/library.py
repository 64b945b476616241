"""Time and memory of the commands on synthetic libraries: python -m benchmarks.library WORK

first     `suggest` for a new shoot of 100 in a library of 20,000 that was never indexed, with 512 px
          pictures and keywords that the text tower has never seen
large     `suggest` on an unchanged library of 100,000, of which 500 are untagged
commands  `--help`, and every command on 300 photos and on 3,000
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.commands import TAGWRIGHT, Cost, measure

WORDS = time.time_ns()
"""New keywords on every run, since the vectors of words are cached."""


def apart(code: str, *arguments: object) -> None:
    """Prepare in another process, since a command's peak memory counts from its parent's."""
    imports = "import sys; from benchmarks.synthetic_library import *"
    subprocess.run([sys.executable, "-c", f"{imports}; {code}", *map(str, arguments)], check=True)


class Bench:
    """A fresh synthetic library with a data directory of its own."""

    def __init__(self, work: Path, photos: int, untagged: int, width: int = 48) -> None:
        self.photos, self.folder, self.home = photos, work / "photos", work / "home"
        self.output = work / "output"
        for old in (self.folder, self.home):
            shutil.rmtree(old, ignore_errors=True)
        apart(f"make(Path(sys.argv[1]), {photos}, {untagged}, {width}, {WORDS})", self.folder)
        os.environ["TAGWRIGHT_HOME"] = str(self.home)

    def index(self) -> None:
        """And one `suggest`, which embeds the keywords."""
        apart("index_with_random_vectors(Path(sys.argv[1]), Workspace())", self.folder)
        self.run("suggest")

    def run(self, command: str, *options: object) -> Cost:
        return measure(TAGWRIGHT, command, self.folder, *options, output=self.output)

    def show(self, label: str, cost: Cost) -> None:
        print(
            f"| {label} | {self.photos:,} | {cost.seconds:.2f} | {cost.peak_bytes / 1e6:,.0f} |", flush=True
        )


def median_of_three(run: Callable[[], Cost]) -> Cost:
    return sorted((run() for _ in range(3)), key=lambda cost: cost.seconds)[1]


def first(work: Path, shrink: int) -> None:
    bench = Bench(work, 20_000 // shrink, max(1, 100 // shrink), width=512)
    bench.show("First `suggest`, never indexed", bench.run("suggest"))


def large(work: Path, shrink: int) -> None:
    bench = Bench(work, 100_000 // shrink, max(1, 500 // shrink))
    bench.show("First `export`, which reads all metadata", bench.run("export"))
    bench.index()
    bench.show("`suggest`, unchanged", median_of_three(partial(bench.run, "suggest")))
    next(bench.folder.rglob("*.xmp")).unlink()
    bench.show("`suggest`, after one photo lost its keywords", bench.run("suggest"))


def commands(work: Path, shrink: int) -> None:
    for photos in (max(30, 300 // shrink), max(60, 3_000 // shrink)):
        bench = Bench(work, photos, photos // 10)
        bench.show("First `export`, which reads all metadata", bench.run("export"))
        bench.index()
        bench.show("`--help`", median_of_three(partial(measure, TAGWRIGHT, "--help", output=bench.output)))
        bench.show("`suggest`, unchanged", median_of_three(partial(bench.run, "suggest")))
        script = "import sys, tagwright; list(tagwright.suggest(sys.argv[1]))"
        bench.show(
            "`tagwright.suggest()`", measure(sys.executable, "-c", script, bench.folder, output=bench.output)
        )
        for method in ("visual", "zero-shot"):
            bench.show(f"`suggest --method {method}`", bench.run("suggest", "--method", method))
        bench.show("`evaluate`", bench.run("evaluate"))
        bench.show("`index`, unchanged", bench.run("index"))
        bench.show("`export`, unchanged", bench.run("export"))
        bench.show("`train`", bench.run("train", "-o", bench.home / "model"))
        bench.show("`rules --never`", bench.run("rules", "--never", "People|*"))
        for label, options in (("", ()), (" --embed", ("--embed",))):
            bench.show(
                f"`apply{label}`, a tenth of them", bench.run("apply", "--min-score", 0, "--yes", *options)
            )
            bench.show(f"`undo` of `apply{label}`", bench.run("undo", "--yes"))


def main() -> None:
    parts = {part.__name__: part for part in (first, large, commands)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path, help="a scratch folder with 1 GB free")
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--shrink", type=int, default=1, metavar="N", help="divide every size by N")
    arguments = parser.parse_args()
    work = arguments.work / "library-benchmark"
    apart("encoder = Workspace().open_encoder(); print(encoder.id, 'with', encoder.runtime)")
    print(f"Synthetic libraries, {os.cpu_count()} cores\n")
    print("| Work | Photos | Seconds | Peak MB |\n|---|--:|--:|--:|", flush=True)
    for name in arguments.parts:
        parts[name](work, arguments.shrink)
    shutil.rmtree(work)


if __name__ == "__main__":
    main()
