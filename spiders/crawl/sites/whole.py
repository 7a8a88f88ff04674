"""Crawls a whole site by the cheapest way that it offers: its API or feed, its sitemap, or its listing pages."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from themecrawl.ingest.extraction.listings.theme_addresses import shape_of
from themecrawl.ingest.library.crawls.listings import WHOLE_SITE
from themecrawl.ingest.records import Theme
from themecrawl.spiders.crawl.discovery import SiteThemes, discover_themes
from themecrawl.spiders.crawl.listings.record import ListingRecord
from themecrawl.spiders.crawl.listings.sitemaps import SitemapReading
from themecrawl.spiders.crawl.plan import MAX_DEPTH, ThemeSource
from themecrawl.spiders.crawl.sites.article_lists import site_catalogue, site_sitemap
from themecrawl.spiders.crawl.sites.catalogues import read_site_catalogue
from themecrawl.spiders.crawl.sites.link_check import LinkCheck
from themecrawl.spiders.crawl.sites.site_themes import SiteThemeRecords
from themecrawl.spiders.crawl.sites.themes import read_pages
from themecrawl.spiders.crawl.sites.visit import SiteVisit
from themecrawl.spiders.download.failures import Failure


async def read_whole_site(visit: SiteVisit, source: ThemeSource) -> None:
    record = await visit.whole_site_record(source)
    visit.queue.whole_sites.add(visit.site)
    try:
        if await _replay(visit, record):
            return
        catalogue = await site_catalogue(visit, source)
        themes = SiteThemeRecords(visit, replace(source, url=visit.front_url or source.url))
        if catalogue:
            await visit.begin([(record, WHOLE_SITE)])
            await themes.add_known()
            if await read_site_catalogue(visit, record, themes, catalogue):
                return
        await _PageCrawl(visit, record, themes).run()
    except Failure as failure:
        await visit.fail(record, failure)


class _PageCrawl:
    """Lists the articles, and labels them by their own links where those prove complete, else by the themes' pages."""

    def __init__(self, visit: SiteVisit, record: ListingRecord, themes: SiteThemeRecords) -> None:
        self._visit = visit
        self._context = visit.context
        self._record = record
        self._themes = themes
        self._link_check: LinkCheck | None = None
        """None unless all articles are listed, since only then can links stand in for a theme's pages."""
        self._named_by_links: list[ListingRecord] = []

    async def run(self) -> None:
        source = self._record.source
        found = await self._discover(before_crawl=True)
        waiting = await self._themes.add(found.themes, begin=False)
        # A depth counts listing pages, so whoever gives one gets the pages.
        sitemap = SitemapReading() if source.depth else await site_sitemap(self._visit, found, source, MAX_DEPTH)
        if sitemap.links:
            await self._note_sitemap(sitemap)
        else:
            await self._read_front_pages(has_themes=bool(found.themes))
            waiting += await self._fetch_articles() if not found.is_complete else []
        await self._read_until_no_theme_is_new(waiting)

        is_partial = bool(sitemap.links and self._link_check and self._link_check.is_list_partial)
        if is_partial:
            await self._read_front_pages(has_themes=True)
            await self._read_until_no_theme_is_new([])
        if not found.is_complete and self._needs_sample():
            found = await self._discover(before_crawl=False)
            await self._read_until_no_theme_is_new(await self._themes.add(found.themes, begin=False))
        await self._context.write(self._themes.cover, self._named_by_links)
        await self._context.read(self._themes.count_linked, self._named_by_links)
        if sitemap.failure:
            raise sitemap.failure
        if sitemap.links and sitemap.is_whole and not is_partial:
            await self._context.write(self._record.cover, source, date.today())
        if not self._themes.records and self._record.members:
            self._context.on_notice(
                f"{self._visit.site}: found no themes, so its articles have no labels. Give the themes' addresses."
            )

    async def _discover(self, before_crawl: bool) -> SiteThemes:
        fetcher = self._context.fetcher.keeping()
        registry = self._context.settings.registry
        found = await discover_themes(fetcher, registry, self._record.source.url, before_crawl=before_crawl)
        self._visit.local = found.is_local
        self._visit.note_unread(found.failures)
        return found

    def _needs_sample(self) -> bool:
        """Whether the articles have told nothing of their themes: they were not read, or they link to none."""
        has_new_articles = self._record.new_members > 0
        return self._visit.lists_only or (has_new_articles and not self._themes.has_linked)

    async def _note_sitemap(self, sitemap: SitemapReading) -> None:
        visit = self._visit
        source = self._record.source
        await visit.begin([(self._record, WHOLE_SITE)])
        listed, _ = await self._context.write(self._record.note, sitemap.links, visit.local)
        self._record.pages += len(sitemap.copies)
        visit.backlog.add_members(listed, source, is_listed=False)
        due = sum(not address.resource_id and source.admits(address.day) for address in listed)
        visit.estimate(due, due)
        if sitemap.is_whole:
            self._link_check = LinkCheck(visit, self._record)

    async def _read_front_pages(self, has_themes: bool) -> None:
        """Without a sitemap, only the front page and those after it list the articles that have no theme."""
        record = self._record
        has_depth = record.source.depth is not None
        record.source = replace(record.source, depth=record.source.depth or MAX_DEPTH)
        await read_pages(self._visit, [record], is_front=True)
        if record.failure and not record.members and has_themes:
            self._visit.records.remove(record)
        elif record.state and not record.failure and not has_depth and record.state.pages > 1:
            self._link_check = LinkCheck(self._visit, record)

    async def _read_until_no_theme_is_new(self, waiting: Sequence[ListingRecord]) -> None:
        while True:
            proven = await self._link_check.proven_shapes(self._themes.all()) if self._link_check else set()
            by_links = [theme for theme in waiting if shape_of(theme.source.url) in proven]
            by_pages = [theme for theme in waiting if shape_of(theme.source.url) not in proven]
            self._named_by_links += await self._themes.begin_or_forget(by_links)
            await read_pages(self._visit, by_pages)
            waiting = await self._fetch_articles()
            if not waiting:
                return

    async def _fetch_articles(self) -> list[ListingRecord]:
        """Returns the themes that they are the first to name."""
        await self._visit.fetch_backlog()
        await self._visit.queue.store.settle()
        return await self._themes.add_linked()


async def _replay(visit: SiteVisit, record: ListingRecord) -> bool:
    """An archive of ours lists a site's themes and members itself."""
    archived = await visit.replay_members(record)
    if archived is None:
        return False
    themes = await SiteThemeRecords(visit, record.source).add((Theme("", url) for url in archived.themes), begin=False)
    await read_pages(visit, themes)
    return True
