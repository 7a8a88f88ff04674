"""Each document's likeliest labels, and the features from which the calibration judges them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from themecrawl.classify.arrays import Array, Sparse
from themecrawl.classify.learning.auto.features import Design
from themecrawl.classify.learning.auto.keywords import Keywords
from themecrawl.classify.learning.auto.names import LabelNames, NameSimilarity

MOST = 32
"""Candidates for a document."""
_CACHED_ROWS = 128
"""The features of this many documents fit the processor's cache."""


@dataclass(frozen=True, slots=True, eq=False)
class Candidates:
    """Each array is documents by candidates, or broadcasts to that. The highest ridge score comes first."""

    columns: Array
    frequency: Array
    """The other training documents that have the label."""
    features: dict[str, Array]

    def table(self, names: Sequence[str]) -> Array:
        """Documents by candidates by the named features."""
        return np.stack(np.broadcast_arrays(*(self.features[name] for name in names)), axis=2, dtype=np.float32)


@dataclass(frozen=True, slots=True, eq=False)
class LabelStatistics:
    """What training showed about the labels."""

    frequency: Array
    together: Array
    """Labels by labels: the documents that have both. Zero on the diagonal."""
    parent_target: Array
    """The ridge target for everything in the label's parent folder; -1 at the top."""
    parent_label: Array
    """The parent folder as a label; -1 if it is none."""
    rare_boost: float = 2.0
    """The ridge gives rare labels low scores. They are raised by up to this factor when candidates are picked."""


@dataclass(frozen=True, slots=True, eq=False)
class Shortlister:
    names: LabelNames
    keywords: Keywords
    statistics: LabelStatistics

    def candidates(self, design: Design, targets: Array, truth: Sparse | None = None) -> Iterator[Candidates]:
        """The candidates of a few documents at a time, from their ridge scores for all targets.

        A training document's own labels, its `truth`, are taken out of every count. Otherwise the calibration would
        learn to read them from the counts, and rare labels would fail on new documents.
        """
        stems = design.stems()
        similarity = self.names.similarity(design, stems)
        for start in range(0, max(len(design), 1), _CACHED_ROWS):
            rows = slice(start, start + _CACHED_ROWS)
            own = None if truth is None else truth[rows].toarray()
            yield self._describe(targets[rows], similarity.take(rows), stems[rows], own)

    def _describe(self, targets: Array, similarity: NameSimilarity, stems: Sparse, truth: Array | None) -> Candidates:
        statistics = self.statistics
        counts = statistics.frequency[None] if truth is None else statistics.frequency - truth
        columns = self._pick(targets[:, : counts.shape[1]], similarity, counts)
        score = _at(targets, columns)
        frequency = _at(counts, columns)
        own = None if truth is None else _at(truth, columns)
        features = _score_features(score, frequency)
        features |= _name_features(similarity, columns, features["rarity"])
        features |= self._tree_features(targets, similarity.spelling, columns, counts)
        features |= self.keywords.features(stems, columns, frequency, own)
        features |= self._co_occurrence_features(columns, score.clip(0, 1), frequency, own)
        features["length"] = np.log1p(np.diff(stems.indptr)[:, None]) / 3 - 1.3
        return Candidates(columns, frequency, features)

    def _pick(self, scores: Array, similarity: NameSimilarity, counts: Array) -> Array:
        boosted = scores * (1 + self.statistics.rare_boost / np.sqrt(counts.clip(1)))
        promise = boosted + 0.1 * similarity.words + similarity.spelling + 0.3 * similarity.meaning
        columns = np.argpartition(-promise, min(MOST, scores.shape[1]) - 1, axis=1)[:, :MOST]
        return _at(columns, np.argsort(-_at(scores, columns), axis=1, kind="stable"))

    def _tree_features(self, targets: Array, spelling: Array, columns: Array, counts: Array) -> dict[str, Array]:
        """How the candidate's parent, siblings and children fare."""
        parent_target = self.statistics.parent_target[columns]
        parent_label = self.statistics.parent_label[columns]
        grandparent_target = np.where(parent_label < 0, -1, self.statistics.parent_target[parent_label])
        is_top = parent_target < 0
        is_other = ~np.eye(columns.shape[1], dtype=bool)
        siblings = (parent_target[:, :, None] == parent_target[:, None, :]) & is_other
        children = parent_label[:, None, :] == columns[:, :, None]
        score = _at(targets, columns)
        name = 3 * _at(spelling, columns)
        parent = np.where(is_top, 0, _at(targets, parent_target))
        share_of_documents = _at(counts, columns) / _at(counts, parent_label).clip(1)
        return {
            "parent": parent,
            "has no parent": is_top,
            "grandparent": np.where(grandparent_target < 0, parent, _at(targets, grandparent_target)),
            "share of the parent": (score / parent.clip(0.05)).clip(0, 1.5) * ~is_top,
            "share of the parent's documents": share_of_documents.clip(0, 1) * (parent_label >= 0),
            "gap to the best sibling": score - _highest(score, siblings),
            "best child": _highest(score, children),
            "has children": np.isin(columns, self.statistics.parent_label),
            "parent's name": 3 * _at(spelling, parent_label) * (parent_label >= 0),
            "gap to the best sibling's name": name - _highest(name, siblings),
            "best child's name": _highest(name, children),
        }

    def _co_occurrence_features(
        self, columns: Array, score: Array, frequency: Array, own: Array | None
    ) -> dict[str, Array]:
        """How far the other candidates imply each one, and how far its usual companions are there or missing."""
        together = self.statistics.together[columns[:, :, None], columns[:, None, :]]
        if own is not None:
            together = (together - own[:, :, None] * own[:, None, :]).clip(0)
        conditional = together / (frequency + 1)[:, :, None]
        return {
            "implied by the others": (score[:, None, :] @ conditional)[:, 0],
            "companions present": (conditional @ score[:, :, None])[:, :, 0] / (conditional.sum(axis=2) + 0.5),
            "companion missing": _highest(1 - score, conditional),
        }


def _score_features(score: Array, frequency: Array) -> dict[str, Array]:
    best = score[:, :1]
    share = score.clip(0) / best.clip(0.05)
    rarity = frequency.clip(1) ** -0.5
    return {
        "bias": np.ones(1),
        "score": score,
        "gap to the best": score - best,
        "share of the best": share,
        "rank": np.log1p(np.arange(score.shape[1])) / 3,
        "best": best,
        "second best": score[:, 1:2].sum(axis=1, keepdims=True),
        "total": score.clip(0).sum(axis=1, keepdims=True) / 3,
        "root of the score": np.sqrt(score.clip(0)),
        "rarity": rarity,
        "score, if rare": 3 * score * rarity,
        "share, if rare": share * rarity,
    }


def _name_features(similarity: NameSimilarity, columns: Array, rarity: Array) -> dict[str, Array]:
    words = _at(similarity.words, columns)
    spelling = _at(similarity.spelling, columns)
    return {
        "name's words": words,
        "name's words, if rare": 3 * words * rarity,
        "name's spelling": 3 * spelling,
        "name's meaning": 2 * _at(similarity.meaning, columns),
        "gap to the best name": 3 * (spelling - similarity.spelling.max(axis=1, keepdims=True)),
    }


def _highest(values: Array, related: Array) -> Array:
    """For each candidate, the highest of the other candidates' values, each weighted by its relation to it."""
    return np.asarray((related * values[:, None, :]).max(axis=2))


def _at(values: Array, columns: Array) -> Array:
    return np.take_along_axis(values, columns, axis=1)
