"""Reads corpora, bookmark files and web archives into a library."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.formats.corpus import Format, file_format, open_corpus
from themecrawl.ingest.formats.entries import Entry
from themecrawl.ingest.formats.files import extension
from themecrawl.ingest.formats.hierarchy import HierarchyFile, read_hierarchy, read_label_names
from themecrawl.ingest.formats.layout import USUAL_LAYOUT, Layout
from themecrawl.ingest.formats.lyrl import read_qrels
from themecrawl.ingest.formats.releases import is_release, open_release
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.database import batches
from themecrawl.ingest.library.datasets.filing import FolderFinder
from themecrawl.ingest.library.datasets.intake import NO_TEXT, Intake
from themecrawl.ingest.records import Collection, Split
from themecrawl.ingest.workers.progress import OnProgress, unwatched

FileName = str | os.PathLike[str]

_NOT_CORPORA = (Format.WARC, Format.BOOKMARKS, Format.QRELS, Format.HIERARCHY)
_NO_LABELS = "No entry has a label. If a column holds them, import again with --label-column NAME."
_NO_QRELS = "No story has a label. Import again, together with the qrels file."
_RESERVED = "If the law lets your research mine reserved pages, give --purpose research. It is recorded."
_DELETED = "Bookmarks that you have deleted stay out. `themecrawl remove --undo URL` lets one back in."
_BESIDE = (
    "{:,} entries have the id of another text from a file of this name, and both were kept. "
    "If they are corrections, import again with --overwrite."
)
_DIFFERING = "{:,} entries have the address of another text, which was kept. To take theirs, give --overwrite."


@dataclass(frozen=True, slots=True)
class ImportedFile:
    path: Path
    format: str
    collection: Collection
    read: int
    """The entries seen, repeats and those left out included."""
    new: int
    changed: int
    """Known resources that gained labels or tags, or whose split or text changed."""
    left_out: Mapping[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    """What the user should know about how it was read."""


@dataclass(frozen=True, slots=True)
class Imported:
    """The sums over all files, and each file's own figures."""

    read: int
    new: int
    changed: int
    left_out: Mapping[str, int]
    files: tuple[ImportedFile, ...]


def import_files(
    library: Library,
    paths: FileName | Iterable[FileName] = (),
    *,
    split: Split | str | None = None,
    hierarchy: FileName | None = None,
    label_names: FileName | None = None,
    label: str | None = None,
    background: bool = False,
    limit: int | None = None,
    layout: Layout = USUAL_LAYOUT,
    overwrite: bool = False,
    cluster: str | None = None,
    plugins: Path | None = None,
    rules: Path | None = None,
    purpose: str | None = None,
    on_progress: OnProgress = unwatched,
) -> Imported:
    """Import all of the files or, if one fails, none. Each file's format is told from its content.

    `split` puts every article in that part. `hierarchy` names a table of parents and children, and `label_names` one
    of codes and names. `label` is given to every article. `limit` stops after so many entries of the corpus files.
    `background` says that the articles belong to no theme, whatever labels the files give them.
    A known resource gains labels and tags, and keeps its text unless `overwrite` is set.
    `cluster`, `plugins`, `rules` and `purpose` serve the extraction of WARC files, as they do a crawl.
    """
    if split not in (None, *Split):
        raise ThemecrawlError(f"There is no split {split!r}. Give train, validation or test.")
    if background and label:
        raise ThemecrawlError("Background articles belong to no theme. Give either --background or --label.")
    files = _Files.named([paths] if isinstance(paths, str | os.PathLike) else paths, layout)
    if not (files.formats or hierarchy or label_names):
        raise ThemecrawlError("There is nothing to import. Name at least one file.")
    trees = files.of(Format.HIERARCHY) + ([Path(hierarchy)] if hierarchy else [])
    tree = _joined([read_hierarchy(path, layout.encoding) for path in trees])
    part = Split(split) if split else None
    job = _Job(library, part, label, background, limit, layout, files.story_labels(), on_progress)
    with library.writing() as connection:
        intake = Intake(connection, FolderFinder(connection, tree.paths), overwrite)
        results = [job.corpus(path, kind, intake) for path, kind in files.formats if kind not in _NOT_CORPORA]
        results += [job.archive(path, cluster, plugins, rules, purpose) for path in files.of(Format.WARC)]
        results += [job.bookmarks(path) for path in files.of(Format.BOOKMARKS)]
        titles = tree.titles | files.titles
        if titles:
            FolderFinder(connection).name_codes(titles)
        if label_names:
            _name_codes(FolderFinder(connection), Path(label_names), layout)
    if any(result.collection is Collection.BOOKMARKS for result in results):
        from themecrawl.api.bookmarks.collection import update_suggestions

        update_suggestions(library)
    return Imported(
        read=sum(result.read for result in results),
        new=sum(result.new for result in results),
        changed=sum(result.changed for result in results),
        left_out=dict(sum((Counter(result.left_out) for result in results), Counter())),
        files=tuple(results),
    )


@dataclass(frozen=True, slots=True)
class _Files:
    """The files to read, with each release's in the place of its folder."""

    formats: list[tuple[Path, Format | None]]
    titles: dict[str, str]

    @classmethod
    def named(cls, names: Iterable[FileName], layout: Layout) -> Self:
        files = cls([], {})
        for path in (Path(name).expanduser() for name in names):
            if not is_release(path):
                files.formats.append((path, _format(path, layout)))
                continue
            release = open_release(path)
            if not release.has_text:
                raise ThemecrawlError(f"{path} is a release without text. Fetch it with `themecrawl crawl {path}`.")
            files.formats.extend((part, Format.PARQUET) for part in release.parts)
            files.titles.update(release.titles())
        return files

    def of(self, wanted: Format) -> list[Path]:
        return [path for path, kind in self.formats if kind is wanted]

    def story_labels(self) -> dict[str, list[str]]:
        qrels = self.of(Format.QRELS)
        if qrels and not self.of(Format.TOKENS):
            raise ThemecrawlError(f"{qrels[0]} holds only labels. Import it together with the token files.")
        return read_qrels(qrels)


def _format(path: Path, layout: Layout) -> Format | None:
    kind = None if path.is_dir() else file_format(path)
    is_corpus = layout.named or layout.header or extension(path) == ".jsonl"
    if kind in (None, Format.TABLE, Format.JSON_LINES) and not is_corpus:
        from themecrawl.ingest.formats.bookmarks.reading import recognise

        if recognise(path, layout.encoding):
            return Format.BOOKMARKS
    if path.is_dir():
        raise ThemecrawlError(f"{path} is a folder. Name the files in it, as in {path / '*.jsonl'}.")
    return kind


def _joined(trees: list[HierarchyFile]) -> HierarchyFile:
    paths = dict.fromkeys(path for tree in trees for path in tree.paths)
    return HierarchyFile(list(paths), {code: title for tree in trees for code, title in tree.titles.items()})


def _name_codes(finder: FolderFinder, path: Path, layout: Layout) -> None:
    titles = read_label_names(path, layout.encoding)
    if titles and not finder.name_codes(titles):
        raise ThemecrawlError(
            f"None of the codes in {path}, such as {next(iter(titles))!r}, is a label. "
            "Put the code first and its name second, and give the file with the corpus or after it."
        )


@dataclass(slots=True)
class _Job:
    library: Library
    split: Split | None
    label: str | None
    background: bool
    limit: int | None
    layout: Layout
    story_labels: dict[str, list[str]]
    on_progress: OnProgress
    taken: int = 0

    def corpus(self, path: Path, kind: Format | None, intake: Intake) -> ImportedFile:
        corpus = open_corpus(path, kind, self.layout)
        counted = intake.begin()
        before = self.taken
        collection = Collection.ARTICLES
        unlabelled = True
        for batch in batches(self._amended(corpus.entries, kind, counted.left_out)):
            intake.take([entry for entry in batch if not entry.is_bookmark])
            # An export of bookmarks stays private when it comes back.
            private = [entry.resource for entry in batch if entry.is_bookmark]
            if private:
                from themecrawl.ingest.library.bookmarks.storing import store_bookmark_records

                collection = Collection.BOOKMARKS
                stored = store_bookmark_records(self.library, private)
                counted.new |= stored.new
                counted.changed |= stored.changed
            unlabelled = unlabelled and not any(entry.resource.labels or entry.resource.background for entry in batch)
            self.on_progress(self.taken, self.limit)
        read = self.taken - before + sum(n for reason, n in counted.left_out.items() if reason != NO_TEXT)
        if read and counted.left_out[NO_TEXT] == read:
            raise ThemecrawlError(f"No entry of {path} has any text. Name the right column with --text-column.")
        notes = {
            f"Columns that were not read: {', '.join(corpus.unread_columns)}.": corpus.unread_columns,
            _NO_QRELS if kind is Format.TOKENS else _NO_LABELS: read and unlabelled,
            _BESIDE.format(counted.beside): counted.beside,
            _DIFFERING.format(counted.differing): counted.differing,
        }
        told = tuple(note for note, applies in notes.items() if applies)
        counts = read, len(counted.new), len(counted.changed - counted.new)
        return ImportedFile(path, str(kind), collection, *counts, dict(+counted.left_out), told)

    def _amended(self, entries: Iterator[Entry], kind: Format | None, left_out: Counter[str]) -> Iterator[Entry]:
        """The entries that belong to the corpus, up to the limit, with what the options and label files add."""
        while self.limit is None or self.taken < self.limit:
            entry = next(entries, None)
            if entry is None:
                return
            if entry.left_out and not self.split:
                left_out[entry.left_out] += 1
                continue
            self.taken += 1
            yield self._with_options(entry, kind)

    def _with_options(self, entry: Entry, kind: Format | None) -> Entry:
        resource = entry.resource
        if kind is Format.TOKENS:
            resource = replace(resource, labels=tuple(self.story_labels.get(resource.id, ())))
        if self.label:
            resource = replace(resource, labels=(*resource.labels, self.label))
        if self.split:
            resource = replace(resource, split=self.split)
        if self.background:
            return replace(entry, resource=replace(resource, labels=(), background=True), unknown_labels=())
        return entry if resource is entry.resource else replace(entry, resource=resource)

    def archive(
        self, path: Path, cluster: str | None, plugins: Path | None, rules: Path | None, purpose: str | None
    ) -> ImportedFile:
        from themecrawl.api.crawl.archives import import_warc
        from themecrawl.plugins.loading import load_registry

        registry = load_registry(folder=plugins, rules=rules)
        found = import_warc(
            self.library,
            path,
            registry=registry,
            cluster=cluster,
            purpose=purpose,
            split=self.split,
            label=self.label,
            background=self.background,
            on_progress=self.on_progress,
        )
        notes = (_RESERVED,) if "mining reserved" in found.refused else ()
        return ImportedFile(path, Format.WARC, Collection.ARTICLES, found.read, found.new, 0, found.refused, notes)

    def bookmarks(self, path: Path) -> ImportedFile:
        from themecrawl.api.bookmarks.collection import import_bookmarks

        if self.split or self.label or self.background:
            raise ThemecrawlError(f"{path} holds bookmarks, which take no --split, --label or --background.")
        found = import_bookmarks(self.library, path, encoding=self.layout.encoding, on_progress=self.on_progress)
        counts = found.read, found.new, found.changed
        if not found.deleted:
            return ImportedFile(path, found.format, Collection.BOOKMARKS, *counts)
        return ImportedFile(path, found.format, Collection.BOOKMARKS, *counts, {"deleted": found.deleted}, (_DELETED,))
