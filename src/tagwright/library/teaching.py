"""Which keyworded photos to look at first, when there is no time for all."""

import heapq
from collections import Counter

import polars as pl

from tagwright.library.shoots import in_time_order, shoot_numbers
from tagwright.photo import Batch

_CANDIDATES_PER_CHOICE = 20


def most_instructive(tagged: Batch, count: int) -> Batch:
    """Up to `count` photos, best first.

    Each choice is the photo that adds most: a keyword is worth more the more shoots use it, and a keyword or
    a shoot is worth less with each example already chosen. Recent photos are worth up to twice as much.
    """
    if count <= 0 or tagged.is_empty():
        return tagged.clear()
    photos = in_time_order(tagged.select("id", "tags", "taken", "groups").with_row_index("row"))
    recency = 1 + pl.col("taken").rank("ordinal").fill_null(0) / pl.len()
    photos = photos.with_columns(shoot=shoot_numbers(photos), recency=recency)
    uses = photos.select("tags", "shoot").explode("tags").unique().group_by("tags").len()
    worth = {tag: shoots**0.5 for tag, shoots in uses.iter_rows()}
    # A shoot's photos are often keyworded alike, so those with keywords of their own are considered first.
    turn = pl.col("id").hash().rank("ordinal").over("shoot", "tags")
    candidates = photos.sort(turn, -pl.col("recency")).head(count * _CANDIDATES_PER_CHOICE)
    rows = candidates.select("row", "tags", "shoot", "recency").rows()
    examples: Counter[str | int] = Counter()

    def gain(index: int) -> float:
        _, tags, shoot, recency = rows[index]
        taught = sum(worth[tag] / (1 + examples[tag]) for tag in tags)
        return float(recency * taught**0.5 / (1 + examples[shoot]) ** 0.5)

    # Gains only fall, so a stale one is an upper bound and few need working out again.
    queue = sorted((-gain(index), index) for index in range(len(rows)))
    chosen: list[int] = []
    while queue and len(chosen) < count:
        _, index = heapq.heappop(queue)
        if queue and (now := gain(index)) < -0.97 * queue[0][0]:
            heapq.heappush(queue, (-now, index))
            continue
        row, tags, shoot, _ = rows[index]
        chosen.append(row)
        examples.update([*tags, shoot])
    return tagged[chosen]
