"""A small neural network that scores candidates. It starts from shipped weights and takes one step with each post."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from themecrawl.classify.recommending.arrays import Array, State

_LAYERS = ("hidden", "hidden_bias", "output", "direct", "bias")
_WIDEST = 6
"""In standard deviations. One odd post must not throw the weights off."""


@dataclass(frozen=True, slots=True)
class Example:
    features: Array
    """A row for each candidate."""
    truth: Array
    """For each candidate, whether the user chose it."""


class Network:
    """If `exclusive`, the candidates' probabilities add up to 1 with that of "none of them"; else each is its own."""

    def __init__(self, state: State, *, exclusive: bool) -> None:
        self._state = {name: array.astype(np.float32) for name, array in state.items()}
        self._exclusive = exclusive

    @classmethod
    def untrained(cls, sample: Array, width: int, random: np.random.Generator, *, exclusive: bool) -> Self:
        inputs = sample.shape[1]
        weights = {
            "hidden": random.normal(size=(inputs, width)) / np.sqrt(inputs),
            "hidden_bias": np.zeros(width),
            "output": random.normal(size=width) / 10,
            "direct": np.zeros(inputs),
            "bias": np.full(1, -3.0),
        }
        scales = {"mean": sample.mean(axis=0), "spread": sample.std(axis=0) + 0.05}
        return cls(weights | scales | {f"{name}.noise": 0 * weights[name] + 1 for name in _LAYERS}, exclusive=exclusive)

    def state(self) -> State:
        return self._state

    def probabilities(self, features: Array) -> Array:
        return self._forward(features, np.zeros(len(features), np.intp))[2]

    def _forward(self, features: Array, posts: Array) -> tuple[Array, Array, Array]:
        own = self._state
        inputs = ((features - own["mean"]) / own["spread"]).clip(-_WIDEST, _WIDEST)
        hidden = np.maximum(inputs @ own["hidden"] + own["hidden_bias"], 0)
        odds = np.exp((hidden @ own["output"] + inputs @ own["direct"] + own["bias"]).clip(-30, 30))
        return inputs, hidden, odds / (1 + (np.bincount(posts, odds)[posts] if self._exclusive else odds))

    def step(self, examples: Sequence[Example], rate: float, decay: float = 0) -> None:
        """One step of RMSprop on the cross-entropy."""
        posts = np.arange(len(examples)).repeat([len(example.truth) for example in examples])
        truth = np.concatenate([example.truth for example in examples]).astype(np.float32)
        if self._exclusive:
            truth /= np.maximum(np.bincount(posts, truth), 1)[posts]
        inputs, hidden, found = self._forward(np.vstack([example.features for example in examples]), posts)
        error = ((found - truth) / len(examples)).astype(np.float32)
        blame = error[:, None] * self._state["output"] * (hidden > 0)
        slopes = (inputs.T @ blame, blame.sum(axis=0), error @ hidden, error @ inputs, error.sum(keepdims=True))
        for name, slope in zip(_LAYERS, slopes, strict=True):
            weights, noise = self._state[name], self._state[f"{name}.noise"]
            slope += decay * weights * (name != "bias")
            # The noise is kept as that of one example, so steps of any batch size share it.
            noise += 0.01 * (len(examples) * slope**2 - noise)
            weights -= rate * slope / (np.sqrt(noise / len(examples)) + 1e-3)
