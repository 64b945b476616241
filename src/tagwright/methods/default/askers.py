"""The owners of a query's photos: their tags, and the shoots that the photos fall into."""

from functools import cached_property

import numpy as np

from tagwright.methods.base import Query
from tagwright.methods.default.table import coined_column
from tagwright.methods.privacy import MIN_USERS
from tagwright.photo import SHOOT_GAP_HOURS, Array
from tagwright.stats.history import Histories
from tagwright.stats.ragged import Ragged, best_in_rows, find, first_of_runs, look_up, pair

_TASTE_TAGS = 6


def shoots_in_order(owners: Array, days: Array) -> Array:
    """Numbers the shoots of photos sorted by owner and time. A photo with no time is a shoot of its own."""
    pauses = ~(np.diff(days, prepend=np.nan) <= SHOOT_GAP_HOURS / 24)
    return np.cumsum(pauses | first_of_runs(owners)) - 1


class Askers:
    """Users are numbered in the query's order. Every `rows` below are positions in the query."""

    def __init__(self, query: Query, histories: Histories) -> None:
        self.vocabulary = histories.vocabulary
        self._trained = histories.corpus.vocabulary
        self.histories = [histories.of(user) for user in query.users]
        self.ids = np.array([histories.corpus.user_ids.get(user, -1) for user in query.users])
        self.guarded = query.private and not all(map(histories.is_alone, query.users))
        self.of_row = query.askers
        self.in_order = np.lexsort((query.rows.days, self.of_row))
        self.shoots = np.empty_like(self.of_row)
        self.shoots[self.in_order] = shoots_in_order(
            self.of_row[self.in_order], query.rows.days[self.in_order]
        )

        self.history_sizes = np.array([len(history) for history in self.histories])[self.of_row]
        self._tags = np.concatenate([history.tags for history in self.histories])
        self._counts = np.concatenate([history.counts for history in self.histories])
        self._users = np.repeat(np.arange(len(self.histories)), [len(h.tags) for h in self.histories])
        self._keys = pair(self._users, self._tags)

    def uses(self, rows: Array, columns: Array) -> Array:
        """On how many photos each row's owner has used the tag."""
        return look_up(self._counts, find(self._keys, pair(self.of_row[rows], columns)))

    def may_see(self, rows: Array, tags: Array) -> Array:
        """Spares the work of scoring what the model's privacy rule would drop."""
        seen: Array = self.vocabulary.users[tags] >= (MIN_USERS if self.guarded else 1)
        seen[~seen] = self.uses(rows[~seen], tags[~seen]) > 0
        return seen

    def columns(self, rows: Array, terms: Array) -> Array:
        """What each term stands for: the owner's tag, else the usual public one, else a new word."""
        keys, tags = self._by_term
        own = look_up(tags, find(keys, pair(self.of_row[rows], terms)), -1)
        public = self._trained.with_terms(terms)
        known = np.flatnonzero(public >= 0)
        public[known[~self.may_see(rows[known], public[known])]] = -1
        return np.where(own >= 0, own, np.where(public >= 0, public, coined_column(terms)))

    def taste(self) -> Ragged:
        """For each row, the tags that its owner uses most."""
        best = best_in_rows(self._users, self._counts, _TASTE_TAGS)
        return Ragged.from_rows(self._users[best], self._tags[best], len(self.histories)).take(self.of_row)

    def places(self, own: Array) -> Array:
        """The photos' positions. One without takes that of the photo before it in its shoot, else after."""
        places = own.copy()
        for order in (self.in_order, self.in_order[::-1]):
            placed = np.isfinite(places[order, 0]) | first_of_runs(self.shoots[order])
            places[order] = places[order[np.maximum.accumulate(placed * np.arange(len(order)))]]
        return places

    @cached_property
    def _by_term(self) -> tuple[Array, Array]:
        keys = pair(self._users, self.vocabulary.terms[self._tags])
        order = np.argsort(keys << 8 | 255 - np.minimum(self._counts, 255))
        return keys[order], self._tags[order]
