"""The library as the page sees it: numbered photos, laid out in shoots."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Literal

import polars as pl

from tagwright.keywords import Keyword, fold, implied, is_machine_made, leaf
from tagwright.library import Library, shoot_numbers
from tagwright.photo import Batch

_KEYWORDS = pl.concat_list("tags", "applied")
_FOLDER = pl.col("groups").list.first().fill_null("")


@dataclass(frozen=True)
class Filters:
    show: Literal["all", "untagged", "pending"] = "all"
    folder: str = ""
    keyword: Keyword = ""
    among: list[int] | None = None


class Sheet:
    """A photo keeps its number for as long as the app runs. The page names photos by nothing else."""

    def __init__(self, library: Library) -> None:
        self.library = library
        self.numbers: dict[str, int] = {}
        self._ids: list[str] = []
        self._order = pl.DataFrame(schema={"id": pl.String, "number": pl.Int64})
        self._present: frozenset[str] = frozenset()
        self._numbering = threading.Lock()

    def __len__(self) -> int:
        return len(self._present)

    def photos(self) -> Batch:
        """All of them as they are now, in time order, with a `number` column."""
        with self._numbering:
            photos = self.library.photos()
            if not photos["id"].equals(self._order["id"]):
                ids = photos["id"].to_list()
                new = [photo for photo in ids if photo not in self.numbers]
                self._ids += new
                self.numbers.update(zip(new, range(len(self.numbers), len(self._ids)), strict=True))
                numbers = pl.Series([self.numbers[photo] for photo in ids], dtype=pl.Int64)
                self._order, self._present = photos.select("id", number=numbers), frozenset(ids)
            return photos.with_columns(self._order["number"])

    def rows(self, numbers: Iterable[int]) -> Batch:
        """These photos, likewise, less any that the library does not hold."""
        found = [n for n in numbers if 0 <= n < len(self._ids) and self._ids[n] in self._present]
        photos = self.library.photos([self._ids[number] for number in found])
        return photos.with_columns(number=pl.Series(found, dtype=pl.Int64))

    def shoots(self) -> Batch:
        """All photos, with a `shoot` column too."""
        photos = self.photos()
        return photos.with_columns(shoot=shoot_numbers(photos))

    def passes(self, photos: Batch, filters: Filters) -> pl.Expr:
        conditions = [pl.repeat(True, pl.len())]
        if filters.show == "untagged":
            conditions.append(_KEYWORDS.list.len() == 0)
        if filters.show == "pending":
            conditions.append(pl.col("id").is_in([addition.id for addition in self.library.pending()]))
        if filters.among is not None:
            conditions.append(pl.col("number").is_in(filters.among))
        if filters.folder:
            conditions.append(pl.col("id").str.starts_with(f"{filters.folder}/"))
        if filters.keyword:
            conditions.append(pl.lit(having(photos, filters.keyword)))
        return pl.all_horizontal(conditions)

    def view(self, filters: Filters) -> dict[str, object]:
        """The newest shoot first and the undated last; within a shoot, in the order taken."""
        photos = self.shoots()
        shown = (
            photos.select("number", "shoot", "taken", folder=_FOLDER, shown=self.passes(photos, filters))
            .filter("shown")
            .sort(pl.col("taken").is_null(), -pl.col("shoot").cast(pl.Int64), maintain_order=True)
        )
        shoots = shown.group_by("shoot", maintain_order=True).agg(
            count=pl.len(), taken=pl.col("taken").first().dt.to_string("%FT%T"), folder=pl.first("folder")
        )
        return {"photos": shown["number"].to_list(), "shoots": shoots.drop("shoot").to_dicts()}

    def folders(self) -> list[str]:
        paths = map(PurePosixPath, self.photos().select(_FOLDER.unique()).to_series())
        folders = {str(folder) for path in paths for folder in (path, *path.parents)}
        return sorted(folders - {"."}, key=lambda folder: fold(folder).split("/"))

    def keywords(self) -> list[tuple[Keyword, int]]:
        """With the number of photos that have each, the most used first, in their commonest spelling."""
        uses = self.photos().select(keyword=_KEYWORDS).explode("keyword").drop_nulls()
        totals: dict[str, tuple[Keyword, int]] = {}
        for keyword, count in uses.group_by("keyword").len().sort(-pl.col("len").cast(int), "keyword").rows():
            spelling, before = totals.get(fold(keyword), (keyword, 0))
            totals[fold(keyword)] = spelling, before + count
        own = (total for total in totals.values() if not is_machine_made(total[0]))
        return sorted(own, key=lambda total: -total[1])


def having(photos: Batch, keyword: Keyword) -> pl.Series:
    """Which photos have the keyword, or one below it."""
    folded = fold(keyword)
    name = leaf(folded)

    def says(other: Keyword) -> bool:
        return name in fold(other) and folded in implied([other])

    return _any_of(photos, "tags", says) | _any_of(photos, "applied", says)


def rejecting(photos: Batch, keyword: Keyword) -> pl.Series:
    return _any_of(photos, "rejected", lambda other: fold(other) == fold(keyword))


def _any_of(photos: Batch, column: str, matches: Callable[[Keyword], bool]) -> pl.Series:
    wanted = list(filter(matches, photos[column].explode().drop_nulls().unique()))
    return photos[column].list.eval(pl.element().is_in(wanted)).list.any()
