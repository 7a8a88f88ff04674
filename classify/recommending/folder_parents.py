"""Where a parent stands among the suggestions: after its best child, unless the user really files there."""

from dataclasses import replace

from themecrawl.classify.recommending.folder_history import FolderHistory
from themecrawl.classify.recommending.history import NOBODY
from themecrawl.classify.recommending.posts import Suggestion
from themecrawl.ingest.labels import SEPARATOR, split_label

_LEAST_OWN_SHARE = 0.05
"""The user really files in a folder that itself holds this share of all that is in and below it."""
_TIE = 0.6
"""Siblings tie when the second is at least this likely, measured against the first."""
_LEAST_TIED = 0.3
"""Both together must be this likely."""
_STILL_IN_THE_RACE = 0.03


def children_first(tree: FolderHistory, ranking: list[Suggestion]) -> list[Suggestion]:
    """Move each folder that only holds other folders behind the best of them, and hand that one its score."""
    ranking = list(ranking)
    parents = set(tree.parents.values.tolist())
    for position in reversed(range(len(ranking))):
        parent = ranking[position]
        if tree.numbers[parent.label] not in parents:
            continue
        prefix = parent.label + SEPARATOR
        best = next((place for place, other in enumerate(ranking) if other.label.startswith(prefix)), position)
        if best > position and not _is_filed_in(tree, parent.label):
            child = ranking.pop(best)
            ranking[position] = replace(child, score=parent.score, preselected=parent.preselected)
            ranking.insert(best, replace(parent, score=child.score, preselected=False))
    return ranking


def _is_filed_in(tree: FolderHistory, label: str) -> bool:
    own = tree.sizes.values[tree.numbers[label]]
    below = [other.startswith(label + SEPARATOR) for other in tree.labels]
    return bool(own > _LEAST_OWN_SHARE * (own + tree.sizes.values[below].sum()))


def with_parent_of_tie(tree: FolderHistory, ranking: list[Suggestion], worded_alike: bool) -> list[Suggestion]:
    """Where the best two are siblings that tie, offer their parent after them."""
    first, second, *others = ranking
    folder = tree.numbers[first.label]
    parent = tree.parents.values[folder]
    are_siblings = parent != NOBODY and parent == tree.parents.values[tree.numbers[second.label]]
    is_tie = worded_alike or (second.score >= _TIE * first.score and first.score + second.score >= _LEAST_TIED)
    has_subject = tree.branches()[folder] != folder
    if not (are_siblings and is_tie and has_subject):
        return ranking
    label = tree.labels[parent]
    score = next((other.score for other in others if other.label == label), 0.0)
    reason = f"{split_label(first.label)[-1]} and {split_label(second.label)[-1]} fit alike"
    others = [other for other in others if other.label != label]
    place = 1 if others and others[0].score > max(score, _STILL_IN_THE_RACE) else 0
    others.insert(place, Suggestion(label, score, reason))
    return [first, second, *others]
