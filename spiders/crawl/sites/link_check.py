"""Checks on a sample whether a site's articles link to all their themes. Then no theme's pages need be read."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from themecrawl.ingest.assembly.listings import read_listing_page
from themecrawl.ingest.extraction.listings.template import SiteTemplate
from themecrawl.ingest.extraction.listings.theme_addresses import shape_of
from themecrawl.ingest.library.crawls import Transaction, frontier, members, own_links
from themecrawl.ingest.library.crawls.frontier import Link
from themecrawl.ingest.records import Listing
from themecrawl.spiders.crawl.belief.own_links import proven_shapes
from themecrawl.spiders.crawl.lanes import Lanes
from themecrawl.spiders.crawl.listings.record import ListingRecord
from themecrawl.spiders.crawl.sites.visit import SiteVisit, read_links
from themecrawl.spiders.download.failures import Failure

_SAMPLED_THEMES = 5
_SAMPLED_MEMBERS = 12


class LinkCheck:
    def __init__(self, visit: SiteVisit, whole_site: ListingRecord) -> None:
        self._visit = visit
        self._context = visit.context
        self._whole_site = whole_site
        self._verdicts: dict[str, bool] = {}

    async def proven_shapes(self, themes: Sequence[ListingRecord]) -> set[str]:
        """The kinds of theme whose members are all in the site's list of articles, and link back to them."""
        if self._visit.lists_only or await self._context.read(own_links.has_unread_articles, self._visit.site):
            return set()
        by_shape = defaultdict(list)
        for theme in themes:
            by_shape[shape_of(theme.source.url)].append(theme.source.url)
        for shape, urls in by_shape.items():
            # A few themes are read as quickly as they are checked.
            if shape not in self._verdicts and len(urls) > _SAMPLED_THEMES:
                spread = urls[:: len(urls) // _SAMPLED_THEMES]
                self._verdicts[shape] = await self._holds(shape, spread[:_SAMPLED_THEMES])
        return {shape for shape, holds in self._verdicts.items() if holds}

    async def _holds(self, shape: str, theme_urls: Sequence[str]) -> bool:
        listed = {}
        for url, listing in (await self._first_pages(theme_urls)).items():
            wanted = [one for one in listing.article_urls if self._whole_site.source.admits(listing.dates.get(one))]
            listed[url] = wanted[:_SAMPLED_MEMBERS]
        sample = list(dict.fromkeys(url for urls in listed.values() for url in urls))
        due = await self._context.read(self._wanted_if_all_are_listed, sample)
        return due is not None and proven_shapes(listed, await self._own_links(due)).get(shape, False)

    def _wanted_if_all_are_listed(self, connection: Transaction, urls: Sequence[str]) -> list[str] | None:
        known = frontier.known_links(connection, [Link.to(url) for url in urls])
        listed = members.member_ids(connection, self._whole_site.begun.id)
        if not all(url in known and known[url].id in listed for url in urls):
            return None
        return [url for url in urls if self._whole_site.source.admits(known[url].day)]

    async def _first_pages(self, urls: Sequence[str]) -> dict[str, Listing]:
        context = self._context
        pages = {}
        for url in urls:
            with suppress(Failure):
                download = await context.fetcher.keeping().fetch(url, local=self._visit.local)
                page = await context.workers.run(url, read_listing_page, download.page, url, context.settings.registry)
                pages[url] = page.listing
        template = SiteTemplate.learn(list(pages.values()))
        return {url: template.refine(listing) for url, listing in pages.items()}

    async def _own_links(self, urls: Sequence[str]) -> dict[str, list[str]]:
        """From the library, else from the page, which is kept for its turn."""
        links = await self._context.read(read_links, urls)

        async def look_at(url: str) -> None:
            article = await self._visit.queue.reader.look_at(url, self._visit.local)
            if article:
                links[url] = [theme.url for theme in article.theme_links]

        await Lanes(self._context).run([(url, url) for url in urls if url not in links], look_at)
        return links
