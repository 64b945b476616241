"""Work in parts, so that the same functions run in this process and on a cluster."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

import polars as pl

from tagwright.photo import SCHEMA, Batch

Partition: TypeAlias = Batch | Callable[[], Batch]
"""Some photos, or a picklable call that reads them."""

PARTITION_ROWS = 100_000

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def load(partition: Partition) -> Batch:
    return partition() if callable(partition) else partition


def whole(partitions: Iterable[Partition]) -> Batch:
    return pl.concat([SCHEMA.to_frame(), *map(load, partitions)], rechunk=True)


@dataclass(frozen=True)
class Runner:
    """Maps a function over items, in order, with few of them in memory. Local threads by default."""

    executor: Executor | None = None
    workers: int = min(8, os.cpu_count() or 1)

    def map(self, function: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
        with ThreadPoolExecutor(self.workers) as threads:
            running: deque[Future[_Result]] = deque()
            for item in items:
                running.append((self.executor or threads).submit(function, item))
                if len(running) > self.workers:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()


LOCAL = Runner()
