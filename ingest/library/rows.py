"""A resource as database rows, and back."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from hashlib import blake2b
from typing import Any

import orjson
import zstandard
from sqlalchemy import Connection, Row, select

from themecrawl.ingest.addresses import address_key, site_of
from themecrawl.ingest.library.schema.resources import assignments, contents, pages, resources, tags
from themecrawl.ingest.library.tree import Tree
from themecrawl.ingest.records import (
    Article,
    ArticleKind,
    Collection,
    Kind,
    Paragraph,
    RawPage,
    Resource,
    Split,
    storable,
)

Values = dict[str, Any]
_KINDS = {kind.value: kind for kind in Kind}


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
    """A resource made ready for storing. Packing is the costly part, and a worker process can do it."""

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


def load_pages(connection: Connection, number: int) -> list[RawPage]:
    rows = connection.execute(select(pages).filter_by(resource_id=number).order_by(pages.c.position))
    return [RawPage(row.url, zstandard.decompress(row.body), row.fetched, row.content_type) for row in rows]


def load_resources(connection: Connection, numbers: Sequence[int], tree: Tree) -> list[Resource]:
    """One batch of resources, in the order asked for. Numbers that the tree's collection lacks are left out."""
    labels = defaultdict(list)
    tagged = defaultdict(list)
    filed = select(assignments.c.resource_id, assignments.c.folder_id).where(assignments.c.resource_id.in_(numbers))
    for number, folder_id in connection.execute(filed).all():
        if folder := tree.get(folder_id):
            labels[number].append(folder.label)
    for number, tag, _ in connection.execute(select(tags).where(tags.c.resource_id.in_(numbers)).order_by("position")):
        tagged[number].append(tag)
    whole = select(resources, contents).join(contents).where(resources.c.id.in_(numbers))
    found = {
        row.id: _resource(row, labels[row.id], tagged[row.id])
        for row in connection.execute(whole).all()
        if row.collection == tree.collection
    }
    return [found[number] for number in numbers if number in found]


def _resource(row: Row[Any], labels: list[str], tagged: list[str]) -> Resource:
    details = row.details
    article = Article(
        url=row.url,
        title=row.title,
        published=row.published and (datetime if "T" in row.published else date).fromisoformat(row.published),
        summary=row.summary,
        authors=tuple(details["authors"]),
        topics=tuple(details["topics"]),
        language=row.language,
        content=tuple(Paragraph(text, _KINDS[kind], page) for text, kind, page in row.paragraphs),
        canonical_url=details["canonical_url"],
        paywalled=row.paywalled,
        cut_short=row.cut_short,
        mining_reserved=row.mining_reserved,
        wrapper=details["wrapper"],
        sources=details["sources"],
        has_lead=details.get("has_lead", False),
        kind=ArticleKind(row.kind),
    )
    return Resource(
        article,
        labels=tuple(sorted(labels)),
        tags=tuple(tagged),
        source=row.source,
        id=row.source_id,
        split=row.split and Split(row.split),
        stemmed=row.stemmed,
        number=row.id,
        background=row.background is not None,
    )
