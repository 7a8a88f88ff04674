"""How good suggestions were."""

import re
from collections.abc import Sequence
from statistics import fmean

TOP = 5

Outcome = tuple[Sequence[str], Sequence[str]]
"""The labels that a post got, and those that were suggested for it."""


def plain(tag: str) -> str:
    """The Discovery Challenge takes two tags for equal if their letters and digits are, in any case."""
    return re.sub(r"[\W_]+", "", tag).lower()


def f1(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall or 1)


def tag_scores(outcomes: Sequence[Outcome]) -> dict[str, float]:
    """The challenge's measure: precision and recall of the first five tags, each averaged over posts, and their F1."""
    sets = [(set(map(plain, given)) - {""}, set(map(plain, found[:TOP])) - {""}) for given, found in outcomes]
    rows = [
        (len(given & found) / (len(found) or 1), len(given & found) / len(given), len(found))
        for given, found in sets
        if given
    ]
    precision, recall, length = map(fmean, zip(*rows or [(0, 0, 0)], strict=True))
    return {"f1_at_5": f1(precision, recall), "precision": precision, "recall": recall, "tags_offered": length}


def folder_scores(outcomes: Sequence[Outcome]) -> dict[str, float]:
    """How often a folder of the post was the first suggestion, and among the first three."""
    return {
        f"top_{count}": fmean([not set(given).isdisjoint(found[:count]) for given, found in outcomes] or [0])
        for count in (1, 3)
    }
