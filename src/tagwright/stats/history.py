"""What each user has tagged: their rows in the corpus, and whatever was observed since."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Self

import numpy as np

from tagwright.photo import Array, Batch
from tagwright.stats.corpus import Corpus, learnable
from tagwright.stats.ragged import first_of_runs, stable_order
from tagwright.stats.rows import Rows, encode, factorize
from tagwright.stats.vocabulary import Vocabulary

_NONE = np.zeros(0, np.int32)


@dataclass(frozen=True)
class History:
    """One user's photos. `tags` are the ids they used, in order; `counts` and `spellings` go with them."""

    corpus: Corpus
    stored: Array
    """Their rows in the corpus that still stand, oldest first."""
    observed: Rows | None
    tags: Array
    counts: Array
    spellings: Array
    """The spelling that this user prefers."""

    def __len__(self) -> int:
        return len(self.stored) + (len(self.observed) if self.observed else 0)

    def rows(self, stored: Array | None = None) -> Rows:
        """All their photos, or only these stored ones, followed by the observed."""
        rows = self.corpus.rows.take(self.stored if stored is None else stored)
        return Rows.concatenate([rows, self.observed]) if self.observed else rows


@dataclass(frozen=True)
class Histories:
    """A snapshot: observing and forgetting give a new one, so readers need no lock."""

    corpus: Corpus
    vocabulary: Vocabulary
    """The corpus's, with the tags observed since at the end. Its counts of users are up to date."""
    changed: Mapping[str, History] = field(default_factory=dict)
    forgotten: frozenset[int] = frozenset()
    """Ids of the corpus's users who must not be served from."""

    def of(self, user: str) -> History:
        if user in self.changed:
            return self.changed[user]
        corpus, number = self.corpus, self.corpus.user_ids.get(user)
        if number is None:
            return self._history(_NONE, None, _NONE, _NONE)
        start, end = corpus.spellings_used.offsets[number : number + 2]
        return self._history(
            corpus.by_user[number], None, corpus.spellings_used[number], corpus.times_used[start:end]
        )

    def is_alone(self, user: str) -> bool:
        """Whether the model has never heard of anyone else."""
        return all(member == user for member in chain(self.corpus.user_ids, self.changed))

    def usable(self, rows: Array) -> Array:
        """Which of these corpus rows may serve as neighbours."""
        return ~np.isin(self.corpus.owners[rows], list(self.forgotten))

    def encode(self, batch: Batch) -> tuple[Rows, Self]:
        """The photos as rows, and these histories with a vocabulary that holds all their keywords."""
        rows, keywords = encode(learnable(batch))
        vocabulary = self.vocabulary.extended(keywords)
        histories = self if vocabulary is self.vocabulary else replace(self, vocabulary=vocabulary)
        return rows.renumbered(*vocabulary.numbering.number(keywords)), histories

    def observe(self, batch: Batch) -> Self:
        batch = batch.unique(["user", "id"], keep="last", maintain_order=True)
        rows, histories = self.encode(batch)
        changes = {
            user: histories._with(histories.of(user), rows.take(at)) for user, at in by_user(batch).items()
        }
        return histories._changing(changes)

    def forget(self, user: str) -> Self:
        number = self.corpus.user_ids.get(user)
        if number is None and user not in self.changed:
            return self
        emptied = self._changing({user: self._history(_NONE, None, _NONE, _NONE)})
        return emptied if number is None else replace(emptied, forgotten=self.forgotten | {number})

    def _with(self, history: History, photos: Rows) -> History:
        stored = history.stored[~np.isin(self.corpus.rows.keys[history.stored], photos.keys)]
        parts = [photos.take(np.flatnonzero(photos.tags.lengths + photos.rejected.lengths))]
        if history.observed:
            parts.insert(
                0, history.observed.take(np.flatnonzero(~np.isin(history.observed.keys, photos.keys)))
            )
        observed = Rows.concatenate(parts)
        uses = np.bincount(
            np.append(self.corpus.rows.spellings.take(stored).values, observed.spellings.values)
        )
        return self._history(stored, observed, np.flatnonzero(uses), uses[uses > 0])

    def _history(self, stored: Array, observed: Rows | None, spellings: Array, times: Array) -> History:
        tags = self.vocabulary.tag_of[spellings]
        order = np.lexsort((-times, tags))
        starts = np.flatnonzero(first_of_runs(tags[order]))
        preferred = order[starts]
        counts = np.add.reduceat(times[order], starts)
        return History(self.corpus, stored, observed, tags[preferred], counts, spellings[preferred])

    def _changing(self, changes: Mapping[str, History]) -> Self:
        users = self.vocabulary.users.copy()
        for user, history in changes.items():
            users[self.of(user).tags] -= 1
            users[history.tags] += 1
        return replace(
            self, vocabulary=self.vocabulary.with_users(users), changed={**self.changed, **changes}
        )


def by_user(batch: Batch) -> dict[str, Array]:
    """The positions of each user's photos."""
    names, named = factorize(batch["user"].to_list())
    order = stable_order(named)
    return dict(zip(names, np.split(order, np.flatnonzero(first_of_runs(named[order]))[1:]), strict=False))
