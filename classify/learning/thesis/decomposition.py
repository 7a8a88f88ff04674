"""Splits a tree of labels into the thesis's binary tasks, and trains them."""

import warnings
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from themecrawl.classify.arrays import Array, Sparse
from themecrawl.classify.learning.auto.features import idf, normalised
from themecrawl.classify.learning.examples import Examples
from themecrawl.classify.learning.hierarchy import Hierarchy
from themecrawl.classify.learning.settings import Level, Settings
from themecrawl.classify.learning.thesis.classifier import ThesisClassifier
from themecrawl.ingest.workers import ordered_map
from themecrawl.ingest.workers.progress import OnProgress

_BRANCHES_A_TASK = 8


@dataclass(frozen=True, slots=True, eq=False)
class Branch:
    folder: int
    """A child of the deciding folder or, for its leaf set, that folder itself."""
    positive: Array
    known: Array


@dataclass(frozen=True, slots=True, eq=False)
class Decision:
    """A deciding folder's documents as TF-IDF, and those of its branches that need a model."""

    folder: int
    level: Level
    columns: Array
    """Its vocabulary, among the stems of all examples."""
    idf: Array
    features: Sparse
    branches: list[Branch]


def decompose(examples: Examples, hierarchy: Hierarchy, settings: Settings) -> Iterator[Decision]:
    subtrees = hierarchy.subtrees().tocsc()
    truth = examples.truth.tocsc()
    within = (examples.truth @ subtrees).tocsc().sorted_indices()
    alphabetical = np.argsort(np.argsort(np.array(examples.documents.stems, object)))
    # For each folder, its branches: the folder that each leads to, its documents and its labels.
    branches = defaultdict(list)
    for label, folder in enumerate(hierarchy.folder_of):
        branches[folder].append((folder, truth[:, [label]].indices, np.array([label])))
    for child, parent in enumerate(hierarchy.parents[1:], 1):
        branches[parent].append((child, within[:, [child]].indices, subtrees[:, [child]].indices))
    for folder in sorted(branches):
        # The root also learns from background documents.
        rows = within[:, [folder]].indices if folder else np.arange(len(examples))
        modelled = []
        for target, members, labels in branches[folder]:
            positive = np.isin(rows, members)
            known = positive | ~examples.unknown_among(labels)[rows]
            if (known & ~positive).any():
                modelled.append(Branch(int(target), positive, known))
        if modelled:
            level = settings.level(len(hierarchy.paths[folder]) + 1)
            counts = examples.documents.counts[rows]
            frequency = np.bincount(counts.indices, minlength=counts.shape[1])
            columns = np.lexsort((alphabetical, -frequency))[: min(level.vocabulary, np.count_nonzero(frequency) or 1)]
            rarity = idf(frequency[columns], len(rows))
            kept = counts[:, columns]
            kept.data *= rarity[kept.indices]
            yield Decision(int(folder), level, columns, rarity, normalised(kept).sorted_indices(), modelled)


def fit_thesis(examples: Examples, settings: Settings, pool: Executor, on_progress: OnProgress) -> ThesisClassifier:
    hierarchy = Hierarchy.of(examples.labels, flat=settings.approach == "1")
    decisions = list(decompose(examples, hierarchy, settings))
    tasks = [
        (decision.features, decision.level, decision.branches[start : start + _BRANCHES_A_TASK])
        for decision in decisions
        for start in range(0, len(decision.branches), _BRANCHES_A_TASK)
    ]
    fitted: list[Array] = []
    for done, models in enumerate(ordered_map(pool, _fit_branches, tasks, ahead=32), 1):
        fitted += models
        on_progress(done, len(tasks))
    used = np.unique(np.concatenate([np.empty(0, int), *(decision.columns for decision in decisions)]))
    rarity = np.zeros((len(used), len(decisions)), np.float32)
    weights = np.zeros((len(used) + 1, len(fitted)), np.float32)
    branches: list[tuple[int, int, int]] = []
    for number, decision in enumerate(decisions):
        rows = np.searchsorted(used, decision.columns)
        rarity[rows, number] = decision.idf
        for branch in decision.branches:
            weights[[*rows, -1], len(branches)] = fitted[len(branches)] * np.append(decision.idf, [1])
            branches.append((number, decision.folder, branch.folder))
    stems = [examples.documents.stems[column] for column in used]
    priors = examples.truth.sum(axis=0, dtype=np.float64) / examples.truth.nnz
    table = np.array(branches, int).reshape(-1, 3)
    return ThesisClassifier(hierarchy, settings, stems, rarity**2, weights, table, priors)


def _fit_branches(task: tuple[Sparse, Level, list[Branch]]) -> list[Array]:
    """LIBLINEAR's weights for each branch, with the bias last."""
    from sklearn.linear_model import LogisticRegression

    rows, level, branches = task
    features = csr_array((rows.data.astype(float), rows.indices.astype("i4"), rows.indptr.astype("i4")), rows.shape)
    models = []
    for branch in branches:
        positive = branch.positive[branch.known]
        ratio = positive.sum() / (~positive).sum()
        weight = ratio + (1 - ratio) / 2 if level.negative_weight == "ratio" else level.negative_weight
        model = LogisticRegression(C=level.cost, solver="liblinear", tol=0.01, class_weight={0: weight, 1: 1})
        with warnings.catch_warnings(action="ignore", category=FutureWarning):  # pyproject.toml has the bound.
            model.fit(features if branch.known.all() else features[branch.known], positive.astype(int))
        models.append(np.append(model.coef_, model.intercept_))
    return models
