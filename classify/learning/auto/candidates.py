"""Each document's likeliest labels, described by what all of its ridge scores say about them."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from themecrawl.classify.arrays import Array, Sparse
from themecrawl.classify.learning.auto.keywords import Keywords

MOST = 32


@dataclass(frozen=True, slots=True, eq=False)
class Likeness:
    """Documents by labels: how a document resembles a label's name."""

    words: Array
    spelling: Array
    meaning: Array
    stems: Sparse
    """Documents by the stems that training saw."""

    def take(self, rows: slice) -> "Likeness":
        return Likeness(self.words[rows], self.spelling[rows], self.meaning[rows], self.stems[rows])


@dataclass(frozen=True, slots=True, eq=False)
class Relations:
    """What training showed about the labels."""

    frequency: Array
    together: Array
    """Labels by labels: the documents that have both. Zero on the diagonal."""
    parent_target: Array
    """The ridge target for everything in the label's parent folder; -1 at the top."""
    parent_label: Array
    """The parent folder as a label; -1 if it is none."""

    def describe(
        self, targets: Array, likeness: Likeness, keywords: Keywords, truth: Array | None = None
    ) -> tuple[Array, Array]:
        """The candidates' columns, and the signs of each. A training document's own `truth` is kept out of those."""
        scores = targets[:, : len(self.frequency)]
        columns = _best(scores + 0.1 * likeness.words + likeness.spelling + 0.3 * likeness.meaning, MOST)
        columns = np.take_along_axis(columns, np.argsort(-_at(scores, columns), axis=1, kind="stable"), axis=1)
        score, parent_target = _at(scores, columns), self.parent_target[columns]
        best, rarity, name = score[:, :1], self.frequency[columns] ** -0.5, _at(likeness.words, columns)
        share, on_top = score.clip(0) / best.clip(0.05), parent_target < 0
        parent = np.where(on_top, 0, _at(targets, parent_target))
        siblings = (parent_target[:, :, None] == parent_target[:, None, :]) & ~np.eye(columns.shape[1], dtype=bool)
        children = self.parent_label[columns][:, None, :] == columns[:, :, None]
        own = np.zeros_like(score) if truth is None else _at(truth, columns)
        signs = {
            # The calibration's prior speaks of these four.
            "score": score,
            "gap to the best": score - best,
            "name's words": name,
            "bias": np.ones(1),
            "share of the best": share,
            "rank": np.log1p(np.arange(columns.shape[1])) / 3,
            "best": best,
            "second best": score[:, 1:2].sum(axis=1, keepdims=True),
            "total": score.clip(0).sum(axis=1, keepdims=True) / 3,
            "root of the score": np.sqrt(score.clip(0)),
            "rarity": rarity,
            "score, if rare": 3 * score * rarity,
            "share, if rare": share * rarity,
            "name's words, if rare": 3 * name * rarity,
            "name's spelling": 3 * _at(likeness.spelling, columns),
            "name's meaning": 2 * _at(likeness.meaning, columns),
            "parent": parent,
            "has no parent": on_top,
            "gap to the best sibling": score - (siblings * score[:, None, :]).max(axis=2),
            "share of the parent": (score / parent.clip(0.05)).clip(0, 1.5) * ~on_top,
            "best child": (children * score[:, None, :]).max(axis=2),
            "has children": np.isin(columns, self.parent_label),
            "length": np.log1p(np.diff(likeness.stems.indptr)[:, None]) / 3 - 1.3,
        }
        telling = keywords.describe(likeness.stems, columns, self.frequency, None if truth is None else own)
        company = self._company(columns, score.clip(0, 1), own)
        return columns, np.stack(np.broadcast_arrays(*signs.values(), *telling, *company), axis=2, dtype=np.float32)

    def _company(self, columns: Array, belief: Array, own: Array) -> tuple[Array, Array, Array]:
        """How far the other candidates imply each one, and how far its usual companions are there or missing."""
        together = self.together[columns[:, :, None], columns[:, None, :]] - own[:, :, None] * own[:, None, :]
        given = together.clip(0) / (self.frequency[columns] - own + 1)[:, :, None]
        implied = (belief[:, None, :] @ given)[:, 0]
        company = (given @ belief[:, :, None])[:, :, 0] / (given.sum(axis=2) + 0.5)
        return implied, company, (given * (1 - belief[:, None, :])).max(axis=2)


def co_occurrence(truth: Sparse) -> Array:
    together = csr_array(truth.T @ truth).toarray()
    np.fill_diagonal(together, 0)
    return np.asarray(together, np.float32)


def _best(scores: Array, count: int) -> Array:
    return np.argpartition(-scores, min(count, scores.shape[1]) - 1, axis=1)[:, :count]


def _at(values: Array, columns: Array) -> Array:
    return np.take_along_axis(values, columns, axis=1)
