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
    width = len(frequency)
    positives = frequency * len(columns) / documents
    labels = columns.ravel()
    probabilities = probabilities.ravel()
    thresholds = np.full(width, 0.4)
    for _ in range(5):
        chosen = probabilities >= thresholds[labels]
        right = np.bincount(labels, probabilities * chosen, width)
        chosen_and_true = np.bincount(labels, chosen, width) + positives
        micro_f1 = 2 * right.sum() / chosen_and_true.sum()
        label_f1 = (2 * right + micro_f1 / 2) / (chosen_and_true + 2)
        label_weight = _MACRO_WEIGHT * chosen_and_true.mean() / (chosen_and_true + 2)
        thresholds = ((micro_f1 + label_weight * label_f1) / (1 + label_weight) / 2).clip(0.05)
    return thresholds
