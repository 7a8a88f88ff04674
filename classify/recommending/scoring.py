"""Turns candidates' features into probabilities, by a shipped network whose last layer adapts to the user."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

from themecrawl.classify.recommending.arrays import Array, State, part
from themecrawl.ingest.arrays import read_arrays
from themecrawl.ingest.network import Network, check_features

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")

_WIDEST = 6
"""In standard deviations. One odd post must not throw the weights off."""


@dataclass(frozen=True, slots=True)
class Scaling:
    mean: Array
    spread: Array

    def apply(self, table: Array) -> Array:
        standardised: Array = (table - self.mean) / self.spread
        return standardised.clip(-_WIDEST, _WIDEST, out=standardised)


@dataclass(frozen=True, slots=True)
class Pretrained:
    """What `training.suggestions` makes, for folders or for tags."""

    feature_names: Sequence[str]
    scaling: Scaling
    network: Network

    def state(self) -> State:
        scaling = {"mean": self.scaling.mean, "spread": self.scaling.spread}
        return {"feature_names": list(self.feature_names), **scaling, **self.network.arrays()}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(state["feature_names"], Scaling(state["mean"], state["spread"]), Network.from_arrays(state))


@cache
def shipped(task: str, feature_names: tuple[str, ...]) -> Pretrained:
    """The package's weights for a task, which must have been trained on these features."""
    pretrained = Pretrained.from_state(part(task, read_arrays(WEIGHTS_FILE)))
    check_features(pretrained.feature_names, feature_names, "Run `python -m training.suggestions CORPORA`.")
    return pretrained


class Scorer:
    """An online logistic regression on the network's hidden units and inputs. It starts as the network's last layer.

    If `exclusive`, a post has one label, so the probabilities add up to 1 at most.
    """

    def __init__(self, pretrained: Pretrained, learning_rate: float, *, exclusive: bool) -> None:
        self._pretrained = pretrained
        self._learning_rate = learning_rate
        self._exclusive = exclusive
        network = pretrained.network
        for_inputs = np.zeros(len(pretrained.feature_names))
        self.weights: Array = np.concatenate([network.weights[-1][:, 0], for_inputs, network.biases[-1]])

    def probabilities(self, table: Array) -> Array:
        """One for each row of features."""
        return self._probabilities(self._regressors(table))

    def learn(self, table: Array, chosen: Array) -> None:
        """One step of gradient descent on the cross-entropy, given which of the candidates the user chose."""
        regressors = self._regressors(table)
        targets = chosen / max(1, chosen.sum()) if self._exclusive else chosen
        gradient = (self._probabilities(regressors) - targets) @ regressors
        self.weights -= self._learning_rate * gradient

    def _regressors(self, table: Array) -> Array:
        inputs = self._pretrained.scaling.apply(table)
        return np.concatenate([self._pretrained.network.hidden(inputs), inputs, np.ones((len(inputs), 1))], axis=1)

    def _probabilities(self, regressors: Array) -> Array:
        log_odds = (regressors @ self.weights).clip(-30, 30)
        probabilities: Array = 1 / (1 + np.exp(-log_odds))
        return probabilities / max(1, probabilities.sum()) if self._exclusive else probabilities
