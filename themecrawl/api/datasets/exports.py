"""Writes a library, or a part of it, to a file."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.formats.exports import RECORD_EXTENSIONS, label_file_of, write_records
from themecrawl.ingest.formats.files import drafting, extension, plain_name
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.datasets.dataset import Dataset
from themecrawl.ingest.library.selection import EVERYTHING, Selection
from themecrawl.ingest.library.written import claiming
from themecrawl.ingest.records import Collection
from themecrawl.ingest.workers.progress import OnProgress, unwatched

_BOOKMARK_EXTENSIONS = (".html", ".htm")


@dataclass(frozen=True, slots=True)
class Exported:
    files: tuple[Path, ...]
    written: int
    """Resources or, in a bookmark file, entries."""
    unknown_pairs: int = 0
    """The (article, label) pairs that the file marks as unknown."""


def export(
    library: Library,
    path: str | os.PathLike[str],
    selection: Selection = EVERYTHING,
    *,
    mask: bool = True,
    overwrite: bool = False,
    on_progress: OnProgress = unwatched,
) -> Exported:
    """Write the selected resources in the format that the extension names. An older file stays until this is whole.

    The formats are .jsonl, .csv, .tsv and .arff, each also with .gz; .parquet; .warc.gz for the stored pages; and
    .html for bookmarks. With `mask`, each article comes with the labels of which nobody knows whether they hold.
    Without `overwrite`, only an unchanged export of this library is replaced.
    """
    path = Path(path).expanduser()
    kind = extension(path)
    if kind not in (*RECORD_EXTENSIONS, ".arff", ".warc", *_BOOKMARK_EXTENSIONS) or path.name.endswith(".parquet.gz"):
        raise ThemecrawlError(
            f"Cannot tell the format from the name {path.name}. "
            "End it in .jsonl, .csv, .tsv, .parquet, .arff, .warc.gz or, for bookmarks, .html."
        )
    usual = Collection.BOOKMARKS if kind in _BOOKMARK_EXTENSIONS else None
    collection = library.collection(selection.collection or usual)
    selection = replace(selection, collection=collection)
    numbers = library.numbers(selection)
    if not numbers and library.count():
        raise ThemecrawlError(
            f"No {collection} match, so {path} was not written. `themecrawl status` shows what is there."
        )
    files = (path, label_file_of(path)) if kind == ".arff" else (path,)
    with claiming(library, *files, overwrite=overwrite):
        if kind == ".warc":
            return Exported(files, _write_warc(library, path, selection, on_progress))
        if kind in _BOOKMARK_EXTENSIONS:
            from themecrawl.api.bookmarks.collection import export_bookmarks

            return Exported(files, export_bookmarks(library, path, selection))
        dataset = Dataset.of(library, collection, numbers, mask)
        if kind == ".arff":
            _write_arff(dataset, path)
        else:
            write_records(path, (record for _, record in dataset.records(on_progress)))
        return Exported(files, len(numbers), dataset.unknown_count)


def _write_warc(library: Library, path: Path, selection: Selection, on_progress: OnProgress) -> int:
    from themecrawl.api.crawl.archives import export_warc

    with drafting(path) as draft:
        return export_warc(library, draft, selection, gzip=path != plain_name(path), on_progress=on_progress)


def _write_arff(dataset: Dataset, path: Path) -> None:
    """Counts rather than TF-IDF, as weights taken from all of the rows would leak into any later split."""
    from themecrawl.classify.indexing.counts import stem_counts
    from themecrawl.ingest.formats.arff import write_arff

    stems, counts = stem_counts(dataset.library, dataset.numbers)
    write_arff(path, "themecrawl", counts, stems, dataset.truth(), dataset.labels, dataset.unknown)
