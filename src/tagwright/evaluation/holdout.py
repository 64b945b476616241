"""Protocols that set some photos aside and train on the rest."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from zlib import crc32

import numpy as np
import polars as pl

from tagwright.errors import UsageError
from tagwright.evaluation.split import OWNER, Split, Step, Trial, census, changed, with_truth, with_units
from tagwright.partitions import LOCAL, Partition, Runner, load
from tagwright.photo import SCHEMA, Batch

SAMPLE = 50_000
"""The most test photos that `by_time` and `by_user` take unless told otherwise."""
LATEST_SHARE = 0.2
PROMPT_MIN_TAGS = 5

_ASKED_AT_ONCE = 2_000
_SCORED = pl.col("truth").list.len() > 0
_TAGGED = pl.col("tags").list.len() > 0


def held_out(
    train: Sequence[Partition], test: Batch, sample: int | None = None, runner: Runner = LOCAL
) -> Split:
    """Predict `test`. A photo that is in both, by user, id and time, is left out of training."""
    keys = test.select(OWNER, "id", "taken")
    train = changed(train, partial(_without, keys))
    users, tags = census(train, runner)
    if not users:
        raise UsageError("there are no tagged photos to train on, apart from those being tested")
    photos, unit = with_units(with_truth(test), _SCORED)
    if sample is not None:
        photos = photos.filter(_chosen(_SCORED, sample))
    if photos.filter(_SCORED).is_empty():
        raise UsageError("none of the test photos has a tag to compare suggestions with")
    trial = _asking_all(train, photos, users)
    return Split(
        "test", lambda observes: [trial], unit, len(tags.keys() | photos["truth"].explode().drop_nulls())
    )


def by_time(partitions: Sequence[Partition], sample: int | None = None, runner: Runner = LOCAL) -> Split:
    """Predict the latest fifth of the tagged photos from the rest. Photos with no time take no part."""
    times = pl.concat([SCHEMA.to_frame()["taken"], *runner.map(_times, partitions)]).sort()
    if times.n_unique() < 2:
        raise UsageError("the time protocol needs tagged photos with different times; try --protocol folds")
    cut = times[int(len(times) * (1 - LATEST_SHARE))]
    is_late = pl.col("taken") > cut if cut == times[0] else pl.col("taken") >= cut
    share = (sample or SAMPLE) / times.to_frame().filter(is_late).height
    lottery = pl.col("id").hash(0) / 2**64 < 2 * share
    test = pl.concat(runner.map(load, _where(partitions, is_late & _TAGGED & (lottery | (share > 0.01)))))
    return replace(held_out(_where(partitions, ~is_late), test, sample or SAMPLE, runner), protocol="time")


def by_user(partitions: Sequence[Partition], sample: int | None = None, runner: Runner = LOCAL) -> Split:
    """PROMPT's protocol: a tenth of the users are new, and bring their strictly earlier photos as history."""
    train = changed(partitions, partial(_of_test_users, False))
    users, tags = census(train, runner)
    theirs = runner.map(load, changed(partitions, partial(_of_test_users, True)))
    photos = with_truth(pl.concat([SCHEMA.to_frame(), *theirs])).filter(_SCORED)
    photos = photos.with_columns(
        asked=_chosen(pl.col("truth").list.len() >= PROMPT_MIN_TAGS, sample or SAMPLE)
    )
    if not users or not photos["asked"].any():
        raise UsageError(
            f"the users protocol needs users to train on, and test users with photos of {PROMPT_MIN_TAGS} or more "
            f"tags; there are {len(users):,} of the first and {photos['asked'].sum():,} such photos"
        )
    photos, unit = with_units(photos.filter(pl.col("asked").any().over(OWNER)), pl.col("asked"))
    trial = _in_rounds(train, photos)
    return Split("users", lambda observes: [trial], unit, len(tags.keys() | photos["truth"].explode()))


def folds(batch: Batch, count: int = 4, sample: int | None = None) -> Split:
    """Each photo is predicted from the other folds. A shoot is never divided between folds."""
    photos, unit = with_units(with_truth(batch).filter(_SCORED), _SCORED)
    shoots = photos["shoot"].n_unique()
    if not 2 <= count <= shoots:
        raise UsageError(
            f"{count} folds need as many shoots with tagged photos, and at least 2; there are {shoots}"
        )
    fold_of = np.random.default_rng(0).permutation(shoots) % count
    photos = photos.with_columns(fold=fold_of[photos["shoot"].to_numpy() - 1])
    photos = photos.with_columns(asked=_chosen(_SCORED, sample or len(photos)))
    trials = []
    for fold in range(count):
        train = photos.filter(pl.col("fold") != fold).select(SCHEMA.names())
        users = Counter(train["user"].fill_null(""))
        trials.append(_asking_all([train], photos.filter("asked", fold=fold), users))
    return Split("folds", lambda observes: trials, unit, photos["truth"].explode().n_unique())


def _asking_all(train: Sequence[Partition], photos: pl.DataFrame, users: Counter[str]) -> Trial:
    """Whole shoots at a time, with nothing learned on the way."""
    history = pl.Series([users[user or ""] for user in photos["user"]], dtype=pl.Int64)
    photos = photos.with_columns(history=history).sort("shoot", maintain_order=True).with_row_index("row")
    asks = photos.group_by(step=pl.col("row").min().over("shoot") // _ASKED_AT_ONCE, maintain_order=True)
    return Trial(train, photos, [Step(np.arange(0), rows.to_numpy()) for rows in asks.agg("row")["row"]])


def _in_rounds(train: Sequence[Partition], photos: pl.DataFrame) -> Trial:
    """Round n asks about every user's nth moment with a test photo, once their earlier photos are known."""
    is_dated = pl.col("taken").is_not_null()
    opens = pl.col("taken").is_first_distinct().over(OWNER) & pl.col("asked").any().over(OWNER, "taken")
    photos = photos.sort(OWNER, "taken", maintain_order=True).with_row_index("row")
    photos = photos.with_columns(opens=opens).with_columns(
        rounds=pl.col("opens").cum_sum().over(OWNER),
        history=(pl.col("taken").rank("min").over(OWNER) - 1).fill_null(0),
    )
    taught = photos.filter(is_dated, pl.col("rounds") < pl.col("rounds").max().over(OWNER))
    learn = dict(taught.group_by("rounds").agg("row").iter_rows())
    asks = photos.filter("asked").group_by("rounds").agg("row").sort("rounds")
    steps = [Step(np.array(learn.get(n - 1, []), np.int64), np.array(rows)) for n, rows in asks.iter_rows()]
    return Trial(train, photos, steps)


def _chosen(eligible: pl.Expr, most: int) -> pl.Expr:
    """True for a repeatable random choice among the eligible rows."""
    return eligible & (pl.int_range(pl.len()).shuffle(seed=0).over(eligible) < most)


def _where(partitions: Sequence[Partition], condition: pl.Expr) -> list[Partition]:
    return changed(partitions, lambda photos: photos.filter(condition))


def _without(keys: pl.DataFrame, photos: Batch) -> Batch:
    return photos.join(
        keys,
        left_on=[OWNER, "id", "taken"],
        right_on=keys.columns,
        how="anti",
        nulls_equal=True,
        maintain_order="left",
    )


def _times(partition: Partition) -> pl.Series:
    return load(partition).filter(_TAGGED)["taken"].drop_nulls()


def _of_test_users(wanted: bool, photos: Batch) -> Batch:
    """A Flickr id is a test user's if the digit before its `@` is 0. Other names are drawn by their checksum."""
    names = photos["user"].fill_null("").unique()
    tested = [
        name
        for name in names
        if (name[name.index("@N") - 1] == "0" if "@N" in name else crc32(name.encode()) % 10 == 0)
    ]
    return photos.filter(OWNER.is_in(pl.lit(tested, pl.List(pl.String))) == wanted, _TAGGED)
