"""Trains a library's model."""

import secrets
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from themecrawl.api.models.files import model_path
from themecrawl.classify.arrays import Array
from themecrawl.classify.evaluation.experiment import Experiment
from themecrawl.classify.evaluation.results import Evaluation
from themecrawl.classify.evaluation.sample import LibrarySample
from themecrawl.classify.indexing.embeddings import model_name
from themecrawl.classify.learning.hierarchy import Hierarchy
from themecrawl.classify.learning.settings import Settings
from themecrawl.classify.learning.thesis.decomposition import decompose
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.formats.arff import write_arff
from themecrawl.ingest.formats.files import making_folder
from themecrawl.ingest.labels import split_label
from themecrawl.ingest.library import Library
from themecrawl.ingest.records import Collection
from themecrawl.ingest.workers.progress import OnProgress, unwatched


@dataclass(frozen=True, slots=True)
class Training:
    approach: str
    documents: int
    labels: int
    unlabelled: int
    """Resources that were left out: they have no label, and are not known to be background."""
    test_documents: int
    """Those of the test and validation parts that the model has not seen."""
    unknown_pairs: int
    """The pairs of a document and a label that were masked."""
    evaluation: Evaluation | None
    """On the validation part, or of a model that was trained without the test part. None if a split was given."""
    path: Path
    background: int = 0
    """Those of `documents` that belong to no theme."""


def train(
    library: Library,
    approach: str | Settings = "auto",
    *,
    collection: Collection | None = None,
    labels: Sequence[str] = (),
    min_count: int = 0,
    validation: bool = False,
    mask: bool = True,
    seed: int = 0,
    cluster: str | None = None,
    on_progress: OnProgress = unwatched,
) -> Training:
    """Index what is new, learn from the labelled and background resources outside a given test part, and save.

    Where no split was given, the library's own test part is first held back and scored, for `evaluate` to show.
    With `validation`, the model learns from the training part alone and is scored on the validation part.
    `labels` keeps only these folders and those below them, and `min_count` only labels with that many resources.
    Without `mask`, a label that is unknown for an article counts as absent.
    """
    settings = located(Settings.of(approach))
    sample = LibrarySample.of(library, collection, on_progress, labels=labels, min_count=min_count)
    sample = sample.embedded(settings.embeddings, on_progress)
    experiment = Experiment(sample, settings, mask, cluster, on_progress)
    if validation:
        folds = sample.folds("validation")
        if not folds:
            raise ThemecrawlError("There are too few labelled documents for a validation part. Crawl or import more.")
        rows = folds[0].train
        model = experiment.fit(rows)
        evaluation: Evaluation | None = experiment.test(model, "validation", folds[0])
    else:
        rows = _training_rows(sample)
        evaluation = _test_unless_split_is_given(experiment, seed)
        model = experiment.fit(rows)
    history = {
        "id": secrets.token_hex(8),
        "mask": mask,
        "collection": sample.dataset.collection,
        "labels": labels,
        "min_count": min_count,
        "numbers": sample.numbers[rows],
        "evaluation": asdict(evaluation) if evaluation and not validation else None,
    }
    replace(model, history=history).save(model_path(library))
    unknown = sample.examples.unknown
    return Training(
        approach=settings.approach,
        documents=len(rows),
        labels=len(model.labels),
        unlabelled=sample.unlabelled,
        test_documents=len(sample.numbers) - len(rows),
        unknown_pairs=unknown.take(rows).count if unknown and mask else 0,
        evaluation=evaluation and with_titles(evaluation, library),
        path=model_path(library),
        background=int((~sample.examples.are_labelled()[rows]).sum()),
    )


def export_tasks(
    library: Library,
    folder: Path | str,
    approach: str | Settings = "2.2",
    *,
    collection: Collection | None = None,
    labels: Sequence[str] = (),
    min_count: int = 0,
    mask: bool = True,
    on_progress: OnProgress = unwatched,
) -> tuple[Path, ...]:
    """Write each binary task of a thesis approach as sparse ARFF, MLC_<deciding folder>_BR_<branch's folder>.arff.

    Folders go by their ids, and the root is 0. `folder` must be new or empty.
    """
    settings = Settings.of(approach)
    folder = Path(folder)
    if settings.approach == "auto":
        raise ThemecrawlError("The approach auto has no binary tasks. Choose --approach 1, 2.1, 2.2 or 3.")
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise ThemecrawlError(f"{folder} is not an empty folder. Name a new one.")
    sample = LibrarySample.of(library, collection, on_progress, labels=labels, min_count=min_count)
    examples = sample.examples.take(_training_rows(sample)).learnable()
    examples = examples if mask else replace(examples, unknown=None)
    is_flat = settings.approach == "1"
    hierarchy = Hierarchy.of(examples.labels, is_flat)
    tree = library.tree(collection)
    stored = [tree.find(split_label(path[0]) if is_flat and path else path) for path in hierarchy.paths]
    ids = [one.id if one else 0 for one in stored]
    paths = []
    with making_folder(folder) as draft:
        for decision in decompose(examples, hierarchy, settings):
            stems = [examples.documents.stems[column] for column in decision.columns]
            for branch in decision.branches:
                name = f"MLC_{ids[decision.folder]}_BR_{ids[branch.folder]}"
                features = decision.features[branch.known]
                truth = csr_array(branch.positive[branch.known, None])
                target = stored[branch.folder]
                label = target.label if target else name
                write_arff(draft / f"{name}.arff", name, features, stems, truth, [label], label_file=False)
                paths.append(folder / f"{name}.arff")
    return tuple(paths)


def located(settings: Settings) -> Settings:
    """With the embedding model named so that it is found again from any working directory."""
    return replace(settings, embeddings=settings.embeddings and model_name(settings.embeddings))


def with_titles(evaluation: Evaluation, library: Library) -> Evaluation:
    """Titles are looked up and never stored, so that a removed article is not quoted."""
    numbers = [mistake.number for mistake in evaluation.mistakes]
    titles = {
        resource.number: resource.article.title or resource.article.text[:80]
        for collection in Collection
        for resource in library.load(numbers, collection)
    }
    mistakes = [replace(one, title=titles[one.number]) for one in evaluation.mistakes if one.number in titles]
    return replace(evaluation, mistakes=tuple(mistakes))


def _test_unless_split_is_given(experiment: Experiment, seed: int) -> Evaluation | None:
    if any(facts.split for facts in experiment.sample.facts):
        return None
    folds = experiment.sample.folds("stratified", seed=seed)
    return experiment.run("stratified", folds) if folds else None


def _training_rows(sample: LibrarySample) -> Array:
    if sample.is_test[sample.examples.are_labelled()].all():
        raise ThemecrawlError("Every labelled document is in the test part. Import some with --split train.")
    return np.flatnonzero(~sample.is_test)
