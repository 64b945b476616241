"""The part of each history that bears on a query, so that a long one costs no more than a short."""

from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Self

import numpy as np

from tagwright.methods.default.askers import Askers, shoots_in_order
from tagwright.methods.default.crowd import Neighbours
from tagwright.photo import Array
from tagwright.stats.corpus import Corpus
from tagwright.stats.history import Histories, History
from tagwright.stats.nearest import highest
from tagwright.stats.ragged import Ragged, best_in_rows, first_of_runs, pair, ranks_in_runs, tally, unpair
from tagwright.stats.rows import Rows

_GROUP_PHOTOS = 64
_UNUSED = ("ids", "spellings", "groups", "confidences", "images")


@dataclass(frozen=True)
class Reach:
    """How many photos a window takes: next in time, spread over the history, and alike each asked photo."""

    near: int
    spread: int
    alike: int


WIDE, NARROW = Reach(200, 150, 10), Reach(32, 16, 10)
"""Pictures and a library of one reward a wide window. In a community of words, the crowd fills in."""


@dataclass(frozen=True)
class Past:
    """The asked photos fall into groups, each by one owner. Each group has a window on that owner's history.

    A link joins an asked photo to one photo of its window. Links are in order of asked photo, then time.
    """

    photos: Rows
    windows: Ragged
    """For each group, positions in `photos`, oldest first. No photo is in two."""
    members: list[Array]
    """For each group, its asked photos."""

    @classmethod
    def of(
        cls, asked: Rows, askers: Askers, histories: Histories, likes: list[Neighbours], reach: Reach
    ) -> Self:
        corpus = histories.corpus
        members, stored, observed = list[Array](), list[Array](), dict[int, Rows]()
        by_user = np.split(askers.in_order, np.flatnonzero(first_of_runs(askers.of_row[askers.in_order]))[1:])
        for history, rows in zip(askers.histories, by_user, strict=True):
            for group, window in _windows(history, rows, asked.days, reach):
                if history.observed:
                    observed[len(members)] = _bearing(history.observed, asked, group)
                members.append(group)
                stored.append(window)
        keys = [pair(_numbered(stored), np.concatenate(stored))]
        keys += [_alike(neighbours, members, askers, corpus, reach) for neighbours in likes]
        groups, rows = unpair(tally(np.concatenate(keys))[0])
        photos = Rows.concatenate([corpus.rows.take(rows, _UNUSED), *observed.values()])
        groups = np.concatenate([groups, *(np.full(len(part), group) for group, part in observed.items())])
        order = np.lexsort((np.nan_to_num(photos.days, nan=-np.inf), groups))
        return cls(photos, Ragged.from_rows(groups[order], order, len(members)), members)

    @cached_property
    def group_of_row(self) -> Array:
        return _groups_of(self.members)

    @cached_property
    def group_of_photo(self) -> Array:
        return self._by_photo(self.windows.rows)

    @cached_property
    def positions(self) -> Array:
        """Each photo's place in its window."""
        return self._by_photo(ranks_in_runs(self.windows.rows))

    @cached_property
    def shoots(self) -> Array:
        return self._by_photo(shoots_in_order(self.windows.rows, self.photos.days[self.windows.values]))

    @cached_property
    def balance(self) -> Array:
        """Each photo's weight. A long shoot says little more than a short one; no tags say nothing."""
        sizes = np.bincount(self.shoots)[self.shoots]
        return ((self.photos.tags.lengths > 0) / np.sqrt(sizes)).astype(np.float32)

    @cached_property
    def links(self) -> Ragged:
        return self.windows.take(self.group_of_row)

    def links_of(self, group: int) -> Array:
        """The positions of a group's links: a line an asked photo, a column a photo of the window."""
        return np.add.outer(self.links.offsets[self.members[group]], np.arange(len(self.windows[group])))

    def by_group(self, values: Array, photos: Array | slice = slice(None)) -> Array:
        """For each asked photo, the sum over its window of values that belong to these photos."""
        sums = np.bincount(self.group_of_photo[photos], values * self.balance[photos], len(self.members))
        return sums[self.group_of_row]

    def _by_photo(self, in_order: Array) -> Array:
        values = np.empty_like(in_order)
        values[self.windows.values] = in_order
        return values


def _windows(history: History, rows: Array, days: Array, reach: Reach) -> Iterator[tuple[Array, Array]]:
    """Groups of these asked photos, which are in time order, each with corpus rows."""
    stored, stored_days = history.stored, history.corpus.rows.days
    is_short = len(stored) <= reach.near + reach.spread

    def start_for(row: int) -> int:
        after = bisect(stored.data, days[row], key=stored_days.item)
        step = reach.near // 4
        return min(max(0, after // step * step - reach.near // 2), len(stored) - reach.near)

    for start, run in [(0, rows)] if is_short else groupby(rows.tolist(), start_for):
        window = stored
        if not is_short:
            window = np.append(stored[start : start + reach.near], stored[:: len(stored) // reach.spread + 1])
        together = np.fromiter(run, np.int64)
        for first in range(0, len(together), _GROUP_PHOTOS):
            yield together[first : first + _GROUP_PHOTOS], window


def _alike(
    neighbours: Neighbours, members: list[Array], askers: Askers, corpus: Corpus, reach: Reach
) -> Array:
    """Keys of group and corpus row for the nearest neighbours that are the owner's and still stand."""
    own = np.flatnonzero(corpus.owners[neighbours.photos] == askers.ids[askers.of_row[neighbours.rows]])
    own = own[best_in_rows(neighbours.rows[own], neighbours.likeness[own].clip(0), reach.alike)]
    rows, photos = neighbours.rows[own], neighbours.photos[own]
    stands = np.ones(len(own), bool)
    for user, history in enumerate(askers.histories):
        if history.observed is not None or not len(history):
            theirs = askers.of_row[rows] == user
            stands[theirs] = np.isin(photos[theirs], history.stored, kind="table")
    return pair(_groups_of(members)[rows[stands]], photos[stands])


def _bearing(observed: Rows, asked: Rows, rows: Array) -> Rows:
    """Of many observed photos, the latest, and those nearest to the asked in time and in look."""
    if len(observed) <= WIDE.near + WIDE.spread:
        return observed
    gaps = np.abs(observed.days - asked.days[rows, None]).min(axis=0)
    chosen = [np.arange(len(observed))[-WIDE.spread :], np.argsort(gaps)[: WIDE.near]]
    if asked.dimensions:
        cosines = asked.matrix(asked.dimensions)[rows] @ observed.matrix(asked.dimensions).T
        chosen.append(highest(cosines, WIDE.alike)[0].ravel())
    return observed.take(np.unique(np.concatenate(chosen)), _UNUSED)


def _numbered(parts: list[Array]) -> Array:
    return np.repeat(np.arange(len(parts)), [len(part) for part in parts])


def _groups_of(members: list[Array]) -> Array:
    return _numbered(members)[np.argsort(np.concatenate(members))]
