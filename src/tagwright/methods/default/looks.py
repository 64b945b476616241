"""How the asked photos of one group compare with their window as pictures."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tagwright.methods.default.past import Past
from tagwright.photo import Array
from tagwright.stats.nearest import centred
from tagwright.stats.rows import Rows

UNKNOWN_GAP_DAYS = 200
_RIDGE = 0.6


@dataclass(frozen=True)
class Looks:
    """Only photos with a vector are here. Matrices are `rows` by `photos`."""

    rows: Array
    photos: Array
    links: Array
    asked: Array
    """The vectors of `rows`, as `past` are those of `photos`."""
    past: Array
    centre: Array
    cosines: Array
    ridge: Array
    """Weights that regress anything about the past photos on their pictures. Each line sums to one."""
    ridge_time: Array
    """The same, on pictures and times."""

    @classmethod
    def of_groups(cls, asked: Rows, past: Past) -> list[Self]:
        if not asked.dimensions:
            return []
        vectors = asked.matrix(asked.dimensions), past.photos.matrix(asked.dimensions)
        usable = (past.photos.vectors.lengths > 0) & (past.balance > 0)
        groups = np.unique(past.group_of_row[asked.vectors.lengths > 0])
        return [cls._of(group, asked, past, vectors, usable) for group in groups.tolist()]

    @classmethod
    def _of(cls, group: int, asked: Rows, past: Past, vectors: tuple[Array, Array], usable: Array) -> Self:
        rows, photos = past.members[group], past.windows[group]
        lines, columns = asked.vectors.lengths[rows] > 0, usable[photos]
        links, rows, photos = past.links_of(group)[np.ix_(lines, columns)], rows[lines], photos[columns]
        here, there, balance = vectors[0][rows], vectors[1][photos], past.balance[photos]
        centre = (balance @ there + here.mean(axis=0)) / (balance.sum() + 1.2)
        about = centred(there, centre)
        cosines, among = centred(here, centre) @ about.T, about @ about.T
        days = past.photos.days[photos]
        gaps, gaps_among = _gaps(asked.days[rows], days), _gaps(days, days)
        np.fill_diagonal(gaps_among, 0)
        itself = asked.keys[rows, None] == past.photos.keys[photos]
        ridge = _ridge(cosines, among, balance, itself)
        lately = balance * _lately(past.shoots[photos], gaps)
        ridge_time = _ridge(_with_time(cosines, gaps), _with_time(among, gaps_among), lately, itself)
        return cls(rows, photos, links, here, there, centre, cosines, ridge, ridge_time)


def _gaps(days: Array, others: Array) -> Array:
    return np.nan_to_num(np.abs(np.subtract.outer(days, others).astype(np.float32)), nan=UNKNOWN_GAP_DAYS)


def _lately(shoots: Array, gaps: Array) -> Array:
    """Weights around one that fall with the number of shoots between a photo and the asked: habits drift."""
    if not len(shoots):
        return np.zeros(0, np.float32)
    nearest = np.unique(shoots[len(shoots) - 1 - gaps[:, ::-1].argmin(axis=1)])
    weights = (1 + np.abs(shoots - nearest[:, None]).min(axis=0) / 5) ** -1.2
    return np.asarray(weights / weights.mean(), np.float32)


def _with_time(cosines: Array, gaps: Array) -> Array:
    closeness = sum(
        weight * np.exp(-np.minimum(gaps / days, 50)) for weight, days in ((0.25, 0.03), (0.3, 1), (0.2, 30))
    )
    return np.asarray(0.6 * cosines + 0.4 * cosines**2 + closeness * (1 + cosines))


def _ridge(across: Array, among: Array, balance: Array, itself: Array) -> Array:
    system = among + np.diag(_RIDGE / np.sqrt(balance))
    lines, columns = np.nonzero(itself)
    units = np.zeros((len(balance), len(columns)), np.float32)
    units[columns, np.arange(len(columns))] = 1
    weights, inverse = np.vsplit(np.linalg.solve(system, np.hstack([across.T, units])).T, [len(across)])
    # A photo that is in its own window gets the weights that it would get if it were not.
    weights[lines] -= inverse * (weights[lines, columns] / inverse[np.arange(len(lines)), columns])[:, None]
    even = balance * ~itself
    rest = (1 - weights.sum(axis=1, keepdims=True)) * even / (even.sum(axis=1, keepdims=True) + 1e-9)
    return np.asarray(weights + rest)
