"""Reads resources and their pages back from database rows."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime
from typing import Any

import zstandard
from sqlalchemy import Connection, Row, select

from themecrawl.ingest.library.schema.resources import assignments, contents, pages, resources, tags
from themecrawl.ingest.library.tree import Tree
from themecrawl.ingest.records import (
    Article,
    ArticleKind,
    Kind,
    Paragraph,
    RawPage,
    Resource,
    Split,
)

_KINDS = {kind.value: kind for kind in Kind}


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


def load_article(connection: Connection, number: int) -> Article | None:
    """A resource's article alone, which needs no tree."""
    row = connection.execute(select(resources, contents).join(contents).where(resources.c.id == number)).first()
    return _article(row) if row else None


def _article(row: Row[Any]) -> Article:
    details = row.details
    return Article(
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


def _resource(row: Row[Any], labels: list[str], tagged: list[str]) -> Resource:
    return Resource(
        _article(row),
        labels=tuple(sorted(labels)),
        tags=tuple(tagged),
        source=row.source,
        id=row.source_id,
        split=row.split and Split(row.split),
        stemmed=row.stemmed,
        number=row.id,
        background=row.background is not None,
    )
