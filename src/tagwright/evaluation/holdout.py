"""Protocols that set some photos aside and train on the rest."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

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
from tagwright.photo import SCHEMA, TAGGED, Batch

LATEST_SHARE = 0.2

_ASKED_AT_ONCE = 2_000
_IDENTITY = pl.struct(OWNER, "id", "taken", pl.col("tags").list.sort().list.join("\n"))


def held_out(
    train: Sequence[Partition], test: Batch, sample: int | None = None, runner: Runner = LOCAL
) -> Split:
    """Predict `test`. A photo that is in both, by user, id, time and tags, is left out of training."""
    train = _where(train, ~_IDENTITY.hash().is_in(test.select(_IDENTITY.hash()).to_series().implode()))
    users, tags = census(train, runner)
    if not users:
        raise UsageError("there are no tagged photos to train on, apart from those being tested")
    photos, unit = with_units(with_truth(test), SCORED)
    eligible = photos.filter(SCORED).height
    if not eligible:
        raise UsageError("none of the test photos has a tag to compare suggestions with")
    if sample is not None:
        photos = photos.filter(chosen(SCORED, sample))
    trial = _asking_all(train, photos, users)
    distinct = len(tags.keys() | photos["truth"].explode().drop_nulls())
    return Split("test", lambda observes: [trial], unit, distinct, eligible)


def by_time(partitions: Sequence[Partition], sample: int | None = None, runner: Runner = LOCAL) -> Split:
    """Predict the latest fifth of the tagged photos from the rest. Photos with no time take no part."""
    times = pl.concat([SCHEMA.to_frame()["taken"], *runner.map(_times, partitions)]).sort()
    if times.n_unique() < 2:
        raise UsageError("the time protocol needs tagged photos with different times; try --protocol folds")
    cut = times[int(len(times) * (1 - LATEST_SHARE))]
    is_late = pl.col("taken") > cut if cut == times[0] else pl.col("taken") >= cut
    eligible = times.to_frame().filter(is_late).height
    # Of a huge table, only about twice the sample is ever held in memory.
    is_drawn = pl.col("id").hash() / 2**64 < 2 * max(sample or 0, SAMPLE) / eligible
    test = whole(runner.map(load, _where(partitions, is_late & TAGGED & is_drawn)))
    split = held_out(_where(partitions, ~is_late), test, sample or SAMPLE, runner)
    return replace(split, protocol="time", eligible=eligible)


def folds(batch: Batch, count: int = 4, sample: int | None = None) -> Split:
    """Each photo is predicted from the other folds. A shoot is never divided between folds."""
    photos, unit = with_units(with_truth(batch).filter(SCORED), SCORED)
    shoots = photos["shoot"].n_unique()
    if not 2 <= count <= shoots:
        raise UsageError(
            f"the tagged photos are from {shoots:,} shoot{'s' * (shoots != 1)}, which cannot make {count} "
            "folds; give --folds from 2 to the number of shoots, or other photos as --test"
        )
    fold_of = np.random.default_rng(0).permutation(shoots) % count
    photos = photos.with_columns(
        fold=fold_of[photos["shoot"].to_numpy() - 1], asked=chosen(SCORED, sample or SAMPLE)
    )
    trials = []
    for fold in photos.filter("asked")["fold"].unique().sort():
        train = photos.filter(pl.col("fold") != fold).select(SCHEMA.names())
        users = Counter(train["user"].fill_null(""))
        trials.append(_asking_all([train], photos.filter("asked", fold=fold), users))
    return Split("folds", lambda observes: trials, unit, photos["truth"].explode().n_unique(), len(photos))


def _asking_all(train: Sequence[Partition], photos: pl.DataFrame, users: Counter[str]) -> Trial:
    """Whole shoots at a time, with nothing learned on the way."""
    history = pl.Series([users[user or ""] for user in photos["user"]], dtype=pl.Int64)
    photos = photos.with_columns(history=history).sort("shoot", maintain_order=True).with_row_index("row")
    asks = photos.group_by(step=pl.col("row").min().over("shoot") // _ASKED_AT_ONCE, maintain_order=True)
    return Trial(train, photos, [Step(np.arange(0), rows.to_numpy()) for rows in asks.agg("row")["row"]])


def _where(partitions: Sequence[Partition], condition: pl.Expr) -> list[Partition]:
    return changed(partitions, partial(_filtered, condition))


def _filtered(condition: pl.Expr, photos: Batch) -> Batch:
    return photos.filter(condition)


def _times(partition: Partition) -> pl.Series:
    return load(partition).filter(TAGGED)["taken"].drop_nulls()
