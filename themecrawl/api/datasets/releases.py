"""Freezes a dataset: its splits, its checksums and a datasheet."""

import os
import platform
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import count
from pathlib import Path

import numpy as np
import orjson
from numpy.typing import NDArray
from sqlalchemy import select

from themecrawl.api.datasets.datasheet import datasheet
from themecrawl.classify.evaluation.parts import split_parts
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.formats import releases
from themecrawl.ingest.formats.exports import FIELDS, Record, write_records
from themecrawl.ingest.formats.files import making_folder
from themecrawl.ingest.formats.tables import write_table
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.datasets.dataset import Dataset
from themecrawl.ingest.library.datasets.duplicates import duplicate_groups, overlap
from themecrawl.ingest.library.datasets.provenance import Provenance, provenance
from themecrawl.ingest.library.schema.resources import resources
from themecrawl.ingest.library.selection import EVERYTHING, Selection
from themecrawl.ingest.records import Collection, Split
from themecrawl.ingest.workers.progress import OnProgress, unwatched

_EXTRACTORS = ("themecrawl", "scrapy", "lxml", "trafilatura", "extruct", "rensa")
_CREDENTIALS = re.compile(r'(https?://)[^/?#\s"]*@')


@dataclass(frozen=True, slots=True)
class Release:
    folder: Path
    has_text: bool
    train: int
    test: int
    labels: int
    split_given: bool
    """Whether the articles came with their split. If not, it was made here."""
    near_duplicates: int
    """Articles that resemble an earlier one."""
    overlap: int
    """Test articles with a near-duplicate among the training articles."""
    unknown_pairs: int
    notes: tuple[str, ...]


def release(
    library: Library,
    folder: str | os.PathLike[str],
    selection: Selection = EVERYTHING,
    *,
    text: bool = True,
    mask: bool = True,
    on_progress: OnProgress = unwatched,
) -> Release:
    """Write the selected articles to a new folder, which appears only once it is whole. Bookmarks are never released.

    A given split is kept. Without one, a seeded and stratified fifth becomes the test part, and no group of
    near-duplicates is parted. Without `text` the release holds addresses, labels and hashes, for `rebuild`.
    """
    folder = Path(folder).expanduser()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ThemecrawlError(f"{folder} is in use, and a release is never written over anything. Name a new folder.")
    if selection.collection == Collection.BOOKMARKS:
        raise ThemecrawlError("Bookmarks are private, and are never released. To copy them, export a file.")
    selection = replace(selection, collection=Collection.ARTICLES)
    numbers, notes = _releasable(library, selection, text)
    dataset = Dataset.of(library, Collection.ARTICLES, numbers, mask)
    groups, truth = duplicate_groups(library, numbers), dataset.truth()
    is_test = split_parts(dataset) == Split.TEST
    given = any(facts.split is Split.TEST for facts in dataset.facts())
    origins = provenance(library, numbers, all_sites=not selection.sites)
    if leaking := overlap(groups, is_test):
        notes.append(f"The given split leaves {leaking:,} test articles with a near-duplicate in the training part.")
    if text and (reserved := sum(source.mining_reserved for source in origins.sources)):
        notes.append(
            f"The publishers of {reserved:,} articles reserve text and data mining. Share only with --no-text."
        )
    made = Release(
        folder=folder,
        has_text=text,
        train=int((~is_test).sum()),
        test=int(is_test.sum()),
        labels=len(np.unique(truth.indices)),
        split_given=given,
        near_duplicates=len(groups) - len(np.unique(groups)),
        overlap=leaking,
        unknown_pairs=dataset.unknown_count,
        notes=tuple(notes),
    )
    with making_folder(folder) as draft:
        _write_parts(draft, dataset, is_test, groups, text, on_progress)
        _write_labels(draft / releases.LABELS, dataset, truth[~is_test].sum(axis=0), truth[is_test].sum(axis=0))
        _write_description(draft, made, selection, origins)
        releases.write_checksums(draft)
    return made


def _releasable(library: Library, selection: Selection, text: bool) -> tuple[list[int], list[str]]:
    with library.reading() as connection:
        query = select(resources.c.id, resources.c.site).where(*selection.conditions(connection))
        sites = dict(connection.execute(query).all())
    if not sites:
        raise ThemecrawlError(
            "No articles match, and bookmarks are never released. `themecrawl status` shows what is there."
        )
    if not (numbers := sorted(number for number, site in sites.items() if text or site)):
        raise ThemecrawlError("No article has an address to be fetched from again. Release them with their text.")
    missing = len(sites) - len(numbers)
    return numbers, [f"{missing:,} articles are left out, as they have no address to be fetched from."] * bool(missing)


def _write_parts(
    draft: Path,
    dataset: Dataset,
    is_test: NDArray[np.bool_],
    groups: NDArray[np.int64],
    text: bool,
    on_progress: OnProgress,
) -> None:
    fields = (*FIELDS, "duplicate_group", "sha256") if text else releases.SHAREABLE_FIELDS
    group_of = dict(zip(dataset.numbers, groups.tolist(), strict=True))
    written = count(1)

    def records(split: Split) -> Iterator[Record]:
        for resource, record in dataset.take(np.flatnonzero(is_test == (split is Split.TEST))).records():
            record |= {
                "url": _CREDENTIALS.sub(r"\1", record["url"]),
                "split": split.value,
                "duplicate_group": group_of[resource.number],
                "sha256": releases.text_hash(resource.article),
            }
            yield {name: record[name] for name in fields}
            on_progress(next(written), len(groups))

    for split in (Split.TRAIN, Split.TEST):
        write_records(draft / releases.part_name(split, text), records(split), fields)


def _write_labels(path: Path, dataset: Dataset, train: NDArray[np.int64], test: NDArray[np.int64]) -> None:
    columns = ("label", "title", "train", "test")
    rows = [(folder.label, folder.title, *counts) for folder, *counts in zip(dataset.folders, train, test, strict=True)]
    with path.open("wb") as file:
        write_table(file, columns, (dict(zip(columns, row, strict=True)) for row in rows if any(row[2:])), "\t")


def _write_description(draft: Path, made: Release, selection: Selection, origins: Provenance) -> None:
    """The same facts twice: for programs and for people."""
    facts = {name: value for name, value in asdict(made).items() if name != "folder"}
    manifest = {
        "format": releases.FORMAT,
        "created": datetime.now(UTC).replace(microsecond=0),
        **facts,
        "selection": {name: value for name, value in asdict(selection).items() if value and name != "collection"},
        "versions": {"python": platform.python_version()} | {name: version(name) for name in _EXTRACTORS},
        "provenance": origins,
    }
    written = _CREDENTIALS.sub(r"\1", orjson.dumps(manifest, option=orjson.OPT_INDENT_2).decode())
    (draft / releases.MANIFEST).write_bytes(f"{written}\n".encode())
    (draft / releases.DATASHEET).write_bytes(datasheet(made.folder.resolve().name, orjson.loads(written)).encode())
