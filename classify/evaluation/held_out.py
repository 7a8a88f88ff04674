"""Scores each of a library's documents as a model would that had not learned from it."""

from collections.abc import Sequence
from dataclasses import dataclass

from themecrawl.classify.arrays import Array, Sparse
from themecrawl.classify.evaluation.sample import LibrarySample
from themecrawl.classify.learning.auto.stacking import held_out_probabilities
from themecrawl.classify.learning.fitting import solver_pool
from themecrawl.ingest.library import Library
from themecrawl.ingest.masks import UnknownPairs
from themecrawl.ingest.records import Collection
from themecrawl.ingest.workers.progress import OnProgress, unwatched


@dataclass(frozen=True, slots=True, eq=False)
class HeldOut:
    """The matrices are resources by labels."""

    numbers: Array
    """Every labelled or background resource, those of a test part too."""
    labels: Sequence[str]
    scores: Array
    """Probabilities. They say nothing about a label's only document, which nothing is left to find."""
    truth: Sparse
    unknown: UnknownPairs | None
    thresholds: Array
    """The probability from which `auto` chooses each label."""


def held_out_scores(
    library: Library,
    collection: Collection | None = None,
    *,
    embeddings: str | None = None,
    on_progress: OnProgress = unwatched,
) -> HeldOut:
    """Leave-one-out scores of `auto`. This takes about as long as training once, and needs no saved model."""
    sample = LibrarySample.of(library, collection, on_progress).embedded(embeddings, on_progress)
    examples = sample.examples.learnable()
    with solver_pool(None) as pool:
        scores, thresholds = held_out_probabilities(examples, embeddings, pool, on_progress)
    return HeldOut(sample.numbers, examples.labels, scores, examples.truth, examples.unknown, thresholds)
