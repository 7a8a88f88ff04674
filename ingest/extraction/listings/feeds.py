"""Tells feeds and sitemaps from pages, and reads them as listings."""

import re
from dataclasses import replace

from themecrawl.ingest.dates import day_of
from themecrawl.ingest.encoding import decode
from themecrawl.ingest.extraction.listings.feed_entries import Feed, read_json_feed, read_xml_feed
from themecrawl.ingest.extraction.listings.feed_markup import parse_xml, unpacked
from themecrawl.ingest.extraction.listings.sitemaps import (
    listing_of,
    read_sitemap,
    read_sitemap_index,
    read_text_sitemap,
)
from themecrawl.ingest.records import Listing

_JSON_FEED = "JSON Feed"
_TEXT = "text"
_FEED_ROOTS = ("rss", "RDF", "feed")
_BYTE_ORDER_MARKS = b"\xef\xbb\xbf\xff\xfe"
_JSON_FEED_VERSION = re.compile(rb'"version"\s*:\s*"[^"]{0,12}jsonfeed\.org')
_FIRST_TAG = re.compile(rb"<(?:[\w.-]+:)?(\w+)[\s>/]")


def read_feed(body: bytes, url: str, content_type: str | None = None) -> Listing | None:
    """The entries of a feed or sitemap, newest first; None if this is neither. One that breaks off raises."""
    body = unpacked(body, url)
    kind = _kind(body)
    if kind == _TEXT:
        return read_text_sitemap(decode(body, content_type), url)
    if kind in ("urlset", "sitemapindex"):
        read = read_sitemap if kind == "urlset" else read_sitemap_index
        return read(parse_xml(decode(body, content_type), kind, url), url)
    feed = read_entries(body, url, content_type)
    if feed is None:
        return None
    members = ((post.url, day_of(post.published) if post.published else None, post.title) for post in feed.posts)
    return replace(listing_of(url, members), theme=feed.title or None, next_url=feed.next_url)


def read_entries(body: bytes, url: str, content_type: str | None = None) -> Feed | None:
    """A feed with its entries' texts and categories; None if this is no feed. One that breaks off raises."""
    body = unpacked(body, url)
    kind = _kind(body)
    if kind == _JSON_FEED:
        return read_json_feed(decode(body, content_type), url)
    if kind in _FEED_ROOTS:
        return read_xml_feed(parse_xml(decode(body, content_type), kind, url), url)
    return None


def _kind(body: bytes) -> str:
    """The name of the first tag, or what else the body is. Its first bytes tell, so a page is not decoded for this."""
    opening = body[:4096].replace(b"\0", b"").lstrip(_BYTE_ORDER_MARKS)
    opening = re.sub(rb"<!--.*?-->", b"", opening, flags=re.DOTALL).lstrip()
    if opening.startswith(b"{"):
        return _JSON_FEED if _JSON_FEED_VERSION.search(opening + body[-4096:]) else ""
    if opening.startswith((b"http://", b"https://")):
        return _TEXT
    tag = _FIRST_TAG.search(opening)
    return tag[1].decode() if tag else ""
