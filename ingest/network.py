"""A small neural network with one output. scikit-learn trains it, and numpy alone runs it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from themecrawl.ingest.errors import ThemecrawlError

Array = NDArray[np.floating[Any]]


@dataclass(frozen=True, slots=True, eq=False)
class Network:
    """Layers with ReLU between them. With a single layer it is a logistic regression."""

    weights: Sequence[Array]
    """For each layer, a row for each input and a column for each unit: `MLPClassifier.coefs_`."""
    biases: Sequence[Array]
    """For each layer: `MLPClassifier.intercepts_`."""

    def hidden(self, features: Array) -> Array:
        """The last hidden layer's activations. The features are the last axis."""
        activations = features
        for weights, biases in zip(self.weights[:-1], self.biases[:-1], strict=True):
            activations = activations @ weights
            activations += biases
            np.maximum(activations, 0, out=activations)
        return activations

    def log_odds(self, features: Array) -> Array:
        """One for each row of features."""
        output: Array = self.hidden(features) @ self.weights[-1] + self.biases[-1]
        return output[..., 0]

    def with_scaling(self, mean: Array, spread: Array) -> Self:
        """The network for raw features, if this one was trained on `(features - mean) / spread`."""
        weights = self.weights[0] / spread[:, None]
        biases = self.biases[0] - mean @ weights
        return type(self)([weights, *self.weights[1:]], [biases, *self.biases[1:]])

    def arrays(self, prefix: str = "") -> dict[str, Array]:
        """The layers by name, for storing."""
        weights = {f"{prefix}weights {layer}": array for layer, array in enumerate(self.weights)}
        biases = {f"{prefix}biases {layer}": array for layer, array in enumerate(self.biases)}
        return weights | biases

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], prefix: str = "") -> Self:
        layers = range(sum(name.startswith(f"{prefix}weights ") for name in arrays))
        weights = [arrays[f"{prefix}weights {layer}"] for layer in layers]
        biases = [arrays[f"{prefix}biases {layer}"] for layer in layers]
        return cls(weights, biases)


def check_features(stored: Sequence[str], computed: Sequence[str], remedy: str) -> None:
    """Refuse weights that were trained on other features than the code computes, or on another order of them."""
    if list(stored) != list(computed):
        difference = ", ".join(sorted(set(stored) ^ set(computed))) or "their order"
        raise ThemecrawlError(f"The weights were trained on other features ({difference}). {remedy}")
