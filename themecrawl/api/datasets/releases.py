"""Freezes a dataset: its parts, their checksums, and its descriptions."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Self

import numpy as np

from themecrawl.api.datasets.card import dataset_card
from themecrawl.api.datasets.citation import Citation
from themecrawl.api.datasets.croissant import croissant
from themecrawl.api.datasets.datasheet import datasheet
from themecrawl.api.datasets.manifest import Manifest, Release, without_credentials
from themecrawl.classify.arrays import Array, Sparse
from themecrawl.classify.evaluation.parts import split_parts
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.formats import releases
from themecrawl.ingest.formats.exports import Record, write_records
from themecrawl.ingest.formats.files import making_folder
from themecrawl.ingest.formats.tables import write_table
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.datasets.dataset import Dataset
from themecrawl.ingest.library.datasets.duplicates import duplicate_groups, overlap
from themecrawl.ingest.library.datasets.provenance import Provenance, provenance
from themecrawl.ingest.library.selection import EVERYTHING, Selection
from themecrawl.ingest.records import Collection, Split
from themecrawl.ingest.workers.progress import OnProgress, unwatched

_UNSTATED = Citation()


@dataclass(frozen=True, slots=True, eq=False)
class _Released:
    """A dataset, and what a release says about each of its articles."""

    dataset: Dataset
    truth: Sparse
    parts: Array
    groups: Array
    is_background: Array

    @classmethod
    def of(cls, dataset: Dataset, validation: bool) -> Self:
        groups = duplicate_groups(dataset.library, dataset.numbers)
        return cls(dataset, dataset.truth(), split_parts(dataset, validation), groups, dataset.background())

    def rows(self, split: Split) -> Array:
        return np.flatnonzero(self.parts == split)

    @property
    def splits(self) -> list[Split]:
        return [split for split in Split if split is not Split.VALIDATION or len(self.rows(split))]

    @property
    def overlap(self) -> int:
        return overlap(self.groups, self.parts == Split.TEST)


def release(
    library: Library,
    folder: str | os.PathLike[str],
    selection: Selection = EVERYTHING,
    *,
    text: bool = True,
    mask: bool = True,
    validation: bool = False,
    min_count: int = 0,
    citation: Citation = _UNSTATED,
    on_progress: OnProgress = unwatched,
) -> Release:
    """Write the selected articles to a new folder, which appears only once it is whole. Bookmarks are never released.

    A given split is kept. Otherwise a stratified fifth is the test part and, with `validation`, a tenth is the
    validation part; an article has the same part in every release. Only the selection's labels are released, and
    of those only the ones with `min_count` articles. Without `text` it holds addresses, labels and hashes.
    """
    folder = Path(folder).expanduser()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ThemecrawlError(f"{folder} is in use, and a release is never written over anything. Name a new folder.")
    if selection.collection == Collection.BOOKMARKS:
        raise ThemecrawlError("Bookmarks are private, and are never released. To copy them, export a file.")
    selection = replace(selection, collection=Collection.ARTICLES)
    selected = Dataset.of(library, Collection.ARTICLES, library.numbers(selection), mask)
    dataset = _releasable(selected, text).restricted(selection.labels, min_count)
    contents = _Released.of(dataset, validation)
    origins = provenance(library, dataset.numbers, all_sites=not selection.sites)
    made = Release(
        folder=folder,
        has_text=text,
        train=len(contents.rows(Split.TRAIN)),
        validation=len(contents.rows(Split.VALIDATION)),
        test=len(contents.rows(Split.TEST)),
        labels=len(np.unique(contents.truth.indices)),
        background=int(contents.is_background.sum()),
        split_given=any(facts.split is Split.TEST for facts in dataset.facts()),
        near_duplicates=len(contents.groups) - len(np.unique(contents.groups)),
        overlap=contents.overlap,
        unknown_pairs=dataset.unknown_count,
        citation=replace(citation, title=citation.title or folder.resolve().name),
        notes=tuple(_notes(contents, len(selected.numbers), origins, text)),
    )
    with making_folder(folder) as draft:
        _write_parts(draft, contents, text, on_progress)
        _write_labels(draft / releases.LABELS, contents)
        _write_descriptions(draft, Manifest(made, selection, min_count, origins))
        releases.write_checksums(draft)
    return made


def _releasable(dataset: Dataset, text: bool) -> Dataset:
    if not dataset.numbers:
        raise ThemecrawlError(
            "No articles match, and bookmarks are never released. `themecrawl status` shows what is there."
        )
    if text:
        return dataset
    rows = [row for row, facts in enumerate(dataset.facts()) if facts.site]
    if not rows:
        raise ThemecrawlError("No article has an address to be fetched from again. Release them with their text.")
    return dataset.take(rows)


def _notes(contents: _Released, selected: int, origins: Provenance, text: bool) -> Iterator[str]:
    missing = selected - len(contents.parts)
    if missing:
        yield f"{missing:,} articles are left out, as they have no address to be fetched from."
    is_bare = np.diff(contents.truth.indptr) == 0
    unlabelled = int((is_bare & ~contents.is_background).sum())
    if unlabelled:
        yield f"{unlabelled:,} articles have not been labelled. They lack the flag background, and are no negatives."
    if contents.overlap:
        yield f"The split leaves {contents.overlap:,} test articles with a near-duplicate in another part."
    reserved = sum(source.mining_reserved for source in origins.sources)
    if text and reserved:
        yield f"The publishers of {reserved:,} articles reserve text and data mining. Share only with --no-text."


def _write_parts(draft: Path, contents: _Released, text: bool, on_progress: OnProgress) -> None:
    fields = releases.release_fields(text)
    row_of = {number: row for row, number in enumerate(contents.dataset.numbers)}
    written = count(1)

    def records(split: Split) -> Iterator[Record]:
        for resource, record in contents.dataset.take(contents.rows(split)).records():
            row = row_of[resource.number]
            if contents.is_background[row] and not resource.background:
                record["flags"].append("background")
            record |= {
                "url": without_credentials(record["url"]),
                "split": split.value,
                "duplicate_group": int(contents.groups[row]),
                "sha256": releases.text_hash(resource.article),
            }
            yield record if text else {name: record[name] for name in fields}
            on_progress(next(written), len(row_of))

    for split in contents.splits:
        write_records(draft / releases.part_name(split, text), records(split), fields)


def _write_labels(path: Path, contents: _Released) -> None:
    counts = {split.value: contents.truth[contents.rows(split)].sum(axis=0) for split in contents.splits}
    rows = [
        {"label": folder.label, "title": folder.title} | {split: sizes[column] for split, sizes in counts.items()}
        for column, folder in enumerate(contents.dataset.folders)
        if any(sizes[column] for sizes in counts.values())
    ]
    with path.open("wb") as file:
        write_table(file, ("label", "title", *counts), rows, "\t")


def _write_descriptions(draft: Path, manifest: Manifest) -> None:
    descriptions = {
        releases.MANIFEST: manifest.to_json(),
        releases.CROISSANT: croissant(manifest, draft),
        releases.CARD: dataset_card(manifest),
        releases.DATASHEET: datasheet(manifest),
    }
    for name, description in descriptions.items():
        (draft / name).write_bytes(without_credentials(description).encode())
