"""Each document's likeliest labels, described by what all of its ridge scores say about them."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from themecrawl.classify.arrays import Array, Sparse

MOST = 32
SIGNS = (
    *("score", "gap", "name", "bias", "share", "rank", "best", "second", "total", "root", "rarity", "rare score"),
    *("rare share", "spelling", "rare name", "meaning", "parent", "on top", "sibling gap", "parent share", "child"),
    *("has children", "implied", "company", "missing company", "length"),
)


@dataclass(frozen=True, slots=True, eq=False)
class Likeness:
    """Documents by labels: how a document resembles a label's name."""

    words: Array
    spelling: Array
    meaning: Array
    lengths: Array
    """Each document's number of stems."""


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

    def describe(self, targets: Array, likeness: Likeness, truth: Array | None = None) -> tuple[Array, Array]:
        """The candidates' columns, and their `SIGNS`. A training document's own `truth` is kept out of them."""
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
        signs = (
            *(score, score - best, name, 1, share, np.log1p(np.arange(columns.shape[1])) / 3, best),
            *(score[:, 1:2].sum(axis=1, keepdims=True), score.clip(0).sum(axis=1, keepdims=True) / 3),
            *(np.sqrt(score.clip(0)), rarity, score * rarity * 3, share * rarity),
            *(3 * _at(likeness.spelling, columns), name * rarity * 3, 2 * _at(likeness.meaning, columns)),
            *(parent, on_top, score - (siblings * score[:, None, :]).max(axis=2)),
            *((score / parent.clip(0.05)).clip(0, 1.5) * ~on_top, (children * score[:, None, :]).max(axis=2)),
            np.isin(columns, self.parent_label),
            *self._company(columns, score.clip(0, 1), own),
            np.log1p(likeness.lengths[:, None]) / 3 - 1.3,
        )
        return columns, np.stack(np.broadcast_arrays(*signs), axis=2, dtype=np.float32)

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
