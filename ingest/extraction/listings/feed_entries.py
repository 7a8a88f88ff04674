"""The entries of RSS, Atom and JSON feeds, with all that they say."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime
from html import escape, unescape
from typing import Any

import orjson
from lxml import etree

from themecrawl.ingest.addresses import is_web
from themecrawl.ingest.dates import parse_date
from themecrawl.ingest.extraction.blocks import legible, one_line
from themecrawl.ingest.extraction.listings.feed_markup import BrokenFeed, address
from themecrawl.ingest.systems.base import SitePost
from themecrawl.ingest.systems.texts import plain_text

_DATES = ("{*}pubDate", "{*}published", "{*}date", "{*}updated")
_PASSWORD_FIELD = re.compile(r"""<input [^<>]{0,200}type=["']password""")
_MEDIA = "{http://search.yahoo.com/mrss"


@dataclass(frozen=True, slots=True)
class Feed:
    url: str
    title: str
    posts: tuple[SitePost, ...]
    """Their categories are in `tags`, since a feed gives only their names."""
    next_url: str | None
    generator: str = ""


def read_xml_feed(root: etree._Element, url: str) -> Feed:
    channel = next(root.iterfind("{*}channel"), root)
    older = (link.get("href") for link in channel.iterfind("{*}link") if link.get("rel") in ("next", "prev-archive"))
    posts = (_xml_post(entry, url) for entry in root.iter("{*}item", "{*}entry"))
    return Feed(
        url=url,
        title=_text(_child(channel, "title")),
        posts=tuple(filter(None, posts)),
        next_url=address(next(older, None), url, channel.base),
        generator=_text(_child(channel, "generator")),
    )


def read_json_feed(text: str, url: str) -> Feed:
    try:
        feed = orjson.loads(text)
    except orjson.JSONDecodeError:
        raise BrokenFeed(f"{url} breaks off, or is no valid JSON.") from None
    if not isinstance(feed.get("items"), list):
        raise BrokenFeed(f"{url} is a JSON Feed without a list of items.")
    posts = (_json_post(item, url) for item in feed["items"] if isinstance(item, dict))
    next_url = address(_string(feed, "next_url"), url)
    return Feed(url, _line(_string(feed, "title")), tuple(filter(None, posts)), next_url)


def _xml_post(entry: etree._Element, base: str) -> SitePost | None:
    url = address(_link(entry), base, entry.base)
    if not url:
        return None
    summary = _markup(_child(entry, "description", "summary"))
    content = _markup(_child(entry, "encoded", "content"))
    categories = (category.get("label") or category.get("term") or _text(category) for category in _categories(entry))
    authors = entry.iterchildren("{*}creator", "{*}author")
    return SitePost(
        id=url,
        url=url,
        title=_text(_child(entry, "title")),
        published=_first_date(map(entry.findtext, _DATES)),
        content=(content or summary,),
        tags=tuple(dict.fromkeys(filter(None, map(_line, categories)))),
        excerpt=plain_text(summary) if content else "",
        author=" ".join(map(_text, authors)),
        refusal="password-protected" if _PASSWORD_FIELD.search(content) else None,
    )


def _json_post(item: dict[str, Any], base: str) -> SitePost | None:
    url = address(_string(item, "url"), base) or address(_string(item, "id"))
    if not url:
        return None
    tags = item["tags"] if isinstance(item.get("tags"), list) else []
    paragraphs = (f"<p>{escape(text)}</p>" for text in _string(item, "content_text").split("\n\n"))
    return SitePost(
        id=url,
        url=url,
        title=_line(_string(item, "title")),
        published=_first_date([_string(item, "date_published"), _string(item, "date_modified")]),
        content=(_string(item, "content_html") or "".join(paragraphs),),
        tags=tuple(_line(tag) for tag in tags if isinstance(tag, str)),
        excerpt=_line(_string(item, "summary")),
        author=str(item.get("authors") or item.get("author") or ""),
    )


def _link(entry: etree._Element) -> str | None:
    if original := entry.findtext("{*}origLink"):
        return original
    alternates = (link for link in entry.iterfind("{*}link") if link.get("rel", "alternate") == "alternate")
    for link in sorted(alternates, key=lambda link: "html" not in link.get("type", "html")):
        if href := link.get("href") or (link.text or "").strip():
            return href
    guid = entry.find("{*}guid")
    is_address = guid is not None and guid.get("isPermaLink") != "false" and is_web((guid.text or "").strip())
    return entry.findtext("{*}guid") if is_address else None


def _categories(entry: etree._Element) -> list[etree._Element]:
    """Without those of Media RSS, and Google's mark for the kind of entry."""
    found = entry.iterchildren("{*}category", "{*}subject")
    return [tag for tag in found if not str(tag.tag).startswith(_MEDIA) and not tag.get("scheme", "").endswith("#kind")]


def _child(parent: etree._Element, *names: str) -> etree._Element | None:
    """The first child with one of these names. Media RSS uses the same names for a picture's title and file."""
    children = (child for name in names for child in parent.iterchildren(f"{{*}}{name}"))
    return next((child for child in children if not str(child.tag).startswith(_MEDIA)), None)


def _text(element: etree._Element | None) -> str:
    if element is None:
        return ""
    text = "".join(element.itertext())
    return plain_text(text) if element.get("type") == "html" else _line(unescape(text))


def _markup(element: etree._Element | None) -> str:
    if element is None:
        return ""
    if element.get("type") == "text":
        return escape(element.text or "")
    return (element.text or "") + "".join(etree.tostring(child, encoding=str) for child in element)


def _first_date(texts: Iterable[str | None]) -> datetime | date | None:
    return next(filter(None, (parse_date(text) for text in texts if text)), None)


def _string(fields: dict[str, Any], name: str) -> str:
    value = fields.get(name)
    return value if isinstance(value, str) else ""


def _line(text: str) -> str:
    return legible(one_line(text))
