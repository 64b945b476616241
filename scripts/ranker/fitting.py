"""Fits the ranker to examples, by weighted log loss."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.special import expit

from scripts.ranker.examples import Examples
from tagwright.methods.default.ranker import Ranker

_BATCH = 512
_LEAST_SCALE = 0.3  # keeps a rare signal from being magnified


@dataclass(frozen=True)
class Recipe:
    widths: tuple[int, int] = (96, 32)
    steps: int = 6_000
    rate: float = 0.004
    decay: float = 0.15
    penalty: float = 0.0001
    without_set: str | None = None
    without_signals: tuple[str, ...] = ()
    """Prefixes of their names."""
    seed: int = 0


def fit(examples: Examples, recipe: Recipe) -> Ranker:
    random, weights = np.random.default_rng(recipe.seed), examples.weights.copy()
    if recipe.without_set:
        weights[examples.rows_of[recipe.without_set]] = 0
    draws = random.multinomial(recipe.steps * _BATCH, weights / weights.sum())
    batches = random.permutation(np.repeat(np.arange(len(weights)), draws)).reshape(-1, _BATCH)

    sample = examples.signals[batches[:60].ravel()]
    used = np.float32([not name.startswith(recipe.without_signals) for name in examples.names])
    mean, gain = sample.mean(axis=0), used / (sample.std(axis=0) + _LEAST_SCALE)
    noise = random.standard_normal((40 * _BATCH, len(used)), np.float32) * examples.blur_of_names

    network = _Network((len(used), *recipe.widths, 1), recipe, random)
    for rows in batches:
        blur = noise[random.integers(len(noise) - _BATCH) :][:_BATCH] * examples.blur[rows, None]
        network.learn((examples.signals[rows] - mean) * gain + blur, examples.right[rows])

    (first, second, last), biases = network.layers, network.biases
    first, names = first * gain[:, None], np.array(examples.names)
    return Ranker(names, first, biases[0] - mean @ first, second, biases[1], last[:, 0], biases[2])


class _Network:
    """Learns by Adam, at a rate that warms up and then falls to nothing."""

    def __init__(self, sizes: Sequence[int], recipe: Recipe, random: np.random.Generator) -> None:
        self.layers = [
            np.float32(random.normal(0, 0.7 / shape[0] ** 0.5, shape)) for shape in pairwise(sizes)
        ]
        self.biases = [np.zeros(size, np.float32) for size in sizes[1:]]
        self._state = [(each, np.zeros_like(each), np.zeros_like(each)) for each in self.layers + self.biases]
        self._recipe, self._steps = recipe, 0

    def learn(self, inputs: np.ndarray, right: np.ndarray) -> None:
        self._steps += 1
        rate = self._recipe.rate * min(self._steps / 50, 1 - self._steps / self._recipe.steps)
        for (parameter, momentum, square), slope in zip(
            self._state, self._slopes(inputs, right), strict=True
        ):
            momentum += 0.1 * (slope - momentum)
            square += 0.01 * (slope**2 - square)
            parameter -= rate * momentum / (np.sqrt(square / (1 - 0.99**self._steps)) + 1e-6)
        for layer in self.layers:
            layer *= 1 - rate * self._recipe.decay

    def _slopes(self, inputs: np.ndarray, right: np.ndarray) -> list[np.ndarray]:
        """Of the loss by each layer, then by each bias."""
        layers, outputs = self.layers, [inputs]
        for layer, bias in zip(layers[:-1], self.biases[:-1], strict=True):
            outputs.append(np.maximum(outputs[-1] @ layer + bias, 0))
        errors = [(expit(outputs[-1] @ layers[-1] + self.biases[-1]) - right[:, None]) / len(right)]
        for layer, output in zip(layers[:0:-1], outputs[:0:-1], strict=True):
            errors.insert(0, errors[0] @ layer.T * (output > 0))
        slopes = [
            output.T @ error + self._recipe.penalty * layer
            for output, error, layer in zip(outputs, errors, layers, strict=True)
        ]
        return slopes + [error.sum(axis=0) for error in errors]
