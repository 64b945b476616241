"""Which photos were taken together."""

import polars as pl

from tagwright.photo import SHOOT_GAP_HOURS, Batch


def in_time_order(photos: pl.DataFrame) -> pl.DataFrame:
    """Oldest first; undated photos last, folder by folder."""
    return photos.sort("taken", pl.col("groups").list.first(), "id", nulls_last=True)


def shoot_numbers(photos: Batch) -> pl.Series:
    """Counted from 0, for photos `in_time_order`. Undated ones make a shoot of each folder."""
    taken, folder = pl.col("taken"), pl.col("groups").list.first()
    pause = taken.diff() > pl.duration(hours=SHOOT_GAP_HOURS)
    other_folder = folder.ne_missing(folder.shift()) | taken.shift().is_not_null()
    starts = pause.fill_null(other_folder) & (pl.int_range(pl.len()) > 0)
    return photos.select(shoot=starts.cum_sum()).to_series()
