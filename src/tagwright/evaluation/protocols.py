"""Every protocol, and the choice of one by name."""

from collections.abc import Sequence

import polars as pl

from tagwright.errors import UsageError
from tagwright.evaluation.holdout import by_time, by_user, folds, held_out
from tagwright.evaluation.split import MIN_USERS_TO_RESAMPLE, Split, census
from tagwright.evaluation.timeline import assisted, new_shoot, next_photo
from tagwright.partitions import LOCAL, Partition, Runner, load
from tagwright.photo import SCHEMA, Batch

__all__ = ["NAMES", "assisted", "by_time", "by_user", "folds", "held_out", "new_shoot", "next_photo"]

_REPLAYS = {"new-shoot": new_shoot, "next-photo": next_photo, "assisted": assisted}
_STREAMED = {"time": by_time, "users": by_user}
NAMES = (*_REPLAYS, *_STREAMED, "folds")


def named(
    name: str, partitions: Sequence[Partition], fold_count: int, sample: int | None, runner: Runner = LOCAL
) -> Split:
    if name in _STREAMED:
        return _STREAMED[name](partitions, sample, runner)
    if name in _REPLAYS:
        return _REPLAYS[name](whole(partitions), sample)
    return folds(whole(partitions), fold_count, sample)


def fitting(partitions: Sequence[Partition], runner: Runner = LOCAL) -> str:
    """`new-shoot` for one photographer or a few, `time` for a community, `folds` if most photos have no time."""
    users, _ = census(partitions, runner)
    if not users:
        raise UsageError("there are no tagged photos, so there is nothing to compare suggestions with")
    if sum(runner.map(_dated, partitions)) < users.total() / 2:
        return "folds"
    return "time" if len(users) >= MIN_USERS_TO_RESAMPLE else "new-shoot"


def whole(partitions: Sequence[Partition]) -> Batch:
    return pl.concat([SCHEMA.to_frame(), *map(load, partitions)], rechunk=True)


def _dated(partition: Partition) -> int:
    return load(partition).filter(pl.col("tags").list.len() > 0)["taken"].count()
