"""Tells a text that is about none of the labels.

The calibration has learned that nearly every text has some label, so it is sure of the least bad one. The ridge has
not. A text is on topic if, for some label, the product of the two is high.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from themecrawl.classify.arrays import Array
from themecrawl.classify.learning.examples import sigmoid

FEWEST_BACKGROUND = 20
"""Background documents, from which the threshold is chosen by them."""
_FEW_LABELS = 5
"""Up to this many labels, half of all new texts are expected to be off topic. More labels cover more of them."""
_GIVEN_UP = 0.22
"""Without background documents and with few labels: the share of on-topic texts that may go without a label."""
_ALWAYS_ENOUGH = (0.35, 0.55)
"""The threshold is never higher, with many labels and with few. Among few, an off-topic text scores more by chance."""
_SOFTNESS = 0.03


@dataclass(frozen=True, slots=True, eq=False)
class TopicGate:
    weights: Array
    """For each label, what its ridge score is multiplied by."""
    threshold: float

    @classmethod
    def learn(cls, weights: Array, members: Array, background: Array) -> Self:
        """From the held-out `topicality` of the documents with a label, and of those known to have none."""
        odds = min(1, _FEW_LABELS / len(weights))
        if not len(members):
            return cls(weights, 0)
        if len(background) >= FEWEST_BACKGROUND:
            # Whoever adds background documents expects off-topic texts, also among more labels.
            return cls(weights, _best_threshold(members, background, min(1, 2 * odds)))
        threshold = np.quantile(members, _GIVEN_UP * odds, method="lower")
        return cls(weights, float(min(threshold, np.interp(odds, (0, 1), _ALWAYS_ENOUGH))))

    def on_topic(self, targets: Array, probabilities: Array) -> Array:
        """For each document, a factor from 0 to 1 that is a half at the threshold."""
        found = topicality(self.weights, targets[:, : len(self.weights)], probabilities)
        return sigmoid((found - self.threshold) / _SOFTNESS)


def label_weights(frequency: Array, documents: int) -> Array:
    """A rare label's ridge scores are low. A label that nearly every document has scores high on any text."""
    is_telling = frequency < 0.95 * documents
    return np.asarray((1 + 2 / np.sqrt(frequency)) * (is_telling if is_telling.any() else 1))


def topicality(weights: Array, ridge_scores: Array, probabilities: Array) -> Array:
    """The Euclidean norm of each document's products, so that a text on two themes counts for both."""
    return np.asarray(np.linalg.norm((weights * ridge_scores * probabilities).clip(0), axis=1))


def _best_threshold(members: Array, background: Array, odds: float) -> float:
    """The one with the highest F1, if there are at least `odds` off-topic texts for each on-topic one."""
    weight = max(1, odds * len(members) / len(background))
    thresholds = np.linspace(0, 0.8, 81)
    # Soft counts keep the choice from hanging on a few documents.
    kept = sigmoid((members[:, None] - thresholds) / _SOFTNESS).sum(axis=0)
    wrong = sigmoid((background[:, None] - thresholds) / _SOFTNESS).sum(axis=0) * weight
    return float(thresholds[np.argmax(kept / (kept + wrong + len(members)))])
