"""An article as a Scrapy item: a dictionary with the fields of a JSON Lines record."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from themecrawl.ingest.dates import parse_date
from themecrawl.ingest.formats.exports import to_record
from themecrawl.ingest.records import Article, Paragraph, Resource

Item = dict[str, Any]


def item_of(article: Article, labels: Collection[str]) -> Item:
    return to_record(Resource(article, labels=tuple(sorted(labels))))


def edited(article: Article, item: Mapping[str, Any]) -> Article:
    """The article with what the user's middlewares and pipelines have changed in its item."""
    published = article.published
    if item.get("published") != (published and published.isoformat()):
        published = parse_date(str(item.get("published") or ""))
    content = article.content
    texts = [str(text) for text in item.get("paragraphs") or ()]
    if texts != article.paragraphs:
        shapes = {paragraph.text: paragraph for paragraph in content}
        content = tuple(shapes.get(text) or Paragraph(text) for text in texts)
    return replace(
        article,
        title=str(item.get("title") or ""),
        published=published,
        summary=str(item.get("summary") or ""),
        authors=tuple(map(str, item.get("authors") or ())),
        topics=tuple(map(str, item.get("topics") or ())),
        language=item.get("language") and str(item["language"]),
        content=content,
    )
