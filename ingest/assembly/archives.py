"""Finds the articles among archived responses."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import groupby

from themecrawl.ingest.addresses import is_web
from themecrawl.ingest.assembly.articles import MAX_PAGES, is_truncated, next_page_url, read_page, truncated, whole
from themecrawl.ingest.errors import NotAnArticle, Refusal, extraction_failed
from themecrawl.ingest.extraction.identity import own_address
from themecrawl.ingest.extraction.page import MAX_SIZE
from themecrawl.ingest.formats.hierarchy import DEEPEST
from themecrawl.ingest.formats.warc import Capture
from themecrawl.ingest.labels import split_label
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.database import batches
from themecrawl.ingest.library.packing import Packed, pack
from themecrawl.ingest.records import Collection, Resource, Split
from themecrawl.ingest.reservations import RESERVED, Purpose
from themecrawl.ingest.wrappers.registry import Registry

_TASK_BUNDLES = 40


@dataclass(frozen=True, slots=True)
class Extracted:
    """What some responses held: an article, a reason why not or, for our own bookkeeping records, neither."""

    responses: int = 1
    packed: Packed | None = None
    refusal: str = ""
    next_url: str | None = None
    """The address of the article's next page, which was not among them."""


def tasks(captures: Iterable[Capture]) -> Iterator[list[list[Capture]]]:
    """The bundles, in portions for a worker. Large pages make a portion short, so that few are in memory at once."""
    task: list[list[Capture]] = []
    size = 0
    for bundle in _bundles(captures):
        task.append(bundle)
        size += sum(len(capture.page.body) for capture in bundle)
        if len(task) == _TASK_BUNDLES or size > MAX_SIZE:
            yield task
            task = []
            size = 0
    if task:
        yield task


def _bundles(captures: Iterable[Capture]) -> Iterator[list[Capture]]:
    """Each capture alone, except that the pages of an article that we exported stay together."""
    for article, run in groupby(captures, key=lambda capture: capture.note.get("article")):
        yield from batches(run, MAX_PAGES if article else 1)


@dataclass(frozen=True, slots=True)
class ArchiveReader:
    """Worker processes run this."""

    registry: Registry
    purpose: Purpose | None = None
    split: Split | None = None
    label: str | None = None
    background: bool = False

    def read(self, bundle: list[Capture]) -> Extracted:
        return replace(self._read(bundle), responses=len(bundle))

    def _read(self, bundle: list[Capture]) -> Extracted:
        first = bundle[0]
        if "role" in first.note:
            return Extracted()
        if first.status != 200:
            return Extracted(refusal="redirect" if first.location else f"HTTP {first.status}")
        if "html" not in first.page.content_type.lower():
            return Extracted(refusal=str(Refusal.NOT_HTML))
        try:
            return self._article(bundle)
        except NotAnArticle as refusal:
            return Extracted(refusal=str(refusal.reason))
        except Exception as error:  # One bad page must not stop the rest.
            return Extracted(refusal=extraction_failed(error))

    def _article(self, bundle: list[Capture]) -> Extracted:
        articles = [read_page(capture.page, self.registry, capture.reserved) for capture in bundle]
        article = whole(articles)
        note = bundle[0].note
        if article.mining_reserved and not self.purpose:
            return Extracted(refusal=RESERVED)
        if any(len(split_label(label)) > DEEPEST for label in _texts(note.get("labels"))):
            return Extracted(refusal=f"a label of over {DEEPEST:,} levels")
        noted_url = str(note.get("article"))
        url = noted_url if is_web(noted_url) else own_address(articles[0])
        labels = (*_texts(note.get("labels")), *filter(None, [self.label]))
        resource = Resource(
            replace(truncated(article) if bundle[-1].truncated else article, url=url),
            labels=() if self.background else labels,
            tags=_texts(note.get("tags")),
            split=self.split or next((split for split in Split if split == note.get("split")), None),
            pages=tuple(capture.page for capture in bundle),
            background=self.background or note.get("background") is True,
        )
        return Extracted(packed=pack(resource), next_url=None if note else next_page_url(articles))


def _texts(value: object) -> tuple[str, ...]:
    return tuple(text for text in value if isinstance(text, str)) if isinstance(value, list) else ()


def join_later_pages(library: Library, next_urls: Mapping[int, str], new: set[int], registry: Registry) -> set[int]:
    """Join the pages of one article that an archive held apart. Returns the resources that were merged away."""
    following = {
        number: found.number
        for number, url in next_urls.items()
        if (found := library.get(url, Collection.ARTICLES)) and found.number in new
    }
    merged: set[int] = set()
    for first in sorted(following.keys() - following.values()):
        chain = [first]
        while (number := following.get(chain[-1])) and number not in chain and number not in merged:
            chain.append(number)
        [resource] = library.load([first], Collection.ARTICLES)
        [last] = library.load([chain[-1]], Collection.ARTICLES)
        pages = tuple(page for number in chain for page in library.pages(number))
        joined = whole([read_page(page, registry, resource.article.mining_reserved) for page in pages])
        joined = truncated(joined) if is_truncated(last.article) else joined
        library.add([replace(resource, article=replace(joined, url=resource.article.url), pages=pages)])
        merged.update(chain[1:])
    library.delete(merged)
    return merged
