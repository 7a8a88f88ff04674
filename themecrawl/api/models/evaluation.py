"""Scores models on documents that they have not seen."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import orjson

from themecrawl.api.models.files import load_model, model_path
from themecrawl.api.models.training import located, with_titles
from themecrawl.classify.evaluation.experiment import Experiment, conclude
from themecrawl.classify.evaluation.results import Evaluation
from themecrawl.classify.evaluation.sample import LibrarySample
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
    labels: Sequence[str] = (),
    min_count: int = 0,
    collection: Collection | None = None,
    cluster: str | None = None,
    on_progress: OnProgress = unwatched,
) -> Evaluation:
    """Score the trained model: on the given test part, else as `train` did on the fifth that it held back.

    With any other choice this is an experiment, as in `compare`, which leaves the saved model alone. Without an
    `approach` it has the saved model's settings and choice of labels.
    """
    is_experiment = split is not None or seed is not None or not mask or labels or min_count
    if approach is None and (model_path(library).exists() or not is_experiment):
        model = load_model(library)
        is_same_collection = collection in (None, model.history["collection"])
        if is_same_collection and not is_experiment:
            return with_titles(_evaluate_saved(library, model, cluster, on_progress), library)
        approach = model.settings
        if is_same_collection:
            labels = labels or model.history.get("labels", ())
            min_count = min_count or model.history.get("min_count", 0)
    [evaluation] = compare(
        library,
        [approach or "auto"],
        split=split,
        folds=folds,
        seed=seed or 0,
        mask=mask,
        labels=labels,
        min_count=min_count,
        collection=collection,
        cluster=cluster,
        on_progress=on_progress,
    )
    return evaluation


def compare(
    library: Library,
    approaches: Iterable[str | Settings] = APPROACHES,
    *,
    split: str | None = None,
    folds: int = 5,
    seed: int = 0,
    mask: bool = True,
    labels: Sequence[str] = (),
    min_count: int = 0,
    collection: Collection | None = None,
    cluster: str | None = None,
    on_progress: OnProgress = unwatched,
) -> tuple[Evaluation, ...]:
    """Train and score each approach on one split: "given", "stratified", "validation", "k-fold", "time" or "site".

    By default that is the given one where there is a test part, else the library's own fifth. Nothing is saved.
    Without `mask` the models learn unknown pairs as negative; the scores are masked either way.
    """
    wanted = [located(Settings.of(approach)) for approach in approaches]
    sample = LibrarySample.of(library, collection, on_progress, labels=labels, min_count=min_count)
    split = split or sample.usual_split
    parts = _folds(sample, split, folds, seed)
    evaluations = []
    for settings in wanted:
        experiment = Experiment(sample.embedded(settings.embeddings, on_progress), settings, mask, cluster, on_progress)
        evaluations.append(with_titles(experiment.run(split, parts), library))
    return tuple(evaluations)


def evaluate_predictions(
    library: Library,
    path: str | os.PathLike[str],
    *,
    split: str | None = None,
    labels: Sequence[str] = (),
    min_count: int = 0,
    collection: Collection | None = None,
    on_progress: OnProgress = unwatched,
) -> Evaluation:
    """Score another model's answers, with the split and the mask that `evaluate` uses.

    The file has a row for each test document, with its `id` or `url`, its `labels` and perhaps `scores` for all.
    """
    from themecrawl.api.models.answers import read_answers

    sample = LibrarySample.of(library, collection, on_progress, labels=labels, min_count=min_count)
    split = split or sample.usual_split
    if split in ("k-fold", "site"):
        raise ThemecrawlError(f"--split {split} needs several models. Choose given, stratified, validation or time.")
    [fold] = _folds(sample, split, 0, 0)
    trial = Trial(sample.examples)
    trial.test_answers(read_answers(Path(path), sample, fold.test), fold, on_progress)
    return with_titles(conclude(trial, sample, Path(path).name, split, fold), library)


def stored_evaluation(library: Library) -> Evaluation | None:
    """What `evaluate`, or else `train`, last found for the present model."""
    if not model_path(library).exists():
        return None
    history = load_model(library).history
    found = history["evaluation"]
    with suppress(OSError, ValueError):
        stored = orjson.loads(_evaluation_path(library).read_bytes())
        if stored["model"] == history["id"]:
            found = stored["evaluation"]
    return with_titles(Evaluation.from_json(found), library) if found else None


def _evaluate_saved(library: Library, model: Model, cluster: str | None, on_progress: OnProgress) -> Evaluation:
    history = model.history
    collection = Collection(history["collection"])
    if history["evaluation"] and not library.count(Selection(collection, split=Split.TEST)):
        return Evaluation.from_json(history["evaluation"])
    sample = LibrarySample.of(
        library, collection, on_progress, labels=history.get("labels", ()), min_count=history.get("min_count", 0)
    )
    sample = sample.embedded(model.settings.embeddings, on_progress)
    experiment = Experiment(sample, model.settings, history["mask"], cluster, on_progress)
    [fold] = _folds(sample, sample.usual_split, 0, 0)
    is_seen = np.isin(sample.numbers, history["numbers"])
    # A model that has seen a test document, or knows labels that were edited since, is replaced by one like it.
    if is_seen[fold.test].any() or not set(model.labels) <= set(sample.examples.labels):
        evaluation = experiment.run(sample.usual_split, [fold])
    else:
        evaluation = experiment.test(model, sample.usual_split, replace(fold, train=np.flatnonzero(is_seen)))
    if not library.read_only:
        with replacing(_evaluation_path(library)) as file:
            file.write(orjson.dumps({"model": history["id"], "evaluation": evaluation}))
    return evaluation


def _folds(sample: LibrarySample, split: str, count: int, seed: int) -> list[Fold]:
    folds = sample.folds(split, count, seed)
    if folds:
        return folds
    if split == "given":
        raise ThemecrawlError("A given split needs labelled documents imported with --split train and --split test.")
    raise ThemecrawlError("There are too few distinct labelled documents to hold any back. Crawl or import more.")


def _evaluation_path(library: Library) -> Path:
    return library.models / "evaluation.json"
