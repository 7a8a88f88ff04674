"""Checks on a sample whether a site's articles link to all their themes. Then no theme's pages need be read."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from themecrawl.ingest.assembly.listings import ListingPage
from themecrawl.ingest.extraction.listings.template import SiteTemplate
from themecrawl.ingest.extraction.listings.theme_addresses import shape_of
from themecrawl.ingest.library.crawls import Transaction, frontier, members, own_links
from themecrawl.ingest.library.crawls.frontier import Address
from themecrawl.ingest.library.packing import Link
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
        self.is_list_partial = False
        """The themes list many articles that the site's own list lacks."""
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
        pages = await self._pages(theme_urls)
        template = SiteTemplate.learn([page.listing for page in pages.values()])
        listed = {url: self._wanted(template.refine(page.listing))[:_SAMPLED_MEMBERS] for url, page in pages.items()}
        sample = list(dict.fromkeys(url for urls in listed.values() for url in urls))
        # Many sitemaps have only the newest articles, so the far end of one theme is looked at too.
        far_urls = [page.listing.furthest_url for page in pages.values()]
        far_pages = await self._pages([url for url in far_urls if url][:1])
        oldest = [url for page in far_pages.values() for url in self._wanted(template.refine(page.listing))]

        known = await self._context.read(self._listed_addresses, [*sample, *oldest])
        unlisted = {*sample, *oldest} - known.keys()
        self.is_list_partial |= len(unlisted) > 0.1 * (len(unlisted) + len(known))
        if unlisted:
            return False
        due = [url for url in sample if self._whole_site.source.admits(known[url].day)]
        return proven_shapes(listed, await self._own_links(due)).get(shape, False)

    def _wanted(self, listing: Listing) -> list[str]:
        return [url for url in listing.article_urls if self._whole_site.source.admits(listing.dates.get(url))]

    def _listed_addresses(self, connection: Transaction, urls: Sequence[str]) -> dict[str, Address]:
        known = frontier.known_links(connection, [Link.to(url) for url in urls])
        listed = members.member_ids(connection, self._whole_site.begun.id)
        return {url: address for url, address in known.items() if address.id in listed}

    async def _pages(self, urls: Sequence[str]) -> dict[str, ListingPage]:
        context = self._context
        pages = {}
        for url in urls:
            with suppress(Failure):
                download = await context.fetcher.keeping().fetch(url, local=self._visit.local)
                pages[url] = await context.listing_page(url, download)
        return pages

    async def _own_links(self, urls: Sequence[str]) -> dict[str, list[str]]:
        """From the library, else from the page, which is kept for its turn."""
        links = await self._context.read(read_links, urls)

        async def look_at(url: str) -> None:
            article = await self._visit.queue.reader.look_at(url, self._visit.local)
            if article:
                links[url] = [theme.url for theme in article.theme_links]

        await Lanes(self._context).run([(url, url) for url in urls if url not in links], look_at)
        return links
