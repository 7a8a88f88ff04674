"""Finds the labels that held-out scores contradict."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from themecrawl.classify.arrays import Array

if TYPE_CHECKING:  # Reading kept results needs none of the learning code, which is slow to import.
    from themecrawl.classify.evaluation.held_out import HeldOut

FEWEST_ARTICLES = 3
"""With fewer, too little of a label is left to learn from when one is held out."""
MOST_MISSING = 3
"""Labels that are proposed for one article."""
_WRONG_BELOW = 0.1
_MISSING_FROM = 0.5
_REPLACING_FROM = 0.2
"""Enough for the likeliest label, where all that an article has are wrong."""
_SMALLEST = 1e-6
_ROWS = 2000
"""Articles that are looked at together."""


@dataclass(frozen=True, slots=True)
class DoubtedLabel:
    label: str
    score: float
    """How likely the label is, to a model that has not seen the article."""


@dataclass(frozen=True, slots=True)
class Suspect:
    """An article whose labels and scores disagree."""

    number: int
    doubt: float
    """From 0 to 1. It ranks articles, and is no probability."""
    wrong: tuple[DoubtedLabel, ...]
    missing: tuple[DoubtedLabel, ...]


def suspects(held_out: "HeldOut") -> list[Suspect]:
    """The most doubtful first."""
    sizes = held_out.truth.sum(axis=0)
    found: list[Suspect] = []
    for start in range(0, len(held_out.numbers), _ROWS):
        found += _suspects_among(held_out, slice(start, start + _ROWS), sizes)
    return sorted(found, key=lambda suspect: (-suspect.doubt, suspect.number))


def _suspects_among(held_out: "HeldOut", rows: slice, sizes: Array) -> Iterator[Suspect]:
    has_evidence = sizes >= FEWEST_ARTICLES
    scores = held_out.scores[rows]
    truth = held_out.truth[rows].toarray() > 0
    is_given = truth & has_evidence
    is_denied = ~truth & has_evidence
    if held_out.unknown:
        is_denied &= ~held_out.unknown.take(rows).toarray()
    is_wrong = is_given & (scores < np.minimum(_WRONG_BELOW, held_out.thresholds))
    is_missing = is_denied & (scores >= _MISSING_FROM)
    loses_all = truth.any(axis=1) & (is_wrong == truth).all(axis=1)
    runner_up = scores.max(axis=1, where=is_denied, initial=_REPLACING_FROM, keepdims=True)
    is_missing |= loses_all[:, None] & is_denied & (scores >= runner_up)
    doubts = _doubts(scores, is_given, is_denied, sizes.clip(1) / len(held_out.numbers))

    def labels(row: int, columns: Array) -> tuple[DoubtedLabel, ...]:
        return tuple(DoubtedLabel(held_out.labels[column], round(float(scores[row, column]), 4)) for column in columns)

    for row in np.flatnonzero((is_wrong | is_missing).any(axis=1)).tolist():
        missing = np.flatnonzero(is_missing[row])
        likeliest = missing[np.argsort(-scores[row, missing], kind="stable")[:MOST_MISSING]]
        number = int(held_out.numbers[rows][row])
        wrong = np.flatnonzero(is_wrong[row])
        yield Suspect(number, round(float(doubts[row]), 6), labels(row, wrong), labels(row, likeliest))


def _doubts(scores: Array, is_given: Array, is_denied: Array, frequencies: Array) -> Array:
    """A given label speaks against an article by how far its score falls below the label's frequency.

    So a rare label, which always scores low, is no sign by itself. The least and the most surprising label count
    alike, which puts an article with only wrong labels before one with a wrong label among right ones.
    """
    scores = scores.clip(_SMALLEST, 1 - _SMALLEST)
    surprise = np.log(frequencies / scores)
    has_label = is_given.any(axis=1)
    most = np.where(has_label, surprise.max(axis=1, where=is_given, initial=-np.inf), 0)
    least = np.where(has_label, surprise.min(axis=1, where=is_given, initial=np.inf), 0)
    denial = -np.log1p(-scores.max(axis=1, where=is_denied, initial=0))
    log_odds = (most + least + denial) / 4
    return np.asarray(1 / (1 + np.exp(-log_odds)))
