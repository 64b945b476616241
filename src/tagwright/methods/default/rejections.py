"""Rejections lower a score by rule, because no public data has any to learn from."""

import numpy as np

from tagwright.methods.default.evidence import Evidence
from tagwright.methods.default.own import Ballots
from tagwright.photo import Array
from tagwright.stats.ragged import look_up

_REJECTION = 1.5  # one in the same shoot outweighs this many acceptances
_ANY_TIME = 0.15
_SHOOT_DAYS = 0.3


def despite_rejections(evidence: Evidence, pairs: Array, chances: Array) -> Array:
    """Rejections count most in the same shoot and on like pictures, and less beside acceptances there."""
    past, table = evidence.past, evidence.table
    if not len(past.photos.rejected.values):
        return chances
    same_shoot = 1 / (1 + (evidence.gaps / _SHOOT_DAYS) ** 2)
    weights = _ANY_TIME + same_shoot + np.minimum(evidence.kernels.get("twin", 0), 1)
    accepted, rejected = (
        look_up(ballots.count(weights), ballots.cells_of(table)[pairs])
        for ballots in (evidence.own.ballots, Ballots(past, past.photos.rejected))
    )
    odds_kept = (1 + accepted) / (1 + accepted + _REJECTION * rejected * (1 + rejected))
    return np.asarray(chances * odds_kept / (1 - chances + chances * odds_kept))
