"""Proposes the labels to merge."""

import math
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from themecrawl.classify.arrays import Array, Sparse
from themecrawl.classify.indexing.counts import indexed_documents
from themecrawl.classify.indexing.embeddings import embedder, model_name
from themecrawl.classify.indexing.texts import Text
from themecrawl.classify.indexing.update import update_tokens
from themecrawl.classify.indexing.vectors import library_vectors
from themecrawl.classify.matching.grouping import FEWEST_ARTICLES, LabelProfile, group_labels
from themecrawl.classify.matching.names import LabelName
from themecrawl.classify.matching.similarity import embedding_similarity, stem_similarity
from themecrawl.ingest.formats.mappings import write_mapping
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.datasets.members import Member, members_by_folder
from themecrawl.ingest.library.tree import Folder
from themecrawl.ingest.library.written import claiming
from themecrawl.ingest.records import Collection
from themecrawl.ingest.workers.progress import OnProgress, unwatched

_MOST_COMPARED = 200
_MOST_EMBEDDED = 50
"""Articles of each label."""


@dataclass(frozen=True, slots=True)
class LabelMatch:
    """Labels that seem to mean the same."""

    labels: tuple[str, ...]
    into: str
    """The one of them to keep, which has the most articles."""
    score: float
    """How alike their articles are, from 0 to 1."""
    articles: tuple[int, ...]
    """How many each label has."""


def match_labels(
    library: Library,
    *,
    embeddings: str | None = None,
    output: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    on_progress: OnProgress = unwatched,
) -> tuple[LabelMatch, ...]:
    """The groups of labels that seem to mean the same, by their articles and names, the surest first.

    `embeddings` names a multilingual model, with which labels in different languages are compared too. `output`
    names a table to write, for `apply_labels`. Nothing in the library is changed.
    """
    update_tokens(library, Collection.ARTICLES, on_progress=on_progress)
    members = members_by_folder(library)
    folders = sorted(members, key=lambda folder: (-len(members[folder]), folder.label))
    measured = {folder: members[folder] for folder in folders if len(members[folder]) >= FEWEST_ARTICLES}
    similarity = _similarity(library, measured, embeddings, on_progress)
    matches = []
    for group in group_labels([_profile(folder, members[folder]) for folder in folders], similarity):
        labels = tuple(folders[column].label for column in group.columns)
        sizes = tuple(len(members[folders[column]]) for column in group.columns)
        matches.append(LabelMatch(labels, labels[0], round(group.score, 3), sizes))
    if output:
        path = Path(output).expanduser()
        with claiming(library, path, overwrite=overwrite):
            write_mapping(path, [(label, one.into, one.score) for one in matches for label in one.labels[1:]])
    return tuple(matches)


def _profile(folder: Folder, members: Sequence[Member]) -> LabelProfile:
    numbers = frozenset(member.number for member in members)
    sites = frozenset(member.site for member in members)
    return LabelProfile(folder.path, LabelName.of(folder.title or folder.name), numbers, sites)


def _similarity(
    library: Library, folders: Mapping[Folder, Sequence[Member]], embeddings: str | None, on_progress: OnProgress
) -> Array:
    labels = list(folders.values())
    if len(labels) < 2:
        return np.ones((len(labels), len(labels)))
    sites = [_commonest(member.site for member in members) for members in labels]
    numbers, truth = _sample(labels, _MOST_COMPARED)
    similarity = stem_similarity(indexed_documents(library, numbers).prominence, truth, sites)
    languages = [_commonest(member.language for member in members) for members in labels]
    if not embeddings or len(set(languages)) < 2:
        return similarity
    numbers, truth = _sample(labels, _MOST_EMBEDDED)
    vectors = library_vectors(library, model_name(embeddings), numbers, on_progress)
    names = embedder(model_name(embeddings))([Text(body=folder.title or folder.name) for folder in folders])
    share_a_language = np.equal.outer(languages, languages)
    return np.where(share_a_language, similarity, embedding_similarity(vectors, truth, languages, names))


def _sample(labels: Sequence[Sequence[Member]], most: int) -> tuple[list[int], Sparse]:
    """Evenly spaced articles of each label, and a matrix of these by the labels that they were chosen for."""
    chosen = [members[:: math.ceil(len(members) / most)] for members in labels]
    numbers, rows = np.unique([member.number for members in chosen for member in members], return_inverse=True)
    columns = np.repeat(np.arange(len(labels)), [len(members) for members in chosen])
    return numbers.tolist(), csr_array((np.ones(len(rows), np.float32), (rows, columns)))


def _commonest(values: Iterable[str]) -> str:
    return Counter(values).most_common(1)[0][0]
