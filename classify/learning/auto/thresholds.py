"""The probability from which each label is chosen."""

import numpy as np

from themecrawl.classify.arrays import Array

_MACRO_WEIGHT = 1.25
"""How much macro-F1 counts beside micro-F1."""


def learn_thresholds(columns: Array, probabilities: Array, frequency: Array, documents: int) -> Array:
    """Those that maximise the expected micro-F1 plus a share of macro-F1, if the probabilities are right.

    Either F1 is highest when a label is chosen from half of that F1 on. A label's threshold lies between the two
    halves, the nearer to its own the more a single decision moves its own F1. Nothing is searched, so nothing overfits.
    """
    labels, beliefs, width = columns.ravel(), probabilities.ravel(), len(frequency)
    positives = frequency * len(columns) / documents
    thresholds = np.full(width, 0.4)
    for _ in range(5):
        chosen = beliefs >= thresholds[labels]
        right, sizes = np.bincount(labels, beliefs * chosen, width), np.bincount(labels, chosen, width) + positives
        micro = 2 * right.sum() / sizes.sum()
        own = (2 * right + micro / 2) / (sizes + 2)
        pull = _MACRO_WEIGHT * sizes.mean() / (sizes + 2)
        thresholds = ((micro + pull * own) / (1 + pull) / 2).clip(0.05)
    return thresholds
