"""Weighs names and articles together, and joins the labels into groups."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from themecrawl.classify.arrays import Array
from themecrawl.classify.matching.names import LabelName

FEWEST_ARTICLES = 3
"""A label with fewer is matched by its name alone."""

# The similarity of their articles that two labels need.
_SAME_NAME = 0.4
_SIMILAR_NAME = 0.65
_OTHER_SITE = 0.8
_SAME_SITE = 0.97
_HIGHEST = 1.05
"""The similarity is an estimate, and what it has beyond this is chance."""

_NEIGHBOURS = 30
_FEWEST_WITHOUT_NAME = 5
_FEWEST_ON_SAME_SITE = 15
_NAME_MARGIN = 0.01


@dataclass(frozen=True, slots=True)
class LabelProfile:
    path: tuple[str, ...]
    name: LabelName
    members: frozenset[int]
    sites: frozenset[str]

    def is_above(self, other: "LabelProfile") -> bool:
        return other.path[: len(self.path)] == self.path

    def is_namesake(self, other: "LabelProfile") -> bool:
        """Their parents must agree too: "Sport > News" is not "Politics > News"."""
        parents = {self.path[:-1], other.path[:-1]} - {()}
        return self.name.singular == other.name.singular and len(parents) < 2


@dataclass(frozen=True, slots=True)
class LabelGroup:
    columns: list[int]
    score: float


def group_labels(labels: Sequence[LabelProfile], similarity: Array) -> list[LabelGroup]:
    """The groups, the surest first. `similarity` covers the first labels, which are those with enough articles.

    Two groups join only if each label of one may mean the same as each of the other, so likenesses form no chains.
    """
    evidence = _PairEvidence(labels, similarity)
    margins = {pair: evidence.margin(*pair) for pair in set(evidence.candidates())}
    group_of = {column: [column] for column in range(len(labels))}
    for one, other in sorted(margins, key=lambda pair: (-margins[pair], pair)):
        first = group_of[one]
        second = group_of[other]
        if margins[one, other] >= 0 and first is not second and evidence.allows(first, second):
            first += second
            group_of |= dict.fromkeys(second, first)
    groups = [
        LabelGroup(sorted(columns), evidence.score(columns))
        for column, columns in group_of.items()
        if len(columns) > 1 and column == columns[0]
    ]
    return sorted(groups, key=lambda group: -group.score)


@dataclass(frozen=True, slots=True)
class _PairEvidence:
    labels: Sequence[LabelProfile]
    similarity: Array

    def candidates(self) -> Iterator[tuple[int, int]]:
        namesakes = defaultdict(list)
        for column, label in enumerate(self.labels):
            namesakes[label.name.singular].append(column)
        for group in namesakes.values():
            yield from combinations(group, 2)
        for one, similarities in enumerate(self.similarity):
            for other in np.argsort(-similarities)[:_NEIGHBOURS].tolist():
                if other != one and similarities[other] >= _SIMILAR_NAME:
                    yield min(one, other), max(one, other)

    def allows(self, first: list[int], second: list[int]) -> bool:
        margins = []
        for one, other in product(first, second):
            margin = self.margin(one, other)
            are_rivals = self._is_measured(one, other) and self.labels[one].sites & self.labels[other].sites
            if margin == -np.inf or (margin < 0 and are_rivals):
                return False
            margins.append(margin)
        return sum(margins) >= 0

    def score(self, columns: list[int]) -> float:
        """The articles' mean similarity. A group that rests on names alone has what a shared name is taken for."""
        measured = [self.similarity[pair] for pair in combinations(columns, 2) if self._is_measured(*pair)]
        return float(np.clip(np.mean(measured), 0, 1)) if measured else _OTHER_SITE

    def margin(self, one: int, other: int) -> float:
        """By how much the two are more alike than they must be."""
        first = self.labels[one]
        second = self.labels[other]
        if first.is_above(second) or second.is_above(first) or first.name.differs_in_number(second.name):
            return -np.inf
        if self._is_measured(one, other):
            return min(float(self.similarity[one, other]), _HIGHEST) - _needed(first, second)
        # A name alone counts for little: enough to join a group in which one other label has it.
        return _NAME_MARGIN if first.is_namesake(second) else -_NAME_MARGIN / 2

    def _is_measured(self, one: int, other: int) -> bool:
        return max(one, other) < len(self.similarity)


def _needed(first: LabelProfile, second: LabelProfile) -> float:
    """An editor who keeps two themes on one site usually means two things, so that takes the most evidence."""
    smaller = min(len(first.members), len(second.members))
    if first.is_namesake(second):
        return 0.0 if first.name.spelling == second.name.spelling else _SAME_NAME
    if first.sites & second.sites:
        # Editors pick one of two synonyms, while they give related themes together.
        are_alternatives = len(first.members & second.members) <= smaller / 10
        has_evidence = smaller >= _FEWEST_ON_SAME_SITE or first.name.resembles(second.name)
        return _SAME_SITE if are_alternatives and has_evidence else np.inf
    if first.name.resembles(second.name):
        return _SIMILAR_NAME
    return _OTHER_SITE if smaller >= _FEWEST_WITHOUT_NAME else _HIGHEST + _NAME_MARGIN
