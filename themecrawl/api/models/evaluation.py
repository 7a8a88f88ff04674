"""Scores models on documents that they have not seen."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np
import orjson

from themecrawl.api.models.prediction import load_model, model_path
from themecrawl.api.models.training import located
from themecrawl.classify.evaluation.results import Evaluation
from themecrawl.classify.evaluation.sample import Sample
from themecrawl.classify.evaluation.splits import Fold
from themecrawl.classify.evaluation.trial import Trial
from themecrawl.classify.learning.model import Model
from themecrawl.classify.learning.settings import APPROACHES, Settings
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.formats.files import replacing
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.selection import Selection
from themecrawl.ingest.records import Collection, Split
from themecrawl.ingest.workers.progress import OnProgress, unwatched


def evaluate(
    library: Library,
    approach: str | Settings | None = None,
    *,
    split: str | None = None,
    folds: int = 5,
    seed: int | None = None,
    mask: bool = True,
    collection: Collection | None = None,
    cluster: str | None = None,
    on_progress: OnProgress = unwatched,
) -> Evaluation:
    """Score the trained model: on the given test part, else as `train` did on the fifth that it held back.

    With any other choice this is an experiment, as in `compare`, which leaves the saved model alone.
    """
    if approach is None and split is None and seed is None and mask:
        model = load_model(library)
        if collection in (None, model.history["collection"]):
            return _evaluate_saved(library, model, cluster, on_progress)
    if approach is None:
        approach = load_model(library).settings if model_path(library).exists() else "auto"
    return compare(
        library,
        [approach],
        split=split,
        folds=folds,
        seed=seed or 0,
        mask=mask,
        collection=collection,
        cluster=cluster,
        on_progress=on_progress,
    )[0]


def compare(
    library: Library,
    approaches: Iterable[str | Settings] = APPROACHES,
    *,
    split: str | None = None,
    folds: int = 5,
    seed: int = 0,
    mask: bool = True,
    collection: Collection | None = None,
    cluster: str | None = None,
    on_progress: OnProgress = unwatched,
) -> tuple[Evaluation, ...]:
    """Train and score each approach on one split: "given", "stratified", "k-fold", "time" or "site".

    By default that is the given one where there is a test part, else a stratified fifth. Nothing is saved.
    Without `mask` the models learn unknown pairs as negative; the scores are masked either way.
    """
    wanted = [located(Settings.of(approach)) for approach in approaches]
    sample = Sample.of(library, collection, on_progress)
    split = split or ("given" if sample.is_test.any() else "stratified")
    parts = _folds(sample, split, folds, seed)
    return tuple(
        sample.embedded(one.embeddings, on_progress).experiment(split, parts, one, mask, cluster, on_progress)
        for one in wanted
    )


def stored_evaluation(library: Library) -> Evaluation | None:
    """What `evaluate`, or else `train`, last found for the present model."""
    if not model_path(library).exists():
        return None
    history = load_model(library).history
    with suppress(OSError, ValueError):
        if (stored := orjson.loads(_evaluation_path(library).read_bytes()))["model"] == history["id"]:
            return Evaluation.from_json(stored["evaluation"])
    return Evaluation.from_json(history["evaluation"]) if history["evaluation"] else None


def _evaluate_saved(library: Library, model: Model, cluster: str | None, on_progress: OnProgress) -> Evaluation:
    history, settings = model.history, model.settings
    collection = Collection(history["collection"])
    if history["evaluation"] and not library.count(Selection(collection, split=Split.TEST)):
        return Evaluation.from_json(history["evaluation"])
    sample = Sample.of(library, collection, on_progress).embedded(settings.embeddings, on_progress)
    split = "given" if sample.is_test.any() else "stratified"
    [fold], seen = _folds(sample, split, 0, 0), np.isin(sample.numbers, history["numbers"])
    # A model that has seen a test document, or knows labels that were edited since, is replaced by one like it.
    if seen[fold.test].any() or not set(model.labels) <= set(sample.examples.labels):
        evaluation = sample.experiment(split, [fold], settings, history["mask"], cluster, on_progress)
    else:
        trial, fold = Trial(sample.examples), Fold(np.flatnonzero(seen), fold.test)
        trial.test(model, fold, on_progress)
        evaluation = sample.conclude(trial, settings, split, fold)
    with replacing(_evaluation_path(library)) as file:
        file.write(orjson.dumps({"model": history["id"], "evaluation": evaluation}))
    return evaluation


def _folds(sample: Sample, split: str, count: int, seed: int) -> list[Fold]:
    if folds := sample.folds(split, count, seed):
        return folds
    if split == "given":
        raise ThemecrawlError("A given split needs labelled documents imported with --split train and --split test.")
    raise ThemecrawlError("There are too few distinct labelled documents to hold any back. Crawl or import more.")


def _evaluation_path(library: Library) -> Path:
    return library.models / "evaluation.json"
