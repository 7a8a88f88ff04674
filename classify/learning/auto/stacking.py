"""Trains `auto`: first the ridge, then the shared model on the ridge's held-out scores."""

from concurrent.futures import Executor

import numpy as np
from scipy.sparse import eye_array, hstack

from themecrawl.classify.arrays import Array, Sparse
from themecrawl.classify.indexing.documents import Documents, Text
from themecrawl.classify.learning.auto.calibration import Calibration
from themecrawl.classify.learning.auto.candidates import Relations, co_occurrence
from themecrawl.classify.learning.auto.classifier import AutoClassifier, Names
from themecrawl.classify.learning.auto.features import Features
from themecrawl.classify.learning.auto.keywords import Keywords
from themecrawl.classify.learning.auto.ridge import fit_ridge
from themecrawl.classify.learning.auto.thresholds import learn_thresholds
from themecrawl.classify.learning.examples import Examples
from themecrawl.classify.learning.hierarchy import Hierarchy
from themecrawl.classify.learning.model import read_documents
from themecrawl.ingest.workers.progress import OnProgress

MOST_FEATURES = 150_000
"""Stems, and as many runs of characters."""
_MOST_SAMPLED, _CHUNK = 20_000, 1000


def fit_auto(examples: Examples, embeddings: str | None, pool: Executor, on_progress: OnProgress) -> AutoClassifier:
    hierarchy, truth = Hierarchy.of(examples.labels), examples.truth
    features = Features.learn(examples.documents, MOST_FEATURES)
    design = features.design(examples.documents)
    names = Names.of(features.design(_name_documents(examples, hierarchy, embeddings)))
    members, relations = _relations(hierarchy, truth)
    targets = (truth @ members).sign().tocsc()

    def unknown(target: int) -> Array:
        return np.asarray(
            examples.unknown_among(members[:, [target]].indices) & (targets[:, [target]].toarray() == 0).T[0]
        )

    sample = np.sort(np.random.default_rng(0).permutation(len(design))[:_MOST_SAMPLED])
    ridge = fit_ridge(design, targets, unknown if examples.unknown else None, sample, pool, on_progress)
    keywords = Keywords.learn(design.stems(), truth)

    def candidates(start: int) -> tuple[Array, ...]:
        rows, held_out = sample[start : start + _CHUNK], ridge.held_out[start : start + _CHUNK]
        part, own = design.take(rows), truth[rows].toarray()
        columns, signs = relations.describe(held_out, names.likeness(part), keywords, own)
        known = ~examples.unknown.take(rows).toarray() | (own > 0) if examples.unknown else np.ones(own.shape, bool)
        return columns, signs, np.take_along_axis(own, columns, 1), np.take_along_axis(known, columns, 1)

    columns, signs, answers, known = map(
        np.concatenate, zip(*map(candidates, range(0, len(sample), _CHUNK)), strict=True)
    )
    # Held out, a label's only document has nothing to be found by, and would teach that such labels never hold.
    telling = known & (relations.frequency[columns] > 1)
    calibration = Calibration.learn(signs[telling], answers[telling])
    thresholds = learn_thresholds(columns, calibration(signs) * known, relations.frequency, len(design))
    parents = relations.parent_label
    implies = np.where(relations.together[np.arange(len(parents)), parents] == relations.frequency, parents, -1)
    return AutoClassifier(features, names, keywords, relations, calibration, ridge.coefficients, thresholds, implies)


def _relations(hierarchy: Hierarchy, truth: Sparse) -> tuple[Sparse, Relations]:
    """Also the labels that make up each ridge target: first each alone, then the subtrees that differ from those."""
    width, subtrees = truth.shape[1], hierarchy.subtrees()
    frequency = truth.sum(axis=0)
    label_of = np.full(len(hierarchy.paths), -1)
    label_of[hierarchy.folder_of] = np.arange(width)
    is_same = (label_of >= 0) & ((truth @ subtrees).sign().sum(axis=0) == frequency[label_of])
    extra = np.flatnonzero(~is_same)[1:]
    target_of = label_of.copy()
    target_of[extra] = width + np.arange(len(extra))
    parents = hierarchy.parents[hierarchy.folder_of]
    members = hstack((eye_array(width, dtype=np.float32), subtrees[:, extra]), format="csc")
    return members, Relations(frequency, co_occurrence(truth), target_of[parents], label_of[parents])


def _name_documents(examples: Examples, hierarchy: Hierarchy, embeddings: str | None) -> Documents:
    texts = [
        Text(body=examples.titles.get(label) or hierarchy.paths[folder][-1])
        for label, folder in zip(examples.labels, hierarchy.folder_of, strict=True)
    ]
    return read_documents(texts, examples.language, embeddings)
