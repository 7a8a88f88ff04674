"""Parses the XML of feeds and sitemaps, which is often ill-formed, but must be whole."""

import gzip
import re
import zlib
from io import BytesIO
from urllib.parse import urljoin

from lxml import etree

from themecrawl.ingest.addresses import is_web, without_tracking
from themecrawl.ingest.errors import NotAnArticle, Refusal, ThemecrawlError
from themecrawl.ingest.records import storable

MAX_SIZE = 50 * 2**20
"""The sitemap protocol's own limit, once unpacked."""

_CDATA = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)", re.DOTALL)
_BARE_AMPERSAND = re.compile(rf"({_CDATA.pattern})|&(?!(?:amp|lt|gt|quot|apos|#\w{{1,8}});)", re.DOTALL)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_ENTRIES = ("item", "entry", "loc")
_ENTRY_TAG = re.compile(rf"<(?:{'|'.join(_ENTRIES)})[\s>]")


class BrokenFeed(ThemecrawlError):
    """A feed or sitemap cannot be read to its end. What could be read must not pass for all of it."""


def unpacked(body: bytes, url: str) -> bytes:
    if not body.startswith(b"\x1f\x8b"):
        return body
    try:
        plain = gzip.GzipFile(fileobj=BytesIO(body)).read(MAX_SIZE + 1)
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise BrokenFeed(f"{url} is a gzip file that breaks off or is damaged.") from None
    if len(plain) > MAX_SIZE:
        raise NotAnArticle(Refusal.TOO_LARGE, url)
    return plain


def parse_xml(text: str, root_name: str, url: str) -> etree._Element:
    # Left to recover from a bare "&", the parser would drop parts of addresses. This also keeps entities unexpanded.
    text = _BARE_AMPERSAND.sub(lambda found: found[1] or "&amp;", storable(text)).lstrip()
    parser = etree.XMLParser(
        encoding="utf-8", recover=True, resolve_entities=False, no_network=True, remove_comments=True
    )
    try:
        root: etree._Element | None = etree.fromstring(text.encode(), parser)
    except etree.XMLSyntaxError:
        root = None
    if root is None or (len(parser.error_log) and not _is_whole(root, root_name, text)):
        raise BrokenFeed(f"{url} breaks off, or is too damaged to be read to its end.")
    return root


def address(href: str | None, *bases: str | None) -> str | None:
    """The web address that a link leads to. Each base is relative to the one before."""
    if not href:
        return None
    url = href.strip()
    try:
        for base in reversed(bases):
            url = url if is_web(url) else urljoin(base or "", url)
    except ValueError:
        return None
    return without_tracking(url) if is_web(url) else None


def _is_whole(root: etree._Element, root_name: str, text: str) -> bool:
    """Whether the document ends, and the parser's recovery has lost no entry on the way."""
    markup = _COMMENT.sub("", _CDATA.sub("", text))
    is_closed = re.search(rf"</(?:[\w.-]+:)?{root_name}\s*>", markup) is not None
    found = sum(1 for _ in root.iter(*(f"{{*}}{name}" for name in _ENTRIES)))
    # An unclosed tag swallows what follows it, which may be an entry's link.
    entries = root.iter("{*}item", "{*}entry")
    has_lost_link = any(entry.find("{*}link") is None and entry.find(".//{*}link") is not None for entry in entries)
    return is_closed and found >= len(_ENTRY_TAG.findall(markup)) and not has_lost_link
