"""Makes records ready for storing. This is the costly part, so worker processes do it, without a database."""

from dataclasses import dataclass, replace
from datetime import date
from hashlib import blake2b
from typing import Any

import orjson
import zstandard

from themecrawl.ingest.addresses import address_key, site_of
from themecrawl.ingest.records import Article, ArticleKind, Collection, RawPage, Resource, Split, storable

Values = dict[str, Any]


def digest(data: bytes | str) -> str:
    return blake2b(data if isinstance(data, bytes) else data.encode(errors="replace"), digest_size=16).hexdigest()


def address_identity(url: str, collection: Collection = Collection.ARTICLES) -> str:
    """Two bookmarks may differ in their fragment alone."""
    return digest(address_key(url, any_fragment=collection == Collection.BOOKMARKS))


def text_digest(article: Article) -> str:
    """Equal for articles whose title, summary and paragraphs are."""
    return digest(storable("\n".join((article.title, article.summary, *article.paragraphs))))


@dataclass(frozen=True, slots=True)
class Packed:
    """A resource made ready for storing."""

    identity: str
    url: str
    site: str
    day: date | None
    cut_short: bool
    mining_reserved: bool
    text_digest: str
    record_digest: str
    """Of all that the article says, to tell a change from a repeat."""
    source: str
    split: Split | None
    background: bool
    labels: tuple[str, ...]
    tags: tuple[str, ...]
    # Its rows, which only this package reads.
    descriptor: Values
    content: Values
    pages: list[Values]


@dataclass(frozen=True, slots=True)
class Link:
    """An address as a listing gives it."""

    url: str
    identity: str
    site: str
    day: date | None = None
    title: str | None = None

    @classmethod
    def to(cls, url: str, day: date | None = None, title: str | None = None) -> "Link":
        headline = storable(title[:300]) if title else None
        return cls(storable(url), address_identity(url), storable(site_of(url)), day, headline)


@dataclass(frozen=True, slots=True)
class PageCopy:
    """A listing's page as it is kept for replaying the crawl."""

    requested_url: str
    compressed: RawPage

    @classmethod
    def of(cls, requested_url: str, page: RawPage) -> "PageCopy":
        return cls(requested_url, replace(page, body=zstandard.compress(page.body)))


def pack(resource: Resource, collection: Collection = Collection.ARTICLES) -> Packed:
    article = resource.article
    descriptor = _descriptor(resource, collection)
    content = _content(article)
    # The usual kind is left out, so that a digest from before kinds were stored still holds.
    kinds = () if article.kind is ArticleKind.ARTICLE else (article.kind,)
    record_digest = digest(orjson.dumps((descriptor, content, *kinds)))
    descriptor |= {
        "kind": article.kind,
        "record_digest": record_digest,
        "source": storable(resource.source),
        "source_id": storable(resource.id),
    }
    return Packed(
        identity=descriptor["identity"],
        url=descriptor["url"],
        site=descriptor["site"],
        day=article.day,
        cut_short=article.cut_short,
        mining_reserved=article.mining_reserved,
        text_digest=descriptor["text_digest"],
        record_digest=record_digest,
        source=descriptor["source"],
        split=resource.split,
        background=resource.background,
        labels=resource.labels,
        tags=resource.tags,
        descriptor=descriptor,
        content=content,
        pages=[_packed_page(page, position) for position, page in enumerate(resource.pages)],
    )


def _descriptor(resource: Resource, collection: Collection) -> Values:
    article = resource.article
    text = text_digest(article)
    if article.url:
        identity = address_identity(article.url, collection)
    else:
        identity = digest(f"{resource.source}\n{resource.id or text}")
    return {
        "identity": identity,
        "url": storable(article.url),
        "site": storable(site_of(article.url)),
        "topic": storable(article.topics[0]) if article.topics else None,
        "title": storable(article.title),
        "published": article.published and article.published.isoformat(),
        "day": article.day,
        "summary": storable(article.summary),
        "language": article.language and storable(article.language),
        "stemmed": resource.stemmed,
        "paywalled": article.paywalled,
        "cut_short": article.cut_short,
        "mining_reserved": article.mining_reserved,
        "text_digest": text,
    }


def _content(article: Article) -> Values:
    return {
        "paragraphs": [(storable(paragraph.text), paragraph.kind, paragraph.page) for paragraph in article.content],
        "details": {
            "authors": [*map(storable, article.authors)],
            "topics": [*map(storable, article.topics)],
            "canonical_url": article.canonical_url and storable(article.canonical_url),
            "wrapper": article.wrapper,
            "sources": dict(article.sources),
            "has_lead": article.has_lead,
        },
    }


def _packed_page(page: RawPage, position: int) -> Values:
    return {
        "position": position,
        "url": storable(page.url),
        "content_type": storable(page.content_type),
        "fetched": page.fetched,
        "body": zstandard.compress(page.body, level=1),
    }
