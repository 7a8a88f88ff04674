"""Reads a sitemap index: the parts that may hold the wanted days, the newest first."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from itertools import pairwise

from themecrawl.ingest.assembly.listings import ListingPage
from themecrawl.ingest.library.packing import Link, PageCopy
from themecrawl.ingest.records import Listing
from themecrawl.spiders.crawl.context import Context
from themecrawl.spiders.crawl.plan import ThemeSource
from themecrawl.spiders.download.failures import Disbelieved, Failure

MAX_MEMBERS = 200_000

_YEAR_ONWARD = re.compile(r"(?<!\d)(?:19|20)\d\d.*")


@dataclass(frozen=True, slots=True)
class Part:
    """A sitemap that an index names."""

    url: str
    changed: date = date.max
    """It holds no story of a later day."""


@dataclass(slots=True)
class SitemapReading:
    links: list[Link] = field(default_factory=list)
    copies: list[PageCopy] = field(default_factory=list)
    unread: list[Part] = field(default_factory=list)
    """The parts that may hold a wanted day, and that failed or lay beyond the budget."""
    failure: Failure | None = None

    @property
    def is_whole(self) -> bool:
        return not self.unread

    @property
    def whole_from(self) -> date:
        """The first day of which no unread part can hold a story."""
        latest = max((part.changed for part in self.unread), default=None)
        return date.min if latest is None else min(latest, date.max - timedelta(1)) + timedelta(1)


async def read_sitemaps(
    context: Context, urls: list[str], source: ThemeSource, local: bool, budget: int
) -> SitemapReading:
    """The members of these sitemaps and of the parts that they name, in at most `budget` requests."""
    return await read_parts(context, [Part(url) for url in urls], source, local, budget)


async def read_parts(
    context: Context, parts: list[Part], source: ThemeSource, local: bool, budget: int
) -> SitemapReading:
    reading = SitemapReading()
    waiting = list(parts)
    seen = {part.url for part in parts}
    while waiting and budget and len(reading.links) < MAX_MEMBERS:
        budget -= 1
        part = waiting.pop(0)
        try:
            page = await _read(context, part.url, local)
        except Failure as failure:
            reading.failure = failure
            reading.unread.append(part)
            continue
        inner_parts = [inner for inner in wanted_parts(page.listing, source) if inner.url not in seen]
        seen.update(inner.url for inner in inner_parts)
        waiting[:0] = inner_parts
        # Without days, a sitemap grows at its end.
        reading.links += without_late_days(page.members if page.listing.dates else page.members[::-1], source)
        reading.copies += page.copies
    reading.unread += waiting
    return reading


def wanted_parts(index: Listing, source: ThemeSource) -> list[Part]:
    """Those that may hold a wanted day, the likeliest first."""
    # An undated index grows at its end, unless its parts are named after their years.
    undated = [url for url in reversed(index.parts) if url not in index.dates]
    undated.sort(key=_period_in_name, reverse=True)
    dated = [Part(url, index.dates[url]) for url in index.parts if url in index.dates]
    dated.sort(key=lambda part: (part.changed, _numbers(part.url)), reverse=True)
    dated = [part for part in dated if part.changed >= (source.since or date.min)]
    too_new = _too_new(dated, source.until or date.max)
    return [*map(Part, undated), *(part for part in dated if part not in too_new)]


def _too_new(newest_first: list[Part], until: date) -> set[Part]:
    """The parts that begin after a day: those whose predecessor in their series was last changed after it.

    That holds only where the changes follow the numbers. An old part in which a story was corrected breaks the order.
    """
    series: dict[str, list[Part]] = defaultdict(list)
    for part in newest_first:
        series[re.sub(r"\d+", "", part.url)].append(part)
    too_new = set()
    for parts in series.values():
        numbers = [_numbers(part.url) for part in parts]
        is_in_order = numbers == sorted(numbers, reverse=True) or (len(parts) > 2 and numbers == sorted(numbers))
        if is_in_order:
            too_new |= {part for part, before in pairwise(parts) if until < before.changed < part.changed}
    return too_new


def _period_in_name(url: str) -> list[int]:
    period = _YEAR_ONWARD.search(url.split("/", 3)[-1])
    return _numbers(period[0]) if period else []


def _numbers(text: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d{1,9}", text)]


def without_late_days(links: list[Link], source: ThemeSource) -> list[Link]:
    """A sitemap dates the last change, which may be long after publication. So a late day says nothing."""
    until = source.until or date.max
    return [replace(link, day=None) if link.day and link.day > until else link for link in links]


async def _read(context: Context, url: str, local: bool) -> ListingPage:
    download = await context.fetcher.fetch(url, local=local, may_be_sitemap=True)
    page = await context.listing_page(url, download)
    if not page.is_feed:
        raise Disbelieved(url, "a page in place of a sitemap")
    return page
