"""Keeps a collection's search index, a tantivy index in the library's cache, in step with its resources."""

import os
import shutil
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson
import tantivy
from filelock import FileLock

from themecrawl.classify.indexing.languages import detect_language, language_code
from themecrawl.classify.indexing.stemming import STEMMED
from themecrawl.classify.indexing.words import words
from themecrawl.classify.searching.terms import text_terms
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.formats.files import replacing
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.browsing.searchable import SearchableText, searchable_texts, versions
from themecrawl.ingest.library.database import batches
from themecrawl.ingest.records import Collection
from themecrawl.ingest.workers.progress import OnProgress, unwatched

FORMAT = 1
"""Raise it when the terms or the schema change."""

SCHEMA = (
    tantivy.SchemaBuilder()
    .add_integer_field("number", indexed=True, fast=True)
    .add_text_field("text", tokenizer_name="whitespace")
    .build()
)

_TITLE_WEIGHT = 3
_LEAD_WEIGHT = 2
_WRITER_BYTES = 64_000_000
_OPENING = 1000
"""The characters from which a language is detected."""


@dataclass(frozen=True, slots=True)
class SearchIndex:
    searcher: tantivy.Searcher
    languages: Counter[str]
    """How many of the indexed texts showed each."""


@dataclass(frozen=True, slots=True)
class _Contents:
    """What an index holds."""

    versions: str
    languages: Counter[str]


def update_search_index(
    library: Library, collection: Collection | None = None, *, on_progress: OnProgress = unwatched
) -> SearchIndex:
    """Index the resources that are new or changed, and forget those that are gone."""
    collection = library.collection(collection)
    folder = _folder(library, collection)
    with _lock(folder):
        try:
            return _updated(library, collection, folder, on_progress)
        except ValueError:  # tantivy's word for a damaged index
            shutil.rmtree(folder)
        try:
            return _updated(library, collection, folder, on_progress)
        except ValueError as error:
            raise ThemecrawlError(f"Cannot write the search index in {folder}: {error}") from None


def drop_search_index(library: Library, collection: Collection) -> None:
    """Delete the index, in whose files the words of deleted resources linger. The next search builds it anew."""
    folder = _folder(library, collection)
    with _lock(folder):
        shutil.rmtree(folder, ignore_errors=True)


def _folder(library: Library, collection: Collection) -> Path:
    """A library that cannot be written to gets an index that lasts as long as this process."""
    cache_folder = library.path / "cache"
    with suppress(OSError):
        cache_folder.mkdir(exist_ok=True)
    if library.read_only or not os.access(cache_folder, os.W_OK):
        cache_folder = Path(_scratch(library.path).name)
    return cache_folder / f"{collection}.search{FORMAT}"


@cache
def _scratch(library: Path) -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="themecrawl-")


def _lock(folder: Path) -> FileLock:
    return FileLock(f"{folder}.lock")


def _updated(library: Library, collection: Collection, folder: Path, on_progress: OnProgress) -> SearchIndex:
    contents = _read_contents(folder)
    if not contents:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(exist_ok=True)
        contents = _Contents("", Counter())
    index = tantivy.Index(SCHEMA, str(folder))
    index.config_reader("manual")
    current = versions(library, collection)
    if current != contents.versions:
        writer = index.writer(_WRITER_BYTES, num_threads=1)
        try:
            _write_changes(library, collection, writer, contents, current, on_progress)
            writer.commit()
        finally:
            writer.wait_merging_threads()
        with replacing(folder / "contents.json") as file:
            file.write(orjson.dumps({"versions": current, "languages": contents.languages, "sizes": _sizes(folder)}))
        index.reload()
    return SearchIndex(index.searcher(), contents.languages)


def _read_contents(folder: Path) -> _Contents | None:
    """None if a file of the index is missing or cut short, or was written by a run that did not finish."""
    with suppress(OSError, ValueError):
        stored = orjson.loads((folder / "contents.json").read_bytes())
        if stored["sizes"] == _sizes(folder):
            return _Contents(stored["versions"], Counter(stored["languages"]))
    return None


def _sizes(folder: Path) -> dict[str, int]:
    files = (file for file in folder.iterdir() if not file.name.startswith((".", "contents")))
    return {file.name: file.stat().st_size for file in files}


def _write_changes(
    library: Library,
    collection: Collection,
    writer: tantivy.IndexWriter,
    contents: _Contents,
    current: str,
    on_progress: OnProgress,
) -> None:
    indexed = set(contents.versions.split())
    wanted = set(current.split())
    waiting = _numbers(wanted - indexed)
    for batch in batches(_numbers(indexed - wanted)):
        writer.delete_documents_by_query(tantivy.Query.term_set_query(SCHEMA, "number", batch))
    done = 0
    for batch in batches(waiting):
        texts = searchable_texts(library, collection, batch)
        languages = [_evident_language(text) for text in texts]
        contents.languages.update(language for language in languages if language is not None)
        if not contents.languages:
            contents.languages["en"] = 0
        [(usual, _)] = contents.languages.most_common(1)
        for text, language in zip(texts, languages, strict=True):
            writer.add_document(_document(text, usual if language is None else language))
        done += len(batch)
        on_progress(done, len(waiting))


def _numbers(some_versions: set[str]) -> list[int]:
    return sorted(int(version.partition(":")[0]) for version in some_versions)


def _evident_language(text: SearchableText) -> str | None:
    if text.stemmed:
        return STEMMED
    return language_code(text.language) or detect_language(words(" ".join((text.title, *text.paragraphs))[:_OPENING]))


def _document(text: SearchableText, language: str) -> tantivy.Document:
    """Repeating a part gives it more weight in BM25. No phrase runs from one part into the next."""
    document = tantivy.Document()
    document.add_integer("number", text.number)
    weights = [_TITLE_WEIGHT, _LEAD_WEIGHT]
    for position, part in enumerate((text.title, *text.paragraphs)):
        weight = weights[position] if position < len(weights) else 1
        for terms in text_terms(part, language) * weight:
            if terms:
                document.add_text("text", terms)
    return document
