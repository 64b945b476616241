"""Protocols that replay a history: each shoot or photo is predicted from all that came before."""

from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np
import polars as pl

from tagwright.errors import UsageError
from tagwright.evaluation.split import OWNER, SCORED, Split, Step, Trial, with_truth, with_units
from tagwright.photo import SCHEMA, Array, Batch

WARM_UP = 0.25
"""The share of the photos that passes before the first test shoot."""

SAMPLES = {"new-shoot": 5_000, "next-photo": 2_000, "assisted": 1_000}
"""The most photos tested, unless told otherwise."""

ALWAYS_REFIT_UP_TO = 500
REFIT_AFTER_GROWTH = 1.1
"""A longer history is refitted each time it has grown by this much, and observed in between."""


def new_shoot(photos: Batch, sample: int | None = None) -> Split:
    """Each shoot at once, as it comes from the camera."""
    return _replay("new-shoot", photos, "shoot", sample)


def next_photo(photos: Batch, sample: int | None = None) -> Split:
    """Each photo alone, once all before it are tagged."""
    return _replay("next-photo", photos, "row", sample)


def assisted(photos: Batch, sample: int | None = None) -> Split:
    """As `next_photo`, with someone who accepts true suggestions and types the rest."""
    return replace(_replay("assisted", photos, "row", sample), assisted=True)


def _replay(protocol: str, batch: Batch, together: str, sample: int | None) -> Split:
    photos = with_truth(batch).filter(SCORED, pl.col("taken").is_not_null())
    photos = photos.sort("taken", maintain_order=True).with_row_index("row")
    photos, unit = with_units(photos, pl.col("row") >= WARM_UP * len(photos))
    photos = photos.with_columns(history=pl.int_range(pl.len()).over(OWNER))
    photos = photos.with_columns(pl.col("history").min().over(together)).rechunk()

    tested = photos.filter(pl.col("row").min().over("shoot") >= WARM_UP * len(photos))
    if tested.is_empty():
        raise UsageError(
            f"{protocol} needs tagged photos with times, from several shoots, and none of the "
            f"{len(photos):,} found starts a shoot after the first quarter; try --protocol folds"
        )
    asks = tested.group_by(group=together, maintain_order=True).agg("row")["row"]
    sample = sample or SAMPLES[protocol]
    if sample < len(tested):
        shuffled = asks.shuffle(seed=0)
        asks = shuffled.filter(shuffled.list.len().cum_sum().shift(fill_value=0) < sample).sort()
    trials = partial(_trials, photos, [rows.to_numpy().astype(np.int64) for rows in asks])
    return Split(protocol, trials, unit, photos["truth"].explode().n_unique(), len(tested), hides_text=True)


def _trials(photos: pl.DataFrame, asks: list[Array], observes: bool) -> list[Trial]:
    """All that is known at an ask is the rows before its first."""
    starts_shoot = photos["shoot"].is_first_distinct().to_numpy()
    groups: list[list[Array]] = []
    for ask in asks:
        known = ask[0]
        is_cheap = known <= ALWAYS_REFIT_UP_TO and (starts_shoot[known] or not observes)
        if not groups or is_cheap or known >= groups[-1][0][0] * REFIT_AFTER_GROWTH:
            groups.append([])
        groups[-1].append(ask)
    return [_trial(photos, group) for group in groups]


def _trial(photos: pl.DataFrame, asks: list[Array]) -> Trial:
    fitted, end = int(asks[0][0]), max(int(ask[-1]) for ask in asks) + 1
    asks = [ask - fitted for ask in asks]
    steps = [Step(np.arange(before[0], ask[0]), ask) for before, ask in pairwise([asks[0], *asks])]
    return Trial([photos[:fitted].select(SCHEMA.names())], photos[fitted:end], steps)
