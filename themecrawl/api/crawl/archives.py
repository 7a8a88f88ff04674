"""Imports and exports WARC files."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from io import BytesIO
from pathlib import Path

from themecrawl.ingest.assembly.archives import ArchiveReader, Extracted, join_later_pages, tasks
from themecrawl.ingest.assembly.articles import is_truncated
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.formats.warc import MEMBER_LIST, Archive, Capture, read_captures
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.crawls.captures import (
    PackedPages,
    listed_addresses,
    numbers_with_pages,
    packed_pages,
    theme_pages,
    unpacked,
)
from themecrawl.ingest.library.crawls.frontier import removed_among
from themecrawl.ingest.library.crawls.member_lists import member_list_pages
from themecrawl.ingest.library.crawls.runs import recorded_run
from themecrawl.ingest.library.database import batches
from themecrawl.ingest.library.selection import EVERYTHING, Selection
from themecrawl.ingest.records import Collection, RawPage, Resource, Split
from themecrawl.ingest.reservations import declared
from themecrawl.ingest.workers import executor, ordered_map
from themecrawl.ingest.workers.pages import OVERRAN, map_pages, page_executor
from themecrawl.ingest.workers.progress import OnProgress, unwatched
from themecrawl.ingest.wrappers.registry import Registry
from themecrawl.plugins.loading import load_registry

_BATCH = 40
_SMALL_FILE = 2**20


@dataclass(frozen=True, slots=True)
class WarcImport:
    read: int
    """The responses in the file."""
    new: int
    known: int
    refused: Mapping[str, int]


def import_warc(
    library: Library,
    path: Path,
    *,
    registry: Registry | None = None,
    cluster: str | None = None,
    purpose: str | None = None,
    split: Split | None = None,
    label: str | None = None,
    background: bool = False,
    on_progress: OnProgress = unwatched,
) -> WarcImport:
    """Extract and store the articles of a WARC file on every core: all of them or, if the file is damaged, none."""
    reader = ArchiveReader(registry or load_registry(), declared(purpose), split, label, background)
    read = 0
    known = 0
    new: set[int] = set()
    refused: Counter[str] = Counter()
    next_urls: dict[int, str] = {}
    is_small = path.is_file() and path.stat().st_size < _SMALL_FILE
    with library.writing(), recorded_run(library, reader.purpose), page_executor(cluster, is_small) as pool:
        for results in map_pages(pool, reader.read, tasks(read_captures(path)), _overran):
            articles = _wanted(library, results, refused)
            stored = library.add((result.packed for result in articles if result.packed), replace=False)
            for number, result in zip(stored.numbers, articles, strict=True):
                if result.next_url and number in stored.new:
                    next_urls[number] = result.next_url
            new |= stored.new
            known += len(articles) - len(stored.new)
            read += sum(result.responses for result in results)
            on_progress(read, None)
        new -= join_later_pages(library, next_urls, new, reader.registry)
    return WarcImport(read, len(new), known, dict(refused.most_common()))


def _overran(bundle: list[Capture]) -> Extracted:
    return Extracted(responses=len(bundle), refusal=OVERRAN)


def _wanted(library: Library, results: Sequence[Extracted], refused: Counter[str]) -> list[Extracted]:
    with library.reading() as connection:
        removed = removed_among(connection, [result.packed for result in results if result.packed])
    results = [
        Extracted(refusal="removed") if result.packed and result.packed.identity in removed else result
        for result in results
    ]
    refused.update(result.refusal for result in results if result.refusal)
    return [result for result in results if result.packed]


def export_warc(
    library: Library,
    path: Path,
    selection: Selection = EVERYTHING,
    on_progress: OnProgress = unwatched,
    *,
    gzip: bool = True,
) -> int:
    """Write the selected resources' pages with their labels, and return the number of resources.

    An export of all articles also holds the themes' pages, so that `crawl` can replay it.
    """
    collection = library.collection(selection.collection)
    if not (numbers := numbers_with_pages(library, replace(selection, collection=collection))):
        raise ThemecrawlError("None of these has a stored page. Only what was crawled or came from WARC has one.")
    encode = partial(_encoded, gzip=gzip)
    done = 0
    is_all = collection is Collection.ARTICLES and replace(selection, collection=None) == EVERYTHING
    with path.open("wb") as file, executor(workers=None if len(numbers) > 5 * _BATCH else 0) as pool:
        Archive(file, gzip).introduce(f"themecrawl/{version('themecrawl')}")
        for batch in batches(theme_pages(library) if is_all else (), _BATCH):
            file.write(encode(capture for url, page in batch for capture in _theme_captures(url, page)))
        member_lists = member_list_pages(library) if is_all else ()
        file.write(encode(Capture(page, note=MEMBER_LIST) for page in member_lists))
        for count, records in ordered_map(pool, partial(_records, encode), _stored(library, numbers, collection)):
            file.write(records)
            done += count
            on_progress(done, len(numbers))
    return done


_Stored = tuple[Resource, PackedPages, list[str]]


def _stored(library: Library, numbers: Sequence[int], collection: Collection) -> Iterator[list[_Stored]]:
    for batch in batches(library.load(numbers, collection), _BATCH):
        wanted = [resource.number for resource in batch]
        pages = packed_pages(library, wanted)
        aliases = listed_addresses(library, wanted)
        yield [(resource, pages[resource.number], aliases[resource.number]) for resource in batch]


def _records(encode: partial[bytes], batch: list[_Stored]) -> tuple[int, bytes]:
    return len(batch), encode(capture for stored in batch for capture in _article_captures(*stored))


def _encoded(captures: Iterable[Capture], gzip: bool) -> bytes:
    buffer = BytesIO()
    archive = Archive(buffer, gzip)
    for capture in captures:
        archive.write(capture)
    return buffer.getvalue()


def _article_captures(resource: Resource, packed: PackedPages, aliases: list[str]) -> Iterator[Capture]:
    pages = unpacked(packed)
    article = resource.article
    yield from (_redirect(url, pages[0]) for url in aliases if url not in {page.url for page in pages})
    note: dict[str, object] = {
        "article": article.url,
        "labels": resource.labels,
        "tags": resource.tags,
        "split": resource.split,
    }
    if resource.background:
        note["background"] = True
    for page in pages:
        is_partial = page is pages[-1] and is_truncated(article)
        yield Capture(page, reserved=article.mining_reserved, truncated=is_partial, note=note)


def _theme_captures(requested_url: str, page: RawPage) -> Iterator[Capture]:
    if requested_url != page.url:
        yield _redirect(requested_url, page)
    yield Capture(page, note={"role": "listing"})


def _redirect(url: str, target: RawPage) -> Capture:
    """Stands for whatever led from a listed address to the stored page: redirects, or a canonical link."""
    return Capture(RawPage(url, b"", target.fetched), 302, target.url, note={"role": "alias"})
