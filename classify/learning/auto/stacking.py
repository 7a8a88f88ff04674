"""Trains `auto`: first the ridge, then the calibration, the thresholds and the gate on the ridge's held-out scores."""

from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np
from scipy.sparse import eye_array, hstack

from themecrawl.classify.arrays import Array, Sparse
from themecrawl.classify.indexing.documents import Documents, read_documents
from themecrawl.classify.indexing.texts import Text
from themecrawl.classify.learning.auto.calibration import fit_calibration
from themecrawl.classify.learning.auto.candidates import LabelStatistics, Shortlister
from themecrawl.classify.learning.auto.classifier import AutoClassifier
from themecrawl.classify.learning.auto.features import Design, Vectoriser
from themecrawl.classify.learning.auto.keywords import Keywords
from themecrawl.classify.learning.auto.names import LabelNames
from themecrawl.classify.learning.auto.off_topic import TopicGate, label_weights, topicality
from themecrawl.classify.learning.auto.ridge import fit_ridge
from themecrawl.classify.learning.auto.thresholds import learn_thresholds
from themecrawl.classify.learning.examples import Examples, sigmoid
from themecrawl.classify.learning.hierarchy import Hierarchy
from themecrawl.ingest.workers.progress import OnProgress

MOST_FEATURES = 150_000
"""Stems, and as many character n-grams."""
_MOST_SAMPLED = 20_000
"""Documents that the calibration learns from."""
_CHUNK = 1000


@dataclass(frozen=True, slots=True, eq=False)
class _FirstStage:
    """The fitted ridge."""

    examples: Examples
    vectoriser: Vectoriser
    design: Design
    shortlister: Shortlister
    coefficients: Array | Sparse
    rows: Array
    held_out: Array
    """For each of `rows`, the scores of a ridge that was fitted without that document."""


@dataclass(frozen=True, slots=True, eq=False)
class _CalibrationData:
    """The other arrays are `rows` by candidates."""

    rows: Array
    feature_names: list[str]
    features: Array
    columns: Array
    truth: Array
    is_usable: Array


def fit_auto(examples: Examples, embeddings: str | None, pool: Executor, on_progress: OnProgress) -> AutoClassifier:
    return _second_stage(_first_stage(examples, _sample(len(examples)), embeddings, pool, on_progress))


def held_out_probabilities(
    examples: Examples, embeddings: str | None, pool: Executor, on_progress: OnProgress
) -> tuple[Array, Array]:
    """Every document's probability for every label, as if it had not been learned from; and the labels' thresholds."""
    first = _first_stage(examples, np.arange(len(examples)), embeddings, pool, on_progress)
    classifier = _second_stage(first)
    scores = np.empty(examples.truth.shape, np.float32)
    for rows in _chunks(first.rows):
        scores[rows] = classifier.probabilities(first.design.take(rows), first.held_out[rows], examples.truth[rows])
    return scores, classifier.thresholds


def _first_stage(
    examples: Examples, rows: Array, embeddings: str | None, pool: Executor, on_progress: OnProgress
) -> _FirstStage:
    hierarchy = Hierarchy.of(examples.labels)
    vectoriser = Vectoriser.learn(examples.documents, MOST_FEATURES)
    design = vectoriser.design(examples.documents)
    names = LabelNames.of(vectoriser.design(_name_documents(examples, hierarchy, embeddings)))
    members, statistics = _targets(hierarchy, examples.truth)
    targets = (examples.truth @ members).sign().tocsc()

    def unknown(target: int) -> Array:
        is_unknown = examples.unknown_among(members.indices[members.indptr[target] : members.indptr[target + 1]])
        is_unknown[targets.indices[targets.indptr[target] : targets.indptr[target + 1]]] = False
        return is_unknown

    ridge = fit_ridge(design, targets, unknown if examples.unknown else None, rows, pool, on_progress)
    shortlister = Shortlister(names, Keywords.learn(design.stems(), examples.truth), statistics)
    return _FirstStage(examples, vectoriser, design, shortlister, ridge.coefficients, rows, ridge.held_out)


def _second_stage(first: _FirstStage) -> AutoClassifier:
    examples = first.examples
    statistics = first.shortlister.statistics
    data = _calibration_data(first)
    calibration = fit_calibration(data.features[data.is_usable], data.feature_names, data.truth[data.is_usable])
    probabilities = sigmoid(calibration.log_odds(data.features)) * data.is_usable
    parents = statistics.parent_label
    always_with_parent = statistics.together[np.arange(len(parents)), parents] == statistics.frequency
    return AutoClassifier(
        vectoriser=first.vectoriser,
        coefficients=first.coefficients,
        shortlister=first.shortlister,
        calibration=calibration,
        calibration_features=data.feature_names,
        gate=_gate(examples, data, probabilities, statistics.frequency),
        thresholds=learn_thresholds(data.columns, probabilities, statistics.frequency, len(examples)),
        implies=np.where(always_with_parent, parents, -1),
    )


def _gate(examples: Examples, data: _CalibrationData, probabilities: Array, frequency: Array) -> TopicGate:
    weights = label_weights(frequency, len(examples))
    ridge_scores = data.features[:, :, data.feature_names.index("score")]
    found = topicality(weights[data.columns], ridge_scores, probabilities)
    has_words = ~examples.documents.are_empty()
    is_member = examples.are_labelled() & has_words
    is_background = examples.are_background() & has_words
    return TopicGate.learn(weights, found[is_member[data.rows]], found[is_background[data.rows]])


def _calibration_data(first: _FirstStage) -> _CalibrationData:
    examples = first.examples
    tables = []
    columns = []
    truths = []
    usable = []
    sampled = _sample(len(first.rows))
    for places in _chunks(sampled):
        rows = first.rows[places]
        truth = examples.truth[rows]
        parts = list(first.shortlister.candidates(first.design.take(rows), first.held_out[places], truth))
        names = list(parts[0].features)
        tables += [part.table(names) for part in parts]
        columns.append(np.concatenate([part.columns for part in parts]))
        truths.append(np.take_along_axis(truth.toarray(), columns[-1], axis=1))
        # Held out, a label's only document has nothing to be found by, and would teach that such labels never hold.
        is_usable = np.concatenate([part.frequency for part in parts]) > 0
        if examples.unknown:
            is_unknown = np.take_along_axis(examples.unknown.take(rows).toarray(), columns[-1], axis=1)
            is_usable &= ~is_unknown | (truths[-1] > 0)
        usable.append(is_usable)
    return _CalibrationData(first.rows[sampled], names, *map(np.concatenate, (tables, columns, truths, usable)))


def _targets(hierarchy: Hierarchy, truth: Sparse) -> tuple[Sparse, LabelStatistics]:
    """The labels that make up each ridge target: first each label alone, then the subtrees that differ from those."""
    width = truth.shape[1]
    subtrees = hierarchy.subtrees()
    frequency = truth.sum(axis=0)
    label_of = np.full(len(hierarchy.paths), -1)
    label_of[hierarchy.folder_of] = np.arange(width)
    is_same = (label_of >= 0) & ((truth @ subtrees).sign().sum(axis=0) == frequency[label_of])
    extra = np.flatnonzero(~is_same)[1:]
    target_of = label_of.copy()
    target_of[extra] = width + np.arange(len(extra))
    parents = hierarchy.parents[hierarchy.folder_of]
    members = hstack((eye_array(width, dtype=np.float32), subtrees[:, extra]), format="csc")
    together = (truth.T @ truth).toarray()
    np.fill_diagonal(together, 0)
    return members, LabelStatistics(frequency, np.ascontiguousarray(together), target_of[parents], label_of[parents])


def _name_documents(examples: Examples, hierarchy: Hierarchy, embeddings: str | None) -> Documents:
    texts = [
        Text(body=examples.titles.get(label) or hierarchy.paths[folder][-1])
        for label, folder in zip(examples.labels, hierarchy.folder_of, strict=True)
    ]
    return read_documents(texts, examples.language, embeddings)


def _sample(total: int) -> Array:
    return np.sort(np.random.default_rng(0).permutation(total)[:_MOST_SAMPLED])


def _chunks(rows: Array) -> Iterator[Array]:
    return (rows[start : start + _CHUNK] for start in range(0, len(rows), _CHUNK))
