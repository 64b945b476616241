"""What lowers a score by rule, because no public data shows it: rejections, and kinds of word never used."""

import numpy as np

from tagwright.methods.default.evidence import Evidence
from tagwright.methods.default.kinds import Kind
from tagwright.methods.default.own import Ballots
from tagwright.methods.default.table import is_tag
from tagwright.photo import Array
from tagwright.stats.ragged import look_up

_REJECTION = 1.5  # one in the same shoot outweighs this many acceptances
_ANY_TIME = 0.15
_PHOTOS_TO_SHOW_A_HABIT = 30
_AGAINST_HABIT = 0.05


def restrained(evidence: Evidence, pairs: Array, chances: Array) -> Array:
    """The chances of these pairs of the evidence's table, with their odds scaled down."""
    factor = _rejections(evidence)[pairs] * np.where(_against_habit(evidence)[pairs], _AGAINST_HABIT, 1)
    return np.asarray(chances * factor / (1 - chances + chances * factor))


def _rejections(evidence: Evidence) -> Array:
    """Rejections count most in the same shoot and on like pictures, and less beside acceptances there."""
    past, table = evidence.past, evidence.table
    if not len(past.photos.rejected.values):
        return np.ones(len(table))
    weights = (
        _ANY_TIME + 1 / (1 + (evidence.gaps / 0.3) ** 2) + np.minimum(evidence.kernels.get("twin", 0), 1)
    )
    accepted, rejected = (
        look_up(ballots.count(weights), ballots.cells_of(table))
        for ballots in (evidence.own.ballots, Ballots(past, past.photos.rejected))
    )
    return np.asarray((1 + accepted) / (1 + accepted + _REJECTION * rejected * (1 + rejected)))


def _against_habit(evidence: Evidence) -> Array:
    """New place, date and camera words, for someone who has never used one of the sort."""
    table, askers, kinds = evidence.table, evidence.askers, evidence.kinds
    rates = evidence.kind_rates.copy()
    rates[:, Kind.CITY : Kind.YEAR] = rates[:, Kind.CITY : Kind.YEAR].max(axis=1, keepdims=True)
    settled = np.array([len(history) >= _PHOTOS_TO_SHOW_A_HABIT for history in askers.histories])
    unused = (rates[table.rows, kinds] == 0) & settled[askers.of_row[table.rows]]
    return np.asarray(
        unused & (kinds != Kind.OTHER) & ~is_tag(table.columns) & (evidence.mention_of_pair < 0)
    )
