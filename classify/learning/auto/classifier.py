"""The default classifier: ridge scores for all labels, weighed against each other by one shared model."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from themecrawl.classify.arrays import Array, Sparse
from themecrawl.classify.blas import one_core
from themecrawl.classify.indexing.documents import Documents
from themecrawl.classify.learning.auto.calibration import Calibration
from themecrawl.classify.learning.auto.candidates import Likeness, Relations
from themecrawl.classify.learning.auto.features import Design, Features, normalised
from themecrawl.classify.learning.auto.keywords import Keywords
from themecrawl.classify.learning.examples import Verdicts, sigmoid

_CACHED_ROWS = 128
"""The signs of this many documents fit the processor's cache."""


@dataclass(frozen=True, slots=True, eq=False)
class Names:
    """The labels' names, as rows of features."""

    data: Array
    indices: Array
    indptr: Array
    vectors: Array

    @classmethod
    def of(cls, design: Design) -> Self:
        rows = normalised(design.weights @ design.expansion)
        return cls(rows.data, rows.indices, rows.indptr, design.dense[:, 1:])

    def likeness(self, design: Design) -> Likeness:
        names = csr_array((self.data, self.indices, self.indptr), (len(self.vectors), design.expansion.shape[1]))
        # The share of a name's weight that lies on the stems that a document holds.
        words = (held := design.stems()).sign() @ normalised(names[:, : design.whole_stems]).power(2).T
        spelling = design.weights @ (design.expansion @ names.T)
        meaning = design.dense[:, 1:] @ self.vectors.T * 2.5
        return Likeness(words.toarray(), spelling.toarray(), meaning, held)


@dataclass(frozen=True, slots=True, eq=False)
class AutoClassifier:
    features: Features
    names: Names
    keywords: Keywords
    relations: Relations
    calibration: Calibration
    coefficients: Array
    thresholds: Array
    implies: Array
    """For each label, the parent that came with it in every training document; else -1."""

    @one_core()
    def judge(self, documents: Documents) -> Verdicts:
        design = self.features.design(documents)
        targets = design.times_stored(self.coefficients)
        likeness = self.names.likeness(design)
        parts = [slice(start, start + _CACHED_ROWS) for start in range(0, max(len(design), 1), _CACHED_ROWS)]
        described = (self.relations.describe(targets[rows], likeness.take(rows), self.keywords) for rows in parts)
        weighed = ((columns, self.calibration(signs)) for columns, signs in described)
        columns, beliefs = map(np.concatenate, zip(*weighed, strict=True))
        # The labels that were no candidates follow, in the order of their ridge scores.
        scores = beliefs.min(axis=1, keepdims=True) * sigmoid(10 * targets[:, : len(self.thresholds)])
        np.put_along_axis(scores, columns, beliefs, axis=1)
        chosen = scores >= self.thresholds
        chosen[np.arange(len(scores)), scores.argmax(axis=1)] = True
        chosen[np.diff(documents.counts.indptr) == 0] = False
        self._add_ancestors(scores, chosen)
        return Verdicts(scores, chosen)

    def _add_ancestors(self, scores: Array, chosen: Array) -> None:
        children = np.flatnonzero(self.implies >= 0)
        rows, places = np.nonzero(chosen[:, children])
        labels = children[places]
        while len(rows):
            parents = self.implies[labels]
            chosen[rows, parents] = True
            np.maximum.at(scores, (rows, parents), scores[rows, labels])
            rows, labels = rows[self.implies[parents] >= 0], parents[self.implies[parents] >= 0]

    def evidence(self, documents: Documents, groups: Sparse, labels: Array) -> Sparse:
        design = self.features.design(documents)
        found = csr_array(groups @ design.weights)
        for row, label in enumerate(labels):
            span = slice(*found.indptr[row : row + 2])
            parts = design.expansion[found.indices[span]]
            parts.data *= self.coefficients[parts.indices, label]
            found.data[span] *= parts.sum(axis=1)
        return found

    def state(self) -> dict[str, Any]:
        state = {name: getattr(self, name) for name in _ARRAYS}
        for name, kind in _PARTS.items():
            state |= {f"{name}.{one.name}": getattr(getattr(self, name), one.name) for one in fields(kind)}
        return state

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        parts = {name: kind(*(state[f"{name}.{one.name}"] for one in fields(kind))) for name, kind in _PARTS.items()}
        return cls(**parts, **{name: state[name] for name in _ARRAYS})


_PARTS: dict[str, Any] = {
    "features": Features,
    "names": Names,
    "keywords": Keywords,
    "relations": Relations,
    "calibration": Calibration,
}
_ARRAYS = ("coefficients", "thresholds", "implies")
