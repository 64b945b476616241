"""The default method."""

import numpy as np

from tagwright.methods.base import Candidates, Method, Query
from tagwright.stats.history import Histories


class Default(Method):
    """Ranks a user's tags by the share of their photos that have each."""

    def score(self, query: Query, histories: Histories) -> Candidates:
        parts = []
        for user, rows in query.users.items():
            history = histories.of(user)
            best = np.argsort(-history.counts)[:50]
            shares = history.counts[best] / max(1, len(history))
            parts.append(
                (
                    np.repeat(rows, len(best)),
                    np.tile(history.tags[best], len(rows)),
                    np.tile(shares, len(rows)),
                )
            )
        rows, tags, scores = map(np.concatenate, zip(*parts, strict=True))
        return Candidates(rows, tags, scores, lambda index: f"on {scores[index]:.0%} of your photos")
