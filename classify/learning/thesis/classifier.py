"""Walks the tree of binary models, after Bastian Christoph's thesis (TU Darmstadt, 2014)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from themecrawl.classify.arrays import Array, Sparse
from themecrawl.classify.indexing.documents import Documents
from themecrawl.classify.learning.auto.features import normalised
from themecrawl.classify.learning.examples import Verdicts, sigmoid
from themecrawl.classify.learning.hierarchy import Hierarchy
from themecrawl.classify.learning.settings import Settings

_LEARNED = ("stems", "squared_idf", "weights", "branches", "priors")


@dataclass(frozen=True, eq=False)
class ThesisClassifier:
    hierarchy: Hierarchy
    settings: Settings
    stems: Sequence[str]
    squared_idf: Array
    """Stems by deciding folders; zero outside a folder's vocabulary."""
    weights: Array
    """Stems by branches, times the IDF, and a last row of biases."""
    branches: Array
    """For each model: its deciding folder's column, that folder, and the folder that the branch leads to."""
    priors: Array

    def judge(self, documents: Documents, force_label: bool = False) -> Verdicts:
        counts = documents.counts @ self._selection(documents)
        lengths = np.sqrt(counts.power(2) @ self.squared_idf).clip(1e-9)
        logits = counts @ self.weights[:-1] / lengths[:, self.branches[:, 0]] + self.weights[-1]
        verdicts = self.walk(sigmoid(logits.astype(np.float64)))
        if force_label:
            bare = np.flatnonzero(~verdicts.chosen.any(axis=1) & ~documents.are_empty())
            verdicts.chosen[bare, verdicts.scores[bare].argmax(axis=1)] = True
        return verdicts

    def walk(self, probabilities: Array) -> Verdicts:
        """The ranking and the bipartition, from each document's (row) probability for each branch."""
        paths, last, reached = np.ones((3, len(self._routes), len(probabilities)))
        for label, route in enumerate(self._routes):
            if route:
                on_route = probabilities[:, route]
                paths[label] = on_route.prod(axis=1)
                last[label] = on_route[:, -1]
                reached[label] = (on_route > self._thresholds[route]).all(axis=1)
        relevant = (reached > 0) & ((paths if self.settings.decide_by_path else last) > 0.5)
        priors = self.priors[:, None]
        first, rest = (np.where(by_prior[:, None], priors, paths) for by_prior in self._orders)
        scores = np.where(relevant, first / 2 + 0.5, rest / 2)
        if self.settings.approach == "1" and not self.settings.options:
            scores = paths  # the same order, as plain probabilities
        return Verdicts(scores.T, relevant.T)

    def evidence(self, documents: Documents, groups: Sparse, labels: Array) -> Sparse:
        """For the last decision on the way to each label."""
        selection = self._selection(documents)
        found = csr_array(groups @ normalised(documents.counts @ selection))
        for row, label in enumerate(labels):
            span = slice(*found.indptr[row : row + 2])
            route = self._routes[label]
            found.data[span] *= self.weights[found.indices[span], route[-1]] if route else 0
        return csr_array(found @ selection.T)

    def state(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _LEARNED}

    @classmethod
    def from_state(cls, state: Mapping[str, Any], labels: Sequence[str], settings: Settings) -> Self:
        return cls(Hierarchy.of(labels, flat=settings.approach == "1"), settings, *(state[name] for name in _LEARNED))

    @cached_property
    def _routes(self) -> list[list[int]]:
        """For each label, the models from the root to its leaf set. A branch without a model is passed freely."""
        model_of = {(decider, target): model for model, (_, decider, target) in enumerate(self.branches.tolist())}

        def onward(route: list[int], decider: int, target: int) -> list[int]:
            return [*route, model_of[decider, target]] if (decider, target) in model_of else route

        routes: list[list[int]] = [[]]
        for folder, parent in enumerate(self.hierarchy.parents.tolist()[1:], 1):
            routes.append(onward(routes[parent], parent, folder))
        return [onward(routes[folder], folder, folder) for folder in self.hierarchy.folder_of.tolist()]

    @cached_property
    def _thresholds(self) -> Array:
        depths = [len(self.hierarchy.paths[folder]) + 1 for folder in self.branches[:, 1]]
        return np.array([self.settings.level(depth).threshold for depth in depths])

    @cached_property
    def _orders(self) -> Array:
        """Whether each label goes by its prior: as a relevant one, and among the rest. Its parent's level says."""
        levels = [self.settings.level(len(self.hierarchy.paths[folder])) for folder in self.hierarchy.folder_of]
        return np.array([(level.order_relevant == "prior", level.order_rest == "prior") for level in levels]).T

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {stem: column for column, stem in enumerate(self.stems)}

    def _selection(self, documents: Documents) -> Sparse:
        """The documents' stems by ours."""
        pairs = [(row, self._columns[stem]) for row, stem in enumerate(documents.stems) if stem in self._columns]
        places = tuple(np.array(pairs, int).reshape(-1, 2).T)
        return csr_array((np.ones(len(pairs), np.float32), places), (len(documents.stems), len(self.stems)))
