"""What each family of the default method's signals is worth, as Markdown: python -m benchmarks.ablation

A ranker of one network is fitted without the family, and without the library that it then scores. The
family's candidates stay, so this understates what a source of new words is worth.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from benchmarks.accuracy import photos_of
from benchmarks.datasets import LIBRARIES, TABLES
from benchmarks.entries import Entry, measure
from scripts import train_ranker
from scripts.ranker.fitting import Recipe, fit

FAMILIES = {
    "Nothing": "",
    "Own photos near in time": "own.last own.nearest own.lately own.minutes own.hours own.days own.outings",
    "Photos that look alike": "own.look own.twin own.similar own.ridge crowd.look picture.blend",
    "Own photos with like words or place": "own.title own.text own.spot own.area",
    "The picture's match to the word": "picture.",
    "Habits": "habit.",
    "The crowd": "crowd.",
    "The photo's text": "text.",
    "The shoot's other photos": "shoot.",
    "Place, date and camera": "fact. kind. own.camera",
}


def main() -> None:
    examples = train_ranker.all_examples()

    def precision(sets: Sequence[str], entry: Entry, recipe: Recipe) -> float:
        with TemporaryDirectory() as folder:
            fit(examples, recipe).save(ranker := Path(folder, "ranker.npz"))
            photos = (photos_of(name, entry.encoder, entry.exact, entry.enlarged) for name in sets)
            return mean(measure(entry, each, ranker)["P@5"].value for each in photos)

    print("| Left out | Libraries, new-shoot P@5 | Tables, P@5 |\n|---|--:|--:|")
    for family, prefixes in FAMILIES.items():
        signals = tuple(f"{shared}{prefix}" for prefix in prefixes.split() for shared in ("", "shoot."))
        recipe = Recipe(networks=1, without_signals=signals)
        libraries = mean(
            precision([name], Entry("new-shoot"), replace(recipe, without_set=name)) for name in LIBRARIES
        )
        print(f"| {family} | {libraries:.3f} | {precision(TABLES, Entry('test'), recipe):.3f} |", flush=True)


if __name__ == "__main__":
    main()
