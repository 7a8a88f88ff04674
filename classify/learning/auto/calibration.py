"""One small model, shared by all labels, that turns a candidate's signs into a probability."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from themecrawl.classify.arrays import Array
from themecrawl.classify.blas import one_core
from themecrawl.classify.learning.examples import sigmoid

_PRIOR = (5.0, 4.0, 2.0, -1.5)
"""The weights of the first signs, before any data: what lets two documents a label be enough."""
_PRIOR_STRENGTH = 1.5
_UNITS, _BATCH, _EPOCHS, _MOST_STEPS = 48, 512, 20, 1500
_RATE, _DECAY = 0.01, 10.0
_FEWEST_POSITIVES = 300
"""Below this, the hidden layer would learn only noise."""


@dataclass(frozen=True, slots=True, eq=False)
class Calibration:
    """A logistic regression, and one hidden layer that learns what it misses."""

    linear: Array
    hidden: Array
    output: Array

    @classmethod
    @one_core()
    def learn(cls, signs: Array, truth: Array) -> Self:
        random = np.random.default_rng(0)
        # Most candidates are plainly wrong. A weighted sample of those says as much as all of them.
        prior = np.pad(np.array(_PRIOR, np.float32), (0, signs.shape[1] - len(_PRIOR)))
        rough = _logistic(signs[:: len(signs) // 20_000 + 1], truth[:: len(signs) // 20_000 + 1], np.ones(1), prior)
        chance = np.where(truth > 0, 1, (30 * sigmoid(signs @ rough)).clip(0.05 if len(signs) > 20_000 else 1, 1))
        kept = random.random(len(signs)) < chance
        signs, truth, weights = signs[kept], truth[kept], (1 / chance[kept]).astype(np.float32)
        linear = _logistic(signs, truth, weights, prior)
        if truth.sum() < _FEWEST_POSITIVES:
            return cls(linear, np.zeros((len(linear), 0), np.float32), np.zeros(0, np.float32))
        return cls(linear, *_hidden_layer(signs, signs @ linear, truth, weights, random))

    def __call__(self, signs: Array) -> Array:
        flat = signs.reshape(-1, signs.shape[-1])
        logits = flat @ self.linear + np.maximum(flat @ self.hidden, 0) @ self.output
        return sigmoid(logits.astype(np.float64)).reshape(signs.shape[:-1])


def _logistic(signs: Array, truth: Array, weights: Array, prior: Array) -> Array:
    """Newton's method with a Gaussian prior, halving any step that does not help."""

    def loss(linear: Array) -> float:
        logits = signs @ linear
        fit = (weights * (np.logaddexp(0, logits) - truth * logits)).sum(dtype=np.float64)
        return float(fit + _PRIOR_STRENGTH / 2 * ((linear - prior) ** 2).sum())

    linear, least = prior, loss(prior)
    for _ in range(30):
        belief = sigmoid(signs @ linear)
        slope = signs.T @ (weights * (belief - truth)).astype("f4") + _PRIOR_STRENGTH * (linear - prior)
        curvature = (signs.T * (weights * belief * (1 - belief)).astype("f4")) @ signs
        step = np.linalg.solve(curvature + _PRIOR_STRENGTH * np.eye(len(prior)), slope).astype(np.float32)
        while (reached := loss(linear - step)) > least and np.abs(step).max() > 1e-4:
            step /= 2
        linear, least, gain = linear - step, reached, least - reached
        if gain < 1e-4 * least:
            break
    return linear


def _hidden_layer(
    signs: Array, base: Array, truth: Array, weights: Array, random: np.random.Generator
) -> tuple[Array, Array]:
    """Adam on standardised signs, with a rate that falls to zero."""
    is_bias = (signs == 1).all(axis=0)
    centre, spread = np.where(is_bias, 0, signs.mean(axis=0)), np.where(is_bias, 1, signs.std(axis=0).clip(0.05))
    inputs = (signs - centre) / spread
    layers = np.zeros((signs.shape[1] + 1, _UNITS), np.float32)
    hidden, output = layers[:-1], layers[-1]
    hidden[:] = random.standard_normal(hidden.shape) * signs.shape[1] ** -0.5
    momentum, scale = np.zeros_like(layers), np.zeros_like(layers)
    steps = min(_MOST_STEPS, _EPOCHS * len(signs) // _BATCH + 100)
    for step in range(1, steps + 1):
        rows = random.integers(len(signs), size=_BATCH)
        batch = inputs[rows]
        active = np.maximum(batch @ hidden, 0)
        error = weights[rows] * (sigmoid(base[rows] + active @ output) - truth[rows]) / _BATCH
        slope = np.vstack(((batch.T * error) @ (active > 0).astype(np.float32) * output, error @ active))
        slope += _DECAY / len(signs) * layers
        momentum += 0.1 * (slope - momentum)
        scale += 0.01 * (slope**2 - scale)
        layers -= _RATE * (1 - step / steps) * momentum / (np.sqrt(scale / (1 - 0.99**step)) + 1e-8)
    unscaled = hidden / spread[:, None]
    unscaled[np.argmax(is_bias)] -= centre @ unscaled
    return unscaled.astype(np.float32), output.copy()
