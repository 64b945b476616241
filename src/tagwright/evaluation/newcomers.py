"""PROMPT's protocol: a tenth of the users are new, and bring their strictly earlier photos as history."""

from collections.abc import Sequence
from functools import partial
from zlib import crc32

import numpy as np
import polars as pl

from tagwright.errors import UsageError
from tagwright.evaluation.split import (
    OWNER,
    SAMPLE,
    SCORED,
    Split,
    Step,
    Trial,
    census,
    changed,
    chosen,
    with_truth,
    with_units,
)
from tagwright.partitions import LOCAL, Partition, Runner, load, whole
from tagwright.photo import TAGGED, Batch

MIN_TAGS = 5


def by_user(
    partitions: Sequence[Partition],
    sample: int | None = None,
    runner: Runner = LOCAL,
    preferred: Sequence[str] = (),
) -> Split:
    """The sample is filled first with the photos whose ids are `preferred`."""
    train = changed(partitions, partial(_of_test_users, False))
    users, tags = census(train, runner)
    theirs = whole(runner.map(load, changed(partitions, partial(_of_test_users, True))))
    photos = with_truth(theirs).filter(SCORED)
    is_eligible = pl.col("truth").list.len() >= MIN_TAGS
    eligible = photos.filter(is_eligible).height
    if not users or not eligible:
        raise UsageError(
            f"the users protocol needs users to train on, and test users' photos with {MIN_TAGS} or more "
            f"tags; there are {len(users):,} of the first and {eligible:,} of the second"
        )
    is_preferred = pl.col("id").is_in(pl.Series(preferred, dtype=pl.String).implode())
    photos = photos.with_columns(asked=chosen(is_eligible, sample or SAMPLE, is_preferred))
    photos, unit = with_units(photos.filter(pl.col("asked").any().over(OWNER)), pl.col("asked"))
    trial = _in_rounds(train, photos)
    distinct = len(tags.keys() | photos["truth"].explode())
    return Split("users", lambda observes: [trial], unit, distinct, eligible)


def is_test_user(name: str) -> bool:
    """A Flickr id is if the digit before its `@` is 0. Other names are drawn by their checksum."""
    number, is_flickr, _ = name.partition("@N")
    return number.endswith("0") if is_flickr else crc32(name.encode()) % 10 == 0


def _of_test_users(wanted: bool, photos: Batch) -> Batch:
    names = pl.Series(list(filter(is_test_user, photos["user"].fill_null("").unique())), dtype=pl.String)
    return photos.filter(OWNER.is_in(names.implode()) == wanted, TAGGED)


def _in_rounds(train: Sequence[Partition], photos: pl.DataFrame) -> Trial:
    """Round n asks about every user's nth moment with a test photo, once their earlier photos are known."""
    opens = pl.col("taken").is_first_distinct().over(OWNER) & pl.col("asked").any().over(OWNER, "taken")
    photos = photos.sort(OWNER, "taken", maintain_order=True).with_row_index("row")
    photos = photos.with_columns(opens=opens).with_columns(
        rounds=pl.col("opens").cum_sum().over(OWNER),
        history=(pl.col("taken").rank("min").over(OWNER) - 1).fill_null(0),
    )
    is_needed = pl.col("rounds") < pl.col("rounds").max().over(OWNER)
    taught = photos.filter(pl.col("taken").is_not_null(), is_needed)
    learn = dict(taught.group_by("rounds").agg("row").iter_rows())
    asks = photos.filter("asked").group_by("rounds").agg("row").sort("rounds")
    steps = [Step(np.array(learn.get(n - 1, []), np.int64), np.array(rows)) for n, rows in asks.iter_rows()]
    return Trial(train, photos, steps)
