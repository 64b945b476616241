"""Every protocol, and the choice of one by name."""

from collections.abc import Sequence

from tagwright.errors import UsageError
from tagwright.evaluation.holdout import by_time, folds, held_out
from tagwright.evaluation.newcomers import by_user
from tagwright.evaluation.split import MIN_USERS_TO_RESAMPLE, SCORED, census, with_truth
from tagwright.evaluation.timeline import assisted, new_shoot, next_photo
from tagwright.partitions import LOCAL, Partition, Runner, load

__all__ = ["assisted", "by_time", "by_user", "folds", "held_out", "new_shoot", "next_photo"]

REPLAYS = {"new-shoot": new_shoot, "next-photo": next_photo, "assisted": assisted}
NAMES = (*REPLAYS, "time", "users", "folds")


def fitting(partitions: Sequence[Partition], runner: Runner = LOCAL) -> str:
    """`new-shoot` for a photographer or a few, `time` for a community, `folds` if most photos lack a time."""
    users, _ = census(partitions, runner)
    if not users:
        raise UsageError("there are no tagged photos, so there is nothing to compare suggestions with")
    if sum(runner.map(_dated, partitions)) < users.total() / 2:
        return "folds"
    return "time" if len(users) >= MIN_USERS_TO_RESAMPLE else "new-shoot"


def _dated(partition: Partition) -> int:
    return with_truth(load(partition)).filter(SCORED)["taken"].count()
