"""Tells HTML from the files that are served in its place."""

import re

from themecrawl.ingest.extraction.page import Page

_OTHER_TYPE = re.compile(
    r"\s*(?:image|audio|video|font)/|\s*application/(?:pdf|zip|gzip|json|msword|vnd\.(?!wap))", re.IGNORECASE
)
_OTHER_FORMAT = re.compile(
    r"""\s*(?:%PDF-|%!PS|\{\\rtf|[\[{]\s*["{\[]"""
    r"""|(?:<[?!][^>]*>\s*){0,5}<(?:rss|feed|rdf:RDF|urlset|sitemapindex|svg|opml)[\s>])"""
)
_TAG = re.compile(rb"<[a-zA-Z!]")
_BINARY = bytes([*range(0x09), *range(0x0E, 0x1B)])


def is_html(page: Page) -> bool:
    """Servers mislabel HTML as plain text or as a download often enough that only a clear contradiction counts."""
    opening = page.utf8[:2000]
    start, controls = opening.decode("utf-8-sig", "replace"), len(opening) - len(opening.translate(None, _BINARY))
    if _OTHER_TYPE.match(page.content_type or "") or _OTHER_FORMAT.match(start) or controls > 20:
        return False
    return not start.strip() or _TAG.search(page.utf8) is not None
