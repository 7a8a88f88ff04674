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
from themecrawl.ingest.records import Article, Kind, Paragraph, RawPage, Resource, Split, storable

Values = dict[str, Any]
_KINDS = {kind.value: kind for kind in Kind}


def digest(data: bytes | str) -> str:
    return blake2b(data if isinstance(data, bytes) else data.encode(errors="replace"), digest_size=16).hexdigest()


def address_identity(url: str) -> str:
    return digest(address_key(url))


def text_digest(article: Article) -> str:
    """Equal for articles whose title, summary and paragraphs are."""
    return digest(storable("\n".join((article.title, article.summary, *article.paragraphs))))


@dataclass(frozen=True, slots=True)
class Packed:
    """A resource made ready for storing. Packing is the costly part, and a worker process can do it."""

    descriptor: Values
    content: Values
    pages: list[Values]
    labels: tuple[str, ...]
    tags: tuple[str, ...]


def pack(resource: Resource) -> Packed:
    article, text = resource.article, text_digest(resource.article)
    topics = [*map(storable, article.topics)]
    descriptor: Values = {
        "identity": address_identity(article.url)
        if article.url
        else digest(f"{resource.source}\n{resource.id or text}"),
        "url": storable(article.url),
        "site": storable(site_of(article.url)),
        "topic": topics[0] if topics else None,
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
    content = {
        "paragraphs": [(storable(paragraph.text), paragraph.kind, paragraph.page) for paragraph in article.content],
        "details": {
            "authors": [*map(storable, article.authors)],
            "topics": topics,
            "canonical_url": article.canonical_url and storable(article.canonical_url),
            "wrapper": article.wrapper,
            "sources": dict(article.sources),
            "has_lead": article.has_lead,
        },
    }
    descriptor |= {
        "record_digest": digest(orjson.dumps((descriptor, content))),
        "source": storable(resource.source),
        "source_id": storable(resource.id),
        "split": resource.split,
    }
    raw = [_packed_page(page, position) for position, page in enumerate(resource.pages)]
    return Packed(descriptor, content, raw, resource.labels, resource.tags)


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
    labels, tagged = defaultdict(list), defaultdict(list)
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
    )
