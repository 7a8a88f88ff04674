"""Sitemaps in XML and in plain text, and sitemap indexes."""

from collections.abc import Iterable, Iterator
from datetime import date

from lxml import etree

from themecrawl.ingest.dates import day_of, parse_date
from themecrawl.ingest.extraction.blocks import one_line
from themecrawl.ingest.extraction.listings.feed_markup import address
from themecrawl.ingest.records import Listing

Member = tuple[str, date | None, str]
"""An address, its day and its title."""


def read_sitemap(root: etree._Element, url: str) -> Listing:
    return listing_of(url, _members(root.iter("{*}url"), url))


def read_sitemap_index(root: etree._Element, url: str) -> Listing:
    parts = listing_of(url, _members(root.iter("{*}sitemap"), url))
    return Listing(url, parts=parts.article_urls, dates=parts.dates)


def read_text_sitemap(text: str, url: str) -> Listing | None:
    """A text sitemap has an address on each line, and nothing else."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    members = [(member, None, "") for member in map(address, lines) if member]
    return listing_of(url, members) if len(members) > 0.9 * len(lines) else None


def listing_of(url: str, members: Iterable[Member]) -> Listing:
    """Each member once, the newest first. Those without a day come before the others."""
    days: dict[str, date | None] = {}
    titles: dict[str, str] = {}
    for member, day, title in members:
        days.setdefault(member, day)
        if title:
            titles.setdefault(member, title)
    newest_first = sorted(days, key=lambda member: days[member] or date.max, reverse=True)
    dates = {member: day for member, day in days.items() if day}
    return Listing(url, article_urls=tuple(newest_first), dates=dates, titles=titles)


def _members(entries: Iterable[etree._Element], base: str) -> Iterator[Member]:
    for entry in entries:
        # A look at each child is several times quicker than a search for each field.
        fields = {str(child.tag).rpartition("}")[2]: child for child in entry}
        url = address(fields["loc"].text, base) if "loc" in fields else None
        stated = fields["lastmod"].text if "lastmod" in fields else None
        title = ""
        if "news" in fields:
            stated = fields["news"].findtext("{*}publication_date") or stated
            title = one_line(fields["news"].findtext("{*}title") or "")
        moment = parse_date(stated) if stated else None
        if url:
            yield url, day_of(moment) if moment else None, title
