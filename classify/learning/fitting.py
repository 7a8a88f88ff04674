"""Trains a model."""

from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import AbstractContextManager
from zlib import crc32

import numpy as np

from themecrawl.classify.arrays import Array
from themecrawl.classify.indexing.documents import Documents
from themecrawl.classify.learning.examples import Classifier, Examples
from themecrawl.classify.learning.model import Model, strongest_words
from themecrawl.classify.learning.settings import Settings
from themecrawl.ingest.workers import cores, executor
from themecrawl.ingest.workers.progress import OnProgress, unwatched

_TOP_WORDS = 30
_DOCUMENTS_A_LABEL = 100


def fit_model(
    examples: Examples, settings: Settings, cluster: str | None = None, on_progress: OnProgress = unwatched
) -> Model:
    examples = examples.take(_by_content(examples.documents)).learnable()
    classifier: Classifier
    with solver_pool(cluster) as pool:
        if settings.approach == "auto":
            from themecrawl.classify.learning.auto.stacking import fit_auto

            classifier = fit_auto(examples, settings.embeddings, pool, on_progress)
        else:
            from themecrawl.classify.learning.thesis.decomposition import fit_thesis

            classifier = fit_thesis(examples, settings, pool, on_progress)
    words = _typical_words(classifier, examples)
    return Model(settings, tuple(examples.labels), dict(examples.titles), examples.language, words, classifier)


def _by_content(documents: Documents) -> Array:
    """An order that is the same however the documents arrived, so that the model is too."""
    hashes = np.array([crc32(stem.encode()) for stem in documents.stems], np.float64)
    return np.argsort(documents.counts @ hashes, kind="stable")


def solver_pool(cluster: str | None) -> AbstractContextManager[Executor]:
    """On one machine threads do: the solvers release the interpreter's lock, and share the matrices."""
    return executor(cluster) if cluster else ThreadPoolExecutor(max(cores(), 1))


def _typical_words(classifier: Classifier, examples: Examples) -> list[tuple[str, ...]]:
    members = examples.truth.T.tocsr()
    sizes = np.diff(members.indptr)
    members.data = (np.random.default_rng(0).random(members.nnz) * np.repeat(sizes, sizes) < _DOCUMENTS_A_LABEL) * 1.0
    members.eliminate_zeros()
    rows = np.unique(members.indices)
    documents = examples.documents.take(rows)
    evidence = classifier.evidence(documents, members[:, rows], np.arange(len(examples.labels)))
    return strongest_words(evidence, documents.spellings, _TOP_WORDS)
