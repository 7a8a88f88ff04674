"""Reads the members of a site's chosen themes: from its API where that is open, else from their pages."""

import asyncio
from collections.abc import AsyncGenerator, Sequence

from themecrawl.ingest.extraction.listings.template import SiteTemplate
from themecrawl.ingest.labels import join_label
from themecrawl.ingest.library.crawls.listings import WHOLE_SITE
from themecrawl.ingest.records import Listing, Theme
from themecrawl.spiders.crawl.listings.loading import more_by_script, more_from_feed
from themecrawl.spiders.crawl.listings.pages import NO_ARTICLES, More, Opening, PageReader
from themecrawl.spiders.crawl.listings.record import ListingRecord
from themecrawl.spiders.crawl.plan import ThemeSource
from themecrawl.spiders.crawl.sites.catalogues import read_theme_catalogue
from themecrawl.spiders.crawl.sites.first_pages import FirstPages, Opened
from themecrawl.spiders.crawl.sites.visit import SiteVisit
from themecrawl.spiders.crawl.systems.api import ApiCatalogue
from themecrawl.spiders.crawl.systems.opening import open_api, open_feed
from themecrawl.spiders.download.failures import Failure

NO_NAME = "the theme has no name: give it a label"

_THEMES_UNDER_WAY = 64


async def read_themes(visit: SiteVisit, sources: Sequence[ThemeSource]) -> None:
    records = [await visit.record_for(source) for source in sources]
    suited = [record for record in records if _may_use_api(record)]
    api = await _api_of(visit, suited[0].source) if suited else None
    if api is None:
        await read_pages(visit, records)
        return
    themes: dict[ListingRecord, Theme] = {}
    for record in suited:
        theme = await api.theme_at(record.source.url)
        if theme:
            themes[record] = theme
    await visit.begin([(record, record.source.label or theme.label or theme.name) for record, theme in themes.items()])
    await read_pages(visit, [record for record in records if record not in themes])
    unread = []
    for record, theme in themes.items():
        if record.is_filed and not await read_theme_catalogue(visit, record, api, theme):
            unread.append(record)
    await read_pages(visit, unread)


async def read_pages(visit: SiteVisit, records: Sequence[ListingRecord], is_front: bool = False) -> None:
    """Page through these listings. A front page needs no name."""
    first_pages = FirstPages(visit)
    believed = await first_pages.open(records)
    labelled = []
    for opened in believed:
        label = WHOLE_SITE if is_front else _label_of(opened)
        if label is None:
            is_listing = opened.first.members or opened.first.page.is_feed
            await visit.fail(opened.record, Failure(opened.first.url, NO_NAME if is_listing else NO_ARTICLES))
        else:
            labelled.append((opened.record, label))
    await visit.begin(labelled)

    siblings = [opened.first.page.listing for opened in believed]
    room = asyncio.Semaphore(_THEMES_UNDER_WAY)

    async def read(opened: Opened) -> None:
        async with room:
            await _page_through(visit, opened, first_pages.template, siblings)

    async with asyncio.TaskGroup() as group:
        for opened in believed:
            if opened.record.is_filed:
                group.create_task(read(opened))
    for record in records:
        await visit.replay_members(record)


def _may_use_api(record: ListingRecord) -> bool:
    """A depth counts listing pages. And only the pages can tell what an unverified listing has got wrong."""
    return record.source.depth is None and not (record.state and record.state.unverified)


def _label_of(opened: Opened) -> str | None:
    record = opened.record
    name = (opened.first.page.listing.theme or "").strip()
    if record.state:
        return record.state.label
    return record.source.label or (join_label([*record.source.parents, name]) if name else None)


async def _page_through(visit: SiteVisit, opened: Opened, template: SiteTemplate, siblings: Sequence[Listing]) -> None:
    context = visit.context
    page = opened.first.page
    feed = None
    if page.is_feed and not page.listing.parts and not visit.lists_only:
        try:
            feed = await open_feed(context.fetcher, context.workers, context.settings.registry, opened.download)
        except Failure as failure:
            await visit.fail(opened.record, failure)
            return

    def load_more(hint: str | None) -> AsyncGenerator[More]:
        if feed:
            return more_from_feed(context, feed, opened.compressed)
        return more_by_script(visit.scripted, opened.download, page.listing, siblings, hint)

    download = opened.compressed
    opening = Opening(page, download.local, download.page.fetched, template, load_more, is_catalogued=feed is not None)
    articles = None if visit.lists_only else visit.queue.reader
    reader = PageReader(context, opened.record, opening, visit.backlog, articles)
    visit.readers.append(reader)
    await reader.read()


async def _api_of(visit: SiteVisit, source: ThemeSource) -> ApiCatalogue | None:
    context = visit.context
    if visit.lists_only or context.settings.access.replay:
        return None
    try:
        download = await context.fetcher.keeping().fetch(source.url, local=source.may_be_local, may_be_sitemap=True)
    except Failure:
        return None
    visit.local = download.local
    return await open_api(context.fetcher, context.workers, context.settings.registry, download)
