"""Fits the ranker's two networks to lessons, by weighted log loss."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from scripts.ranker.lessons import Lesson
from tagwright.methods.default.ranker import Network, Ranker, shortlisted
from tagwright.methods.default.table import Table

_BATCH = 512


@dataclass(frozen=True)
class Recipe:
    widths: tuple[int, int] = (64, 32)
    steps: int = 2_000
    rate: float = 0.004
    decay: float = 0.15
    penalty: float = 0.0003
    wrong_kept: float = 0.2
    """The share of wrong candidates that are learned from."""
    second_widths: tuple[int, int] = (32, 16)
    second_steps: int = 1_500
    second_penalty: float = 0.002
    without: tuple[str, ...] = ()
    """Prefixes of the signals to leave out."""
    seed: int = 0


class Example(NamedTuple):
    table: Table
    right: np.ndarray
    logits: np.ndarray
    """What the network adds to."""


def fit(
    lessons: Sequence[Lesson], weights: Sequence[float], blurs: Sequence[float], recipe: Recipe
) -> Ranker:
    """A lesson's blur is the noise on its signals, which keeps a small set from being learned by heart."""
    examples = [Example(one.table, one.right, np.zeros(len(one.right))) for one in lessons]
    first = _network(examples, weights, blurs, recipe)
    examples = []
    for one in lessons:
        logits = first.logits(one.table)
        at, shortlist = shortlisted(one.table, logits, one.agreement)
        examples.append(Example(shortlist, one.right[at], logits[at]))
    recipe = replace(
        recipe,
        widths=recipe.second_widths,
        steps=recipe.second_steps,
        penalty=recipe.second_penalty,
        wrong_kept=0.5,
    )
    return Ranker(first, _network(examples, weights, blurs, recipe))


def _network(
    examples: list[Example], weights: Sequence[float], blurs: Sequence[float], recipe: Recipe
) -> Network:
    random = np.random.default_rng(recipe.seed)
    of_photos = {name for one in examples for name in one.table.of_photos}
    names = sorted(of_photos.union(*(one.table.signals for one in examples)))
    names = [name for name in names if not name.startswith(recipe.without)]
    kept = [
        np.flatnonzero(one.right | (random.random(len(one.right)) < recipe.wrong_kept)) for one in examples
    ]
    signals = _matrix(examples, kept, names)
    right = np.concatenate([one.right[at] for one, at in zip(examples, kept, strict=True)])
    start = np.concatenate([one.logits[at] for one, at in zip(examples, kept, strict=True)]) - np.log(
        recipe.wrong_kept
    )
    weight, blur, start = (
        np.float32(values) for values in (*(np.repeat(v, [*map(len, kept)]) for v in (weights, blurs)), start)
    )

    batches = random.permutation(
        np.repeat(
            np.arange(len(right)), random.multinomial(recipe.steps * _BATCH, weight / weight.sum(dtype=float))
        )
    ).reshape(-1, _BATCH)
    sample = signals[batches[:60].ravel()]
    mean, scale = sample.mean(axis=0), sample.std(axis=0) + 0.3
    noise = np.float32(
        random.standard_normal((40 * _BATCH, len(names))) * np.where(np.isin(names, [*of_photos]), 1.5, 1)
    )

    sizes = (len(names), *recipe.widths, 1)
    layers = [np.float32(0.7 * random.standard_normal(shape) / shape[0] ** 0.5) for shape in pairwise(sizes)]
    biases = [np.zeros(size, np.float32) for size in sizes[1:]]
    optimiser = _Adam([*layers, *biases])
    for step, rows in enumerate(batches, 1):
        inputs = (signals[rows] - mean) / scale + noise[random.integers(39 * _BATCH) :][:_BATCH] * blur[
            rows, None
        ]
        rate = recipe.rate * min(step / 50, 1 - step / recipe.steps)
        optimiser.step(_slopes(layers, biases, inputs, start[rows], right[rows], recipe.penalty), rate)
        for layer in layers:
            layer *= 1 - rate * recipe.decay

    first = layers[0] / scale[:, None]
    return Network(
        np.array(names), first, biases[0] - mean @ first, layers[1], biases[1], layers[2][:, 0], biases[2]
    )


class _Adam:
    def __init__(self, parameters: list[np.ndarray]) -> None:
        self._state = [
            (parameter, np.zeros_like(parameter), np.zeros_like(parameter)) for parameter in parameters
        ]
        self._steps = 0

    def step(self, slopes: list[np.ndarray], rate: float) -> None:
        self._steps += 1
        for (parameter, momentum, square), slope in zip(self._state, slopes, strict=True):
            momentum += 0.1 * (slope - momentum)
            square += 0.01 * (slope**2 - square)
            parameter -= rate * momentum / (np.sqrt(square / (1 - 0.99**self._steps)) + 1e-6)


def _slopes(
    layers: list[np.ndarray],
    biases: list[np.ndarray],
    inputs: np.ndarray,
    start: np.ndarray,
    right: np.ndarray,
    penalty: float,
) -> list[np.ndarray]:
    """Of the loss by each layer, then by each bias."""
    outputs = [inputs]
    for layer, bias in zip(layers[:-1], biases[:-1], strict=True):
        outputs.append(np.maximum(outputs[-1] @ layer + bias, 0))
    errors = [(expit(outputs[-1] @ layers[-1] + biases[-1] + start[:, None]) - right[:, None]) / len(right)]
    for layer, output in zip(layers[:0:-1], outputs[:0:-1], strict=True):
        errors.insert(0, errors[0] @ layer.T * (output > 0))
    slopes = [
        output.T @ error + penalty * layer
        for output, error, layer in zip(outputs, errors, layers, strict=True)
    ]
    return slopes + [error.sum(axis=0) for error in errors]


def _matrix(examples: list[Example], kept: list[np.ndarray], names: list[str]) -> np.ndarray:
    """A row for each kept pair, a column for each name."""
    columns, ends = {name: column for column, name in enumerate(names)}, np.cumsum([*map(len, kept)])
    signals = np.zeros((ends[-1], len(names)), np.float32)
    for (table, _, _), at, block in zip(examples, kept, np.split(signals, ends[:-1]), strict=True):
        for source, rows in ((table.signals, at), (table.of_photos, table.rows[at])):
            if present := [name for name in source if name in columns]:
                block[:, [columns[name] for name in present]] = np.array(
                    [source[name] for name in present], np.float32
                )[:, rows].T
    return signals
