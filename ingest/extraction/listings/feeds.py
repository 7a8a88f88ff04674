"""RSS and Atom feeds and sitemaps, read as listings."""

import html
import re
import zlib
from collections.abc import Iterable
from datetime import date
from urllib.parse import urljoin

from lxml import etree

from themecrawl.ingest.addresses import is_web, without_tracking
from themecrawl.ingest.dates import day_of, parse_date
from themecrawl.ingest.errors import NotAnArticle, Refusal
from themecrawl.ingest.records import Listing

MAX_SIZE = 50 * 2**20
"""The sitemap protocol's own limit, once unpacked."""

_ROOTS = {"rss", "RDF", "feed", "urlset", "sitemapindex"}
_FIRST_TAG = re.compile(rb"<(?:[\w.-]+:)?(\w+)[\s>/]")
_BARE_AMPERSAND = re.compile(rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#\w{1,8});)", re.DOTALL)
_DATES = ("{*}news/{*}publication_date", "{*}pubDate", "{*}published", "{*}date", "{*}updated", "{*}lastmod")


def read_feed(body: bytes, url: str) -> Listing | None:
    """The entries of a feed or sitemap, newest first; None if this is neither."""
    if (root := _root(_unpacked(body, url))) is None:
        return None
    kind = str(root.tag).rpartition("}")[2]
    if kind == "sitemapindex":
        parts, days = _dated(root.iterfind("{*}sitemap"), url)
        return Listing(url, parts=parts, dates=days)
    entries = root.iterfind("{*}url") if kind == "urlset" else root.iter("{*}item", "{*}entry")
    members, days = _dated(entries, url)
    channel = next(root.iterfind("{*}channel"), root)
    older = (link.get("href") for link in channel.iterfind("{*}link") if link.get("rel") in ("next", "prev-archive"))
    title = channel.find("{*}title")
    theme = None if title is None else " ".join(html.unescape("".join(title.itertext())).split())
    return Listing(url, theme or None, members, _address(channel, next(older, None), url), days)


def _unpacked(body: bytes, url: str) -> bytes:
    if not body.startswith(b"\x1f\x8b"):
        return body
    try:
        plain = zlib.decompressobj(wbits=31).decompress(body, MAX_SIZE + 1)
    except zlib.error:
        raise NotAnArticle(Refusal.NOT_HTML, url) from None
    if len(plain) > MAX_SIZE:
        raise NotAnArticle(Refusal.TOO_LARGE, url)
    return plain


def _root(body: bytes) -> etree._Element | None:
    opening = re.sub(rb"<!--.*?-->|\0", b"", body[:4096], flags=re.DOTALL)
    if not (tag := _FIRST_TAG.search(opening)) or tag[1].decode() not in _ROOTS:
        return None
    # Feeds are often ill-formed. Left to recover from a bare "&", the parser would drop parts of addresses.
    body = _BARE_AMPERSAND.sub(lambda found: found[1] or b"&amp;", body) if b"\0" not in body[:4] else body
    parser = etree.XMLParser(recover=True, resolve_entities=False, no_network=True, remove_comments=True)
    try:
        root: etree._Element | None = etree.fromstring(body.lstrip(), parser)
    except etree.XMLSyntaxError:
        return None
    if root is None or str(root.tag).rpartition("}")[2] not in _ROOTS:
        return None
    # In UTF-16 the references were not escaped above, and libxml2 expands those in attributes regardless.
    declared = root.getroottree().docinfo.internalDTD
    return None if b"\0" in body[:4] and declared is not None and declared.entities() else root


def _dated(entries: Iterable[etree._Element], base: str) -> tuple[tuple[str, ...], dict[str, date]]:
    days: dict[str, date | None] = {}
    for entry in entries:
        if url := _address(entry, _link(entry), base):
            stated = next(filter(None, map(entry.findtext, _DATES)), None)
            days.setdefault(url, day_of(moment) if stated and (moment := parse_date(stated)) else None)
    newest_first = sorted(days, key=lambda url: days[url] or date.max, reverse=True)
    return tuple(newest_first), {url: day for url, day in days.items() if day}


def _link(entry: etree._Element) -> str | None:
    if stated := entry.findtext("{*}loc") or entry.findtext("{*}origLink"):
        return stated
    for link in entry.iterfind("{*}link"):
        if link.get("rel", "alternate") == "alternate" and (href := link.get("href") or (link.text or "").strip()):
            return href
    guid = entry.find("{*}guid")
    is_address = guid is not None and guid.get("isPermaLink") != "false" and is_web((guid.text or "").strip())
    return entry.findtext("{*}guid") if is_address else None


def _address(element: etree._Element, href: str | None, base: str) -> str | None:
    try:
        url = urljoin(urljoin(base, element.base or ""), href.strip()) if href else ""
    except ValueError:
        return None
    return without_tracking(url) if is_web(url) else None
