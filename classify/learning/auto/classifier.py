"""The default classifier: ridge scores for all labels, weighed against each other by one shared network."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from themecrawl.classify.arrays import Array, Sparse, dense
from themecrawl.classify.blas import one_core
from themecrawl.classify.indexing.documents import Documents
from themecrawl.classify.learning.auto.candidates import LabelStatistics, Shortlister
from themecrawl.classify.learning.auto.features import Design, Vectoriser
from themecrawl.classify.learning.auto.keywords import Keywords
from themecrawl.classify.learning.auto.names import LabelNames
from themecrawl.classify.learning.auto.off_topic import TopicGate
from themecrawl.classify.learning.examples import Verdicts, sigmoid
from themecrawl.ingest.network import Network

_PLAIN_FIELDS = ("coefficients", "calibration_features", "thresholds", "implies")


@dataclass(frozen=True, slots=True, eq=False)
class AutoClassifier:
    vectoriser: Vectoriser
    coefficients: Array | Sparse
    """The ridge's: features by targets."""
    shortlister: Shortlister
    calibration: Network
    calibration_features: Sequence[str]
    gate: TopicGate
    thresholds: Array
    implies: Array
    """For each label, the parent that came with it in every training document; else -1."""

    @one_core()
    def judge(self, documents: Documents, force_label: bool = False) -> Verdicts:
        design = self.vectoriser.design(documents)
        targets = design.times_stored(self.coefficients)
        scores = self.probabilities(design, targets)
        chosen = scores >= self.thresholds
        chosen[np.arange(len(scores)), scores.argmax(axis=1)] = True
        on_topic = self.gate.on_topic(targets, scores)
        if not force_label:
            chosen[on_topic < 0.5] = False
        chosen[documents.are_empty()] = False
        self._add_ancestors(scores, chosen)
        return Verdicts(scores * on_topic[:, None], chosen)

    def probabilities(self, design: Design, targets: Array, truth: Sparse | None = None) -> Array:
        """Documents by labels, from the ridge's scores. Training documents come with their `truth`."""
        column_parts = []
        log_odds_parts = []
        for candidates in self.shortlister.candidates(design, targets, truth):
            column_parts.append(candidates.columns)
            log_odds_parts.append(self.calibration.log_odds(candidates.table(self.calibration_features)))
        probabilities = sigmoid(np.concatenate(log_odds_parts, dtype=np.float64))
        # The labels that were no candidates follow, in the order of their ridge scores.
        scores = probabilities.min(axis=1, keepdims=True) * sigmoid(10 * targets[:, : len(self.thresholds)])
        np.put_along_axis(scores, np.concatenate(column_parts), probabilities, axis=1)
        return np.asarray(scores)

    def _add_ancestors(self, scores: Array, chosen: Array) -> None:
        rows, labels = np.nonzero(chosen & (self.implies >= 0))
        while len(rows):
            parents = self.implies[labels]
            chosen[rows, parents] = True
            np.maximum.at(scores, (rows, parents), scores[rows, labels])
            goes_on = self.implies[parents] >= 0
            rows = rows[goes_on]
            labels = parents[goes_on]

    def evidence(self, documents: Documents, groups: Sparse, labels: Array) -> Sparse:
        design = self.vectoriser.design(documents)
        found = csr_array(groups @ design.weights)
        by_label = self.coefficients if isinstance(self.coefficients, np.ndarray) else self.coefficients.tocsc()
        for row, label in enumerate(labels):
            span = slice(*found.indptr[row : row + 2])
            parts = design.expansion[found.indices[span]]
            parts.data *= dense(by_label[:, label : label + 1])[parts.indices, 0]
            found.data[span] *= parts.sum(axis=1)
        return found

    def state(self) -> dict[str, Any]:
        state = {name: getattr(self, name) for name in _PLAIN_FIELDS}
        parts = {
            "features": self.vectoriser,
            "names": self.shortlister.names,
            "keywords": self.shortlister.keywords,
            "relations": self.shortlister.statistics,
            "gate": self.gate,
        }
        for prefix, part in parts.items():
            state |= {f"{prefix}.{field.name}": getattr(part, field.name) for field in fields(part)}  # type: ignore[arg-type]
        return state | self.calibration.arrays("calibration.")

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        def part(prefix: str, kind: Any) -> Any:
            return kind(*(state[f"{prefix}.{field.name}"] for field in fields(kind)))

        return cls(
            vectoriser=part("features", Vectoriser),
            shortlister=Shortlister(
                part("names", LabelNames), part("keywords", Keywords), part("relations", LabelStatistics)
            ),
            calibration=Network.from_arrays(state, "calibration."),
            gate=part("gate", TopicGate),
            **{name: state[name] for name in _PLAIN_FIELDS},
        )


def with_linear_term(network: Network, coefficients: Array) -> Network:
    """Adds `features @ coefficients` to a network with one hidden layer, as two more units: x = relu(x) - relu(-x)."""
    hidden = np.column_stack((network.weights[0], coefficients, -coefficients))
    output = np.vstack((network.weights[1], np.array([[1], [-1]], np.float32)))
    return Network([hidden, output], [np.pad(network.biases[0], (0, 2)), network.biases[1]])
