"""Trains a library's model."""

import secrets
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from themecrawl.api.models.prediction import model_path
from themecrawl.classify.evaluation.results import Evaluation
from themecrawl.classify.evaluation.sample import Sample
from themecrawl.classify.indexing.embeddings import model_name
from themecrawl.classify.learning.settings import Settings
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.library import Library
from themecrawl.ingest.records import Collection
from themecrawl.ingest.workers.progress import OnProgress, unwatched


@dataclass(frozen=True, slots=True)
class Training:
    approach: str
    documents: int
    labels: int
    unlabelled: int
    """Resources that were left out for having no label."""
    test_documents: int
    """Those of a given test part, which the model has not seen."""
    unknown_pairs: int
    """The pairs of a document and a label that were masked."""
    evaluation: Evaluation | None
    """Of a model that was trained without a fifth of the documents. None if a split was given, or there are too few."""
    path: Path


def train(
    library: Library,
    approach: str | Settings = "auto",
    *,
    collection: Collection | None = None,
    mask: bool = True,
    seed: int = 0,
    cluster: str | None = None,
    on_progress: OnProgress = unwatched,
) -> Training:
    """Index what is new, learn from every labelled resource outside a given test part, and save the model.

    Where no split was given, a stratified fifth is first held back and scored, for `evaluate` to show.
    Without `mask`, a label that is unknown for an article counts as absent.
    """
    settings = located(Settings.of(approach))
    sample = Sample.of(library, collection, on_progress).embedded(settings.embeddings, on_progress)
    rows, evaluation = _training_rows(sample), None
    if not any(sample.given) and (folds := sample.folds("stratified", seed=seed)):
        evaluation = sample.experiment("stratified", folds, settings, mask, cluster, on_progress)
    model = sample.fit(rows, settings, mask, cluster, on_progress)
    history = {"id": secrets.token_hex(8), "mask": mask, "collection": sample.collection}
    history |= {"numbers": sample.numbers[rows], "evaluation": evaluation and asdict(evaluation)}
    replace(model, history=history).save(path := model_path(library))
    unknown = sample.examples.unknown
    masked = unknown.take(rows).count if unknown and mask else 0
    left = len(sample.numbers) - len(rows)
    return Training(settings.approach, len(rows), len(model.labels), sample.unlabelled, left, masked, evaluation, path)


def export_tasks(
    library: Library,
    folder: Path | str,
    approach: str | Settings = "2.2",
    *,
    collection: Collection | None = None,
    mask: bool = True,
    on_progress: OnProgress = unwatched,
) -> tuple[Path, ...]:
    """Write each binary task of a thesis approach as sparse ARFF, MLC_<deciding folder>_BR_<branch's folder>.arff.

    Folders go by their ids, and the root is 0. `folder` must be new or empty.
    """
    from themecrawl.classify.learning.hierarchy import Hierarchy
    from themecrawl.classify.learning.thesis.decomposition import decompose
    from themecrawl.ingest.formats.arff import write_arff
    from themecrawl.ingest.formats.files import making_folder
    from themecrawl.ingest.labels import split_label

    settings, folder = Settings.of(approach), Path(folder)
    if settings.approach == "auto":
        raise ThemecrawlError("The approach auto has no binary tasks. Choose --approach 1, 2.1, 2.2 or 3.")
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise ThemecrawlError(f"{folder} is not an empty folder. Name a new one.")
    sample = Sample.of(library, collection, on_progress)
    examples = sample.examples.take(_training_rows(sample)).learnable()
    examples = examples if mask else replace(examples, unknown=None)
    hierarchy, tree = Hierarchy.of(examples.labels, flat := settings.approach == "1"), library.tree(collection)
    found = [tree.find(split_label(path[0]) if flat and path else path) for path in hierarchy.paths]
    ids, names = [one.id if one else 0 for one in found], []
    with making_folder(folder) as draft:
        for decision in decompose(examples, hierarchy, settings):
            stems = [examples.documents.stems[column] for column in decision.columns]
            for branch in decision.branches:
                names.append(name := f"MLC_{ids[decision.folder]}_BR_{ids[branch.folder]}")
                features, truth = decision.features[branch.known], csr_array(branch.positive[branch.known, None])
                label = one.label if (one := found[branch.folder]) else name
                write_arff(draft / f"{name}.arff", name, features, stems, truth, [label], label_file=False)
    return tuple(folder / f"{name}.arff" for name in names)


def located(settings: Settings) -> Settings:
    return replace(settings, embeddings=settings.embeddings and model_name(settings.embeddings))


def _training_rows(sample: Sample) -> np.ndarray:
    if sample.is_test.all():
        raise ThemecrawlError("Every labelled document is in the test part. Import some with --split train.")
    return np.flatnonzero(~sample.is_test)
