"""Fits the ranker's two networks to lessons, by weighted log loss."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from scripts.ranker.lessons import Lesson
from tagwright.methods.default.ranker import Network, Ranker, shortlisted
from tagwright.methods.default.table import Table


@dataclass(frozen=True)
class Recipe:
    widths: tuple[int, int] = (64, 32)
    steps: int = 3_000
    batch: int = 1_024
    rate: float = 0.004
    decay: float = 0.15
    dropout: float = 0.1
    wrong_kept: float = 0.2
    without: tuple[str, ...] = ()
    """Prefixes of signals to leave out."""
    seed: int = 0


def fit(lessons: Sequence[Lesson], weights: Sequence[float], recipe: Recipe) -> Ranker:
    first = _network([(one.table, one.right) for one in lessons], weights, recipe, recipe.wrong_kept)
    return Ranker(first, _network([second_look(one, first) for one in lessons], weights, replace(recipe), 1))


def second_look(lesson: Lesson, first: Network) -> tuple[Table, np.ndarray]:
    at, shortlist = shortlisted(lesson.table, first.chances(lesson.table), lesson.agreement)
    return shortlist, lesson.right[at]


def _network(
    examples: list[tuple[Table, np.ndarray]], weights: Sequence[float], recipe: Recipe, wrong_kept: float
) -> Network:
    random = np.random.default_rng(recipe.seed)
    names = sorted({name for table, _ in examples for name in (*table.signals, *table.of_photos)})
    names = [name for name in names if not name.startswith(recipe.without)]
    signals, right, weight = _matrix(examples, weights, names, wrong_kept, random)
    drawn = random.choice(len(right), (recipe.steps, recipe.batch), p=weight / weight.sum())
    sample = signals[drawn[:50].ravel()]
    mean, scale = sample.mean(axis=0), sample.std(axis=0) + 0.15

    sizes = (len(names), *recipe.widths, 1)
    layers = [
        (random.standard_normal(shape) / shape[0] ** 0.5).astype(np.float32)
        for shape in zip(sizes, sizes[1:], strict=False)
    ]
    parameters = [*layers, *(np.zeros(size, np.float32) for size in sizes[1:])]
    momenta, squares = ([np.zeros_like(parameter) for parameter in parameters] for _ in range(2))
    for step, rows in enumerate(drawn, 1):
        inputs = (signals[rows] - mean) / scale
        if recipe.dropout:
            inputs *= (random.random(inputs.shape, np.float32) > recipe.dropout) / np.float32(
                1 - recipe.dropout
            )
        rate = recipe.rate * min(step / 50, 1 - step / recipe.steps)
        for parameter, slope, momentum, square in zip(
            parameters, _slopes(parameters, inputs, right[rows]), momenta, squares, strict=True
        ):
            momentum += 0.1 * (slope - momentum)
            square += 0.01 * (slope**2 - square)
            parameter -= rate * (
                momentum / (np.sqrt(square / (1 - 0.99**step)) + 1e-6)
                + recipe.decay * parameter * (parameter.ndim > 1)
            )

    first, second, last, first_bias, second_bias, last_bias = parameters
    first = first / scale[:, None]
    return Network(
        np.array(names),
        first,
        first_bias - mean @ first,
        second,
        second_bias,
        last[:, 0],
        last_bias + np.float32(np.log(wrong_kept)),
    )


def _slopes(parameters: list[np.ndarray], inputs: np.ndarray, right: np.ndarray) -> list[np.ndarray]:
    layers, biases = parameters[:3], parameters[3:]
    outputs = [inputs]
    for layer, bias in zip(layers[:-1], biases, strict=False):
        outputs.append(np.maximum(outputs[-1] @ layer + bias, 0))
    errors = [
        (0.5 + 0.5 * np.tanh((outputs[-1] @ layers[-1] + biases[-1]) / 2) - right[:, None]) / len(right)
    ]
    for layer, output in zip(layers[:0:-1], outputs[:0:-1], strict=True):
        errors.insert(0, errors[0] @ layer.T * (output > 0))
    return [
        *(output.T @ error for output, error in zip(outputs, errors, strict=True)),
        *(error.sum(axis=0) for error in errors),
    ]


def _matrix(
    examples: list[tuple[Table, np.ndarray]],
    weights: Sequence[float],
    names: list[str],
    wrong_kept: float,
    random: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    kept = [np.flatnonzero(right | (random.random(len(right)) < wrong_kept)) for _, right in examples]
    signals, columns, start = (
        np.zeros((sum(map(len, kept)), len(names)), np.float32),
        {n: i for i, n in enumerate(names)},
        0,
    )
    for (table, _), at in zip(examples, kept, strict=True):
        for source, rows in ((table.signals, at), (table.of_photos, table.rows[at])):
            if present := [name for name in source if name in columns]:
                signals[start : start + len(at), [columns[name] for name in present]] = np.array(
                    [source[name] for name in present], np.float32
                )[:, rows].T
        start += len(at)
    right = np.concatenate([right[at] for (_, right), at in zip(examples, kept, strict=True)])
    return signals, right.astype(np.float32), np.repeat(weights, [len(at) for at in kept])
