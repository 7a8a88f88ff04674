"""Applies today's plugins and extractors to the pages that a library has stored."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from themecrawl.ingest.assembly.articles import is_truncated, is_whole_view, read_page, truncated, whole
from themecrawl.ingest.errors import NotAnArticle, extraction_failed
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.crawls.captures import PackedPages, numbers_with_pages, packed_pages, unpacked
from themecrawl.ingest.library.crawls.frontier import removed_among
from themecrawl.ingest.library.database import batches
from themecrawl.ingest.library.packing import Packed, pack
from themecrawl.ingest.library.selection import EVERYTHING, Selection
from themecrawl.ingest.records import Article, Collection, RawPage, Resource
from themecrawl.ingest.workers.pages import OVERRAN, map_pages, page_executor
from themecrawl.ingest.workers.progress import OnProgress, unwatched
from themecrawl.ingest.wrappers.registry import Registry
from themecrawl.plugins.loading import Plugins
from themecrawl.spiders.crawl.options import FileName, registry_of

_BATCH = 40
_FIELDS = (
    "title",
    "published",
    "summary",
    "language",
    "paywalled",
    "cut_short",
    "mining_reserved",
    "kind",
    "authors",
    "topics",
    "paragraphs",
)

_Stored = tuple[Resource, PackedPages]


@dataclass(frozen=True, slots=True)
class Change:
    url: str
    fields: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Reextraction:
    read: int
    changes: tuple[Change, ...]
    fields: Mapping[str, int]
    """How many articles each field changed in."""
    refused: Mapping[str, str]
    """The reason for each address that now gives no article. Its old text is kept."""
    without_pages: int


@dataclass(frozen=True, slots=True)
class _Result:
    url: str
    packed: Packed | None = None
    fields: tuple[str, ...] = ()
    refusal: str = ""


def reextract(
    library: Library,
    selection: Selection = EVERYTHING,
    *,
    plugins: Plugins | FileName | None = None,
    rules: FileName | None = None,
    cluster: str | None = None,
    dry_run: bool = False,
    on_progress: OnProgress = unwatched,
) -> Reextraction:
    """Extract the selected articles again, without the network. Addresses and labels stay as they are."""
    selection = replace(selection, collection=Collection.ARTICLES)
    numbers = numbers_with_pages(library, selection)
    redo = partial(_redo, registry_of(plugins, rules))
    changes: list[Change] = []
    refused: dict[str, str] = {}
    done = 0
    with page_executor(cluster, is_small_job=len(numbers) <= _BATCH) as pool:
        for results in map_pages(pool, redo, _stored_batches(library, numbers), _overran):
            changes += [Change(result.url, result.fields) for result in results if result.fields]
            refused |= {result.url: result.refusal for result in results if result.refusal}
            if not dry_run:
                _store(library, results)
            done += len(results)
            on_progress(done, len(numbers))
    fields = Counter(field for change in changes for field in change.fields)
    return Reextraction(done, tuple(changes), dict(fields.most_common()), refused, library.count(selection) - done)


def _stored_batches(library: Library, numbers: Sequence[int]) -> Iterator[list[_Stored]]:
    for batch in batches(library.load(numbers, Collection.ARTICLES), _BATCH):
        pages = packed_pages(library, [resource.number for resource in batch])
        yield [(resource, pages[resource.number]) for resource in batch if pages[resource.number]]


def _store(library: Library, results: Sequence[_Result]) -> None:
    if changed := [result.packed for result in results if result.packed]:
        with library.writing() as connection:
            gone = removed_among(connection, changed)  # The user may have removed one in the meantime.
            library.add(packed for packed in changed if packed.identity not in gone)


def _overran(stored: _Stored) -> _Result:
    resource, _ = stored
    return _Result(resource.article.url, refusal=OVERRAN)


def _redo(registry: Registry, stored: _Stored) -> _Result:
    resource, pages = stored
    old = resource.article
    try:
        new = whole(_articles(unpacked(pages), registry))
    except NotAnArticle as refusal:
        return _Result(old.url, refusal=str(refusal.reason))
    except Exception as error:  # One bad page must not stop the rest.
        return _Result(old.url, refusal=extraction_failed(error))
    # A reservation may have come in a header, which is not stored.
    new = replace(new, url=old.url, mining_reserved=old.mining_reserved or new.mining_reserved)
    new = truncated(new) if is_truncated(old) else new
    before = pack(replace(resource, labels=(), tags=()))
    after = pack(replace(resource, article=new, labels=(), tags=(), background=False))
    if before.record_digest == after.record_digest:
        return _Result(old.url)
    return _Result(old.url, after, tuple(name for name in _FIELDS if _value(old, name) != _value(new, name)))


def _value(article: Article, field: str) -> object:
    return article.content if field == "paragraphs" else getattr(article, field)


def _articles(pages: Sequence[RawPage], registry: Registry) -> list[Article]:
    """The pages that belong to the article by today's reading, which may find that it ends earlier."""
    articles = [read_page(pages[0], registry)]
    for page in pages[1:]:
        last = articles[-1]
        if not (last.next_url or last.single_page_url):
            break
        article = read_page(page, registry)
        if last.next_url or is_whole_view(last, article):
            articles.append(article)
    return articles
