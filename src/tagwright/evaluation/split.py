"""What a protocol decides: which photos are asked about, and what is known when they are."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import polars as pl

from tagwright.keywords import fold, is_machine_made
from tagwright.partitions import Partition, Runner, load
from tagwright.photo import SHOOT_GAP_HOURS, Array, Batch

MIN_USERS_TO_RESAMPLE = 10
SAMPLE = 50_000
"""The most photos that a protocol sets aside, unless told otherwise."""

Unit = Literal["shoot", "user"]
OWNER = pl.col("user").fill_null("")
SCORED = pl.col("truth").list.len() > 0


@dataclass(frozen=True)
class Step:
    """Rows of a trial's photos: these become known with their tags, then those are asked about."""

    learn: Array
    ask: Array


@dataclass(frozen=True)
class Trial:
    """One fit, and what is put to it. Trials are independent of each other."""

    train: Sequence[Partition]
    photos: pl.DataFrame
    """A batch with three more columns: `truth`, `unit`, and `history`, the owner's photos known by then."""
    steps: Sequence[Step]

    def __len__(self) -> int:
        return sum(len(step.ask) for step in self.steps)


@dataclass(frozen=True)
class Split:
    protocol: str
    trials: Callable[[bool], list[Trial]]
    """Takes `Contender.observes`."""
    unit: Unit
    """What is resampled for intervals. Photos within one are not independent."""
    tags: int
    """Distinct tags among all the photos, from which true negatives are counted."""
    eligible: int
    """How many photos could be tested. A sample tests fewer."""
    hides_text: bool = False
    assisted: bool = False


def with_truth(photos: Batch) -> pl.DataFrame:
    """Adds `truth`: the distinct folded tags that a person chose."""
    words = photos["tags"].explode().drop_nulls().unique()
    folded = {word: "" if is_machine_made(word) else fold(word) for word in words}
    truth = pl.col("tags").list.eval(pl.element().replace(folded)).list.filter(pl.element() != "")
    return photos.with_columns(truth=truth.list.unique(maintain_order=True))


def with_units(photos: pl.DataFrame, scored: pl.Expr) -> tuple[pl.DataFrame, Unit]:
    """Adds `shoot` and `unit`. The unit is the user if enough users are scored, else the shoot.

    Photos with no time make a shoot of each album, if there are several, and otherwise stand alone.
    """
    pause = pl.col("taken").diff() > pl.duration(hours=SHOOT_GAP_HOURS)
    groups = pl.col("groups").list.first()
    album = pl.when(pl.col("taken").is_null(), groups.n_unique() > 1).then(groups)
    photos = photos.with_columns(album=album)
    other_album = (pl.col("album") != pl.col("album").shift()).fill_null(True)
    starts = pause.fill_null(other_album) | OWNER.ne_missing(OWNER.shift())
    photos = photos.with_columns(shoot=starts.cum_sum().over(order_by=[OWNER, "taken", "album"]))
    if photos.filter(scored)["user"].n_unique() >= MIN_USERS_TO_RESAMPLE:
        return photos.with_columns(unit=OWNER.rank("dense")), "user"
    return photos.with_columns(unit="shoot"), "shoot"


def chosen(eligible: pl.Expr, most: int, preferred: pl.Expr = pl.lit(False)) -> pl.Expr:  # noqa: B008
    """True for a repeatable random choice among the eligible rows, the preferred ones first."""
    turn = pl.int_range(pl.len()).shuffle(seed=0) - pl.len().cast(pl.Int64) * preferred
    return eligible & (pl.when(eligible).then(turn).rank("ordinal") <= most)


def census(partitions: Iterable[Partition], runner: Runner) -> tuple[Counter[str], Counter[str]]:
    """The number of tagged photos of each user, and with each folded tag."""
    users, tags = Counter[str](), Counter[str]()
    for some_users, some_tags in runner.map(_count, partitions):
        users.update(some_users)
        tags.update(some_tags)
    return users, tags


def changed(partitions: Iterable[Partition], change: Callable[[Batch], Batch]) -> list[Partition]:
    """The same partitions, each passed through `change` when it is read."""
    return [partial(_changed, partition, change) for partition in partitions]


def _changed(partition: Partition, change: Callable[[Batch], Batch]) -> Batch:
    return change(load(partition))


def _count(partition: Partition) -> tuple[dict[str, int], dict[str, int]]:
    photos = with_truth(load(partition)).filter(SCORED)
    tags = photos["truth"].explode().value_counts()
    return dict(photos.group_by(OWNER).len().iter_rows()), dict(tags.iter_rows())
