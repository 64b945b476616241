"""The training photos, encoded partition by partition and merged."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from tagwright.errors import UsageError
from tagwright.keywords import Keyword, fold, is_machine_made
from tagwright.partitions import LOCAL, PARTITION_ROWS, Partition, Runner, load
from tagwright.photo import TEACHES, Array, Batch, to_batch
from tagwright.progress import SILENT, Progress
from tagwright.stats.arrays import flatten, release, spool, unflatten
from tagwright.stats.ragged import Ragged, first_of_runs, offsets_of, pair, spans, tally, unpair
from tagwright.stats.rows import Rows, encode, factorize
from tagwright.stats.vocabulary import Numbering, Vocabulary


@dataclass(frozen=True)
class Corpus:
    """Photos with a tag or a rejection, in the order given. It never changes once built."""

    rows: Rows
    owners: Array
    """The user id of each row."""
    vocabulary: Vocabulary
    users: Ragged
    """Names by user id; photos without a user belong to the empty name."""
    by_user: Ragged
    """Each user's rows, oldest first."""
    spellings_used: Ragged
    """Each user's spelling ids, in order."""
    times_used: Array
    """Parallel to the values of `spellings_used`."""

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def user_ids(self) -> dict[str, int]:
        return {name: user for user, name in enumerate(self.users.texts())}

    def sample(self, limit: int, each: int | None = None) -> Array:
        """At most `limit` rows, user by user: an even spread of each one's, as many as fit or `each`."""
        owned = self.by_user.lengths
        low, high = 1, min(each or len(self), int(owned.max(initial=1)))
        while low < high:
            middle = (low + high + 1) // 2
            low, high = (middle, high) if np.minimum(owned, middle).sum() <= limit else (low, middle - 1)
        taken = np.minimum(owned, low)
        steps = spans(np.ones_like(taken), taken) * np.repeat(owned, taken) // np.repeat(taken, taken) - 1
        rows: Array = self.by_user.values[np.repeat(self.by_user.offsets[:-1], taken) + steps]
        return rows if len(rows) <= limit else rows[np.arange(limit) * len(rows) // limit]

    def blocks(self, rows: Array | None = None) -> Iterator[tuple[Array, Rows]]:
        """All rows, or the given ones in stored order, a partition at a time and in bounded memory."""
        rows = np.arange(len(self)) if rows is None else np.sort(rows)
        cuts = np.searchsorted(rows, np.arange(PARTITION_ROWS, len(self), PARTITION_ROWS))
        for block in np.split(rows, cuts):
            yield block, self.rows.take(block)
            release(flatten(self.rows).values())

    @classmethod
    def build(
        cls,
        partitions: Iterable[Partition],
        only: Sequence[Keyword] | int | None = None,
        scratch: Path | None = None,
        runner: Runner = LOCAL,
        progress: Progress = SILENT,
    ) -> Self:
        """`only` closes the vocabulary: a list, or the N most frequent tags. `scratch` spills to disk."""
        if isinstance(only, int):
            partitions = list(partitions)  # they are read twice
        encoder = partial(_encode, allowed=allowed_tags(partitions, only, runner))
        numbering, users, owners = Numbering(), dict[str, int](), list[Array]()

        def merged() -> Iterator[Rows]:
            dimensions = set()
            with progress.task("Reading photos") as advance:
                for rows, keywords, names, named in runner.map(encoder, partitions):
                    dimensions |= {rows.dimensions} - {0}
                    if len(dimensions) > 1:
                        raise UsageError(f"The photos' vectors differ in length: {sorted(dimensions)}.")
                    ids = np.array([users.setdefault(name, len(users)) for name in names], np.int32)
                    owners.append(ids[named])
                    yield rows.renumbered(*numbering.number(keywords))
                    advance(len(rows))
            if not owners:
                owners.append(np.zeros(0, np.int32))
                yield encode(to_batch([]))[0]

        rows = (
            unflatten(Rows, spool(map(flatten, merged()), scratch))
            if scratch
            else Rows.concatenate([*merged()])
        )
        return cls._indexed(rows, np.concatenate(owners), Vocabulary.build(numbering), list(users))

    @classmethod
    def _indexed(cls, rows: Rows, owners: Array, vocabulary: Vocabulary, users: list[str]) -> Self:
        order = np.lexsort((np.nan_to_num(rows.days, nan=-np.inf), owners))
        by_user = Ragged(offsets_of(np.bincount(owners, minlength=len(users))), order.astype(np.int32))
        used, times = tally(pair(np.repeat(owners, rows.spellings.lengths), rows.spellings.values))
        user, spelling = unpair(used)
        tag = vocabulary.tag_of[spelling]
        fans = np.bincount(spelling, minlength=len(vocabulary.tag_of))
        uses = np.bincount(spelling, times, len(vocabulary.tag_of))
        preferred = np.lexsort((-uses, -fans, vocabulary.tag_of))
        vocabulary = replace(
            vocabulary,
            usual=preferred[first_of_runs(vocabulary.tag_of[preferred])],
            photos=np.bincount(tag, times, len(vocabulary)).astype(np.int64),
            users=np.bincount(unpair(tally(pair(user, tag))[0])[1], minlength=len(vocabulary)),
        )
        release(flatten(rows).values())
        spellings_used = Ragged.from_rows(user, spelling.astype(np.int32), len(users))
        names = Ragged.from_texts(users)
        return cls(rows, owners, vocabulary, names, by_user, spellings_used, times.astype(np.int32))


def allowed_tags(
    partitions: Iterable[Partition], only: Sequence[Keyword] | int | None, runner: Runner
) -> frozenset[str] | None:
    """A closed vocabulary, folded: these tags, or so many of the most used. None allows any."""
    if isinstance(only, int):
        counts = Counter[str]()
        for some in runner.map(_count_tags, partitions):
            counts.update(some)
        only = sorted(counts, key=lambda tag: (-counts[tag], tag))[:only]
    return None if only is None else frozenset(map(fold, only))


def learnable(batch: Batch, allowed: Collection[str] | None = None) -> Batch:
    """The photos without the tags that are never learned, or whose folded form is not allowed."""
    unwanted = [
        tag
        for tag in set(batch["tags"].explode(empty_as_null=False).to_list())
        if not tag or is_machine_made(tag) or (allowed is not None and fold(tag) not in allowed)
    ]
    if not unwanted:
        return batch
    return batch.with_columns(pl.col("tags").list.filter(~pl.element().is_in(unwanted)))


def _encode(
    partition: Partition, allowed: Collection[str] | None
) -> tuple[Rows, list[Keyword], list[str], Array]:
    batch = learnable(load(partition), allowed).filter(TEACHES)
    return *encode(batch), *factorize(batch["user"].to_list())


def _count_tags(partition: Partition) -> Counter[str]:
    counts = Counter[str]()
    tags = learnable(load(partition))["tags"].explode().drop_nulls().value_counts()
    for tag, count in tags.iter_rows():
        counts[fold(tag)] += count
    return counts
