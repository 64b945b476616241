"""95% intervals, by resampling whole shoots or users."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import polars as pl

from tagwright.photo import Array

RESAMPLES = 1_000


@dataclass(frozen=True)
class Estimate:
    value: float
    draws: Array = field(repr=False, compare=False)
    """The value on each resample; NaN where it has none."""

    @classmethod
    def mean(cls, estimates: Sequence[Self]) -> Self:
        """Over independent data sets, each counting the same."""
        shuffle = np.random.default_rng(0).permutation
        draws = np.mean([shuffle(estimate.draws) for estimate in estimates], axis=0)
        return cls(float(np.mean([estimate.value for estimate in estimates])), draws)

    @property
    def interval(self) -> tuple[float, float] | None:
        """None if there was only one shoot or user to resample."""
        if np.isnan(self.draws).all():
            return None
        low, high = np.nanquantile(self.draws, [0.025, 0.975])
        return float(low), float(high)

    def __format__(self, spec: str) -> str:
        spec = spec or ".3f"
        return f"{self.value:{spec}}" + (
            " [{0:{2}}, {1:{2}}]".format(*ends, spec) if (ends := self.interval) else ""
        )


def ratios(rows: pl.DataFrame, measures: Mapping[str, tuple[pl.Expr, pl.Expr]]) -> dict[str, Estimate]:
    """Each measure's summed numerator over its summed denominator. One whose denominator is 0 is left out."""
    parts = [part.cast(pl.Float64) for pair in measures.values() for part in pair]
    columns = rows.select("unit", **{f"part {n}": part for n, part in enumerate(parts)})
    sums = columns.group_by("unit").sum().sort("unit").drop("unit").to_numpy()
    units = len(sums)
    drawn = np.full((RESAMPLES, len(parts)), np.nan)
    if units > 1:
        random = np.random.default_rng(0)
        for draw in drawn:
            draw[:] = np.bincount(random.integers(units, size=units), minlength=units) @ sums
    total = sums.sum(axis=0)
    with np.errstate(invalid="ignore"):
        values, draws = total[::2] / total[1::2], drawn[:, ::2] / drawn[:, 1::2]
    return {
        name: Estimate(float(values[n]), draws[:, n]) for n, name in enumerate(measures) if total[2 * n + 1]
    }
