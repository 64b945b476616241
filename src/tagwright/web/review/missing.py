"""Ranks photos by how likely they are to be missing one keyword, from as few as no examples."""

import numpy as np
import polars as pl

from tagwright.keywords import Keyword, leaf
from tagwright.photo import Array, Batch

_MOST_EXAMPLES, _BACKGROUND = 300, 500
_RIDGE = 0.5
_UNLABELLED_WEIGHT = 0.3
"""A photo without the keyword probably does not show it; one that was rejected surely does not."""


def likelihoods(
    photos: Batch, vectors: Array, has: Array, rejected: Array, keyword: Keyword, meaning: Array | None
) -> Array:
    """One score a photo, in standard deviations. `vectors` go by the photos' `number`.

    It adds up likeness to the examples, the match of the picture to the word's `meaning`, the keyword's
    share of the shoot, and a mention in the photo's text or path.
    """
    numbers = photos["number"].to_numpy()
    seen = numbers < len(vectors)
    seen[seen] = np.einsum("ij,ij->i", vectors, vectors)[numbers[seen]] > 0
    scores: Array = (
        _in_shoot(photos["shoot"].to_numpy(), has, rejected) * 2 + _mentioned(photos, keyword) * 2.0
    )
    background = vectors[_spread(numbers[seen & ~has & ~rejected], _BACKGROUND)]
    if len(background) < 2:
        return scores
    shown, refused = (vectors[_spread(numbers[seen & mask], _MOST_EXAMPLES)] for mask in (has, rejected))
    directions = [] if meaning is None else [meaning]
    if len(shown) or len(refused):
        directions.append(_probe(shown, refused, background))
    if directions:
        direction = sum(each / ((background @ each).std() + 1e-9) for each in directions)
        looks = (vectors @ direction)[numbers[seen]]
        scores[seen] += (looks - looks.mean()) / (looks.std() + 1e-9)
    return scores


def _probe(shown: Array, refused: Array, background: Array) -> Array:
    """Ridge regression, solved over the examples, which are fewer than the dimensions."""
    sizes = [len(shown), len(refused), len(background)]
    examples = np.concatenate([shown, refused, background]) - background.mean(axis=0)
    targets, weights = np.repeat([1, -0.3, 0], sizes), np.repeat([1, 1, _UNLABELLED_WEIGHT], sizes)
    gram = examples @ examples.T
    gram[np.diag_indices_from(gram)] += _RIDGE / weights
    return np.asarray(np.linalg.solve(gram, targets.astype(np.float32)) @ examples)


def _in_shoot(shoots: Array, has: Array, rejected: Array) -> Array:
    confirmed, refused, size = (np.bincount(shoots, weights) for weights in (has, rejected, None))
    return np.asarray(
        (confirmed / (1 + confirmed + refused + _UNLABELLED_WEIGHT * (size - confirmed)))[shoots]
    )


def _mentioned(photos: Batch, keyword: Keyword) -> Array:
    pattern = rf"(?i)(^|[\W_]){pl.escape_regex(leaf(keyword))}($|[\W_])"
    found = pl.col("id", "title", "description").str.contains(pattern).fill_null(False)
    return photos.select(pl.any_horizontal(found)).to_series().to_numpy()


def _spread(numbers: Array, most: int) -> Array:
    return numbers[:: len(numbers) // most + 1]
