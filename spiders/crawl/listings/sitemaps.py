"""Reads a sitemap index: the parts that may hold the wanted days, the newest first."""

from dataclasses import dataclass, field, replace
from datetime import date

from themecrawl.ingest.assembly.listings import ListingPage, read_listing_page
from themecrawl.ingest.library.crawls.frontier import Link
from themecrawl.ingest.library.crawls.listings import PageCopy
from themecrawl.ingest.records import Listing
from themecrawl.spiders.crawl.context import Context
from themecrawl.spiders.crawl.plan import ThemeSource
from themecrawl.spiders.download.failures import Disbelieved, Failure

MAX_MEMBERS = 200_000


@dataclass(slots=True)
class SitemapReading:
    links: list[Link] = field(default_factory=list)
    copies: list[PageCopy] = field(default_factory=list)
    is_whole: bool = True
    """Every part that may hold a wanted day was read."""
    failure: Failure | None = None


async def read_sitemaps(
    context: Context, urls: list[str], source: ThemeSource, local: bool, budget: int
) -> SitemapReading:
    """The members of these sitemaps, and of at most `budget` parts that they name."""
    reading = SitemapReading()
    waiting = list(urls)
    seen = set(urls)
    while waiting and budget and len(reading.links) < MAX_MEMBERS:
        budget -= 1
        try:
            page = await _read(context, waiting.pop(0), local)
        except Failure as failure:
            reading.failure = failure
            continue
        parts = [url for url in wanted_parts(page.listing, source) if url not in seen]
        seen.update(parts)
        waiting[:0] = parts
        # Without days, a sitemap grows at its end.
        reading.links += without_late_days(page.members if page.listing.dates else page.members[::-1], source)
        reading.copies += page.copies
    reading.is_whole = not waiting and not reading.failure
    return reading


def wanted_parts(index: Listing, source: ThemeSource) -> list[str]:
    """A part's day is that of its newest change, so it may hold any earlier one down to the next part's."""
    undated = [url for url in index.parts if url not in index.dates]
    dated = sorted((url for url in index.parts if url in index.dates), key=index.dates.__getitem__, reverse=True)
    if source.until:
        later = [url for url in dated if index.dates[url] > source.until]
        # Parts that were all changed on one day tell nothing by that.
        days = [index.dates[url] for url in later]
        skipped = {url for url in later if index.dates[url] > min(days) and days.count(index.dates[url]) == 1}
        dated = [url for url in dated if url not in skipped]
    return [*undated[::-1], *(url for url in dated if index.dates[url] >= (source.since or date.min))]


def without_late_days(links: list[Link], source: ThemeSource) -> list[Link]:
    """A sitemap dates the last change, which may be long after publication. So a late day says nothing."""
    until = source.until or date.max
    return [replace(link, day=None) if link.day and link.day > until else link for link in links]


async def _read(context: Context, url: str, local: bool) -> ListingPage:
    download = await context.fetcher.fetch(url, local=local, may_be_sitemap=True)
    page = await context.workers.run(url, read_listing_page, download.page, url, context.settings.registry)
    if not page.is_feed:
        raise Disbelieved(url, "a page in place of a sitemap")
    return page
