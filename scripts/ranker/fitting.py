"""Fits the ranker to examples, by weighted log loss."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.special import expit

from scripts.ranker.directions import direction
from scripts.ranker.examples import Examples
from tagwright.methods.default.ranker import Ranker

_BATCH = 512
_LEAST_SCALE = 0.3  # keeps a rare signal from being magnified


@dataclass(frozen=True)
class Recipe:
    networks: int = 3
    """One alone is about as accurate, but what it makes of a rare habit depends on its seed."""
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
    randoms = np.random.default_rng(recipe.seed).spawn(recipe.networks)
    networks = [_fit_one(examples, recipe, random) for random in randoms]
    return Ranker(np.array(examples.names), *map(np.stack, zip(*networks, strict=True)))


def _fit_one(examples: Examples, recipe: Recipe, random: np.random.Generator) -> list[np.ndarray]:
    """Its weights and biases in the ranker's order, taking the signals as they are."""
    weights = examples.weights.copy()
    if recipe.without_set:
        weights[examples.rows_of[recipe.without_set]] = 0
    draws = random.multinomial(recipe.steps * _BATCH, weights / weights.sum())
    batches = random.permutation(np.repeat(np.arange(len(weights)), draws)).reshape(-1, _BATCH)

    sample = examples.signals[batches[:60].ravel()]
    used = np.float32([not name.startswith(recipe.without_signals) for name in examples.names])
    mean, gain = sample.mean(axis=0), used / (sample.std(axis=0) + _LEAST_SCALE)
    noise = random.standard_normal((40 * _BATCH, len(used)), np.float32) * examples.blur_of_names

    network = _Network(np.float32([*map(direction, examples.names)]), recipe, random)
    for rows in batches:
        blur = noise[random.integers(len(noise) - _BATCH) :][:_BATCH] * examples.blur[rows, None]
        network.learn((examples.signals[rows] - mean) * gain + blur, examples.right[rows])

    (first, second, last), biases = network.layers, network.biases
    first = first * gain[:, None]
    return [first, biases[0] - mean @ first, second, biases[1], last[:, 0], biases[2]]


class _Network:
    """Learns by Adam, at a rate that warms up and then falls to nothing.

    Half of the hidden units raise the score and half lower it. Each weight keeps the sign that makes every
    path from a signal to the score go in that signal's direction.
    """

    def __init__(self, directions: np.ndarray, recipe: Recipe, random: np.random.Generator) -> None:
        units = [directions, *(np.resize(np.float32([1, -1]), width) for width in (*recipe.widths, 1))]
        self._signs = [np.outer(*neighbours) for neighbours in pairwise(units)]
        self.layers = []
        for signs in self._signs:
            free = np.float32(random.normal(0, 0.7 / len(signs) ** 0.5, signs.shape))
            self.layers.append(np.where(signs == 0, free, 0.6 * signs * np.abs(free)))
        self.biases = [np.zeros(len(each), np.float32) for each in units[1:]]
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
        for layer, signs in zip(self.layers, self._signs, strict=True):
            layer *= np.float32(1 - rate * self._recipe.decay) * (layer * signs >= 0)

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
