"""Reads the members of a site's chosen themes: from its API where that is open, else from their pages."""

import asyncio
from collections.abc import Sequence
from functools import partial

from themecrawl.ingest.labels import join_label
from themecrawl.ingest.library.crawls.listings import WHOLE_SITE
from themecrawl.ingest.records import Listing
from themecrawl.spiders.crawl.listings.loading import more_by_script, more_from_feed
from themecrawl.spiders.crawl.listings.pages import NO_ARTICLES, LoadMore, Opening, PageReader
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
    # A depth counts listing pages, so whoever gives one gets the pages.
    undepthed = [record for record in records if record.source.depth is None]
    api = await _api_of(visit, undepthed[0].source) if undepthed and not visit.context.settings.access.replay else None
    themes = [(record, await api.theme_at(record.source.url)) for record in undepthed] if api else []
    known = [(record, theme) for record, theme in themes if theme]
    await visit.begin([(record, record.source.label or theme.label or theme.name) for record, theme in known])
    await read_pages(visit, [record for record in records if all(record is not other for other, _ in known)])
    unread = []
    for record, theme in known:
        if api and record.is_filed and not await read_theme_catalogue(visit, record, api, theme):
            unread.append(record)
    await read_pages(visit, unread)


async def read_pages(visit: SiteVisit, records: Sequence[ListingRecord], is_front: bool = False) -> None:
    """Page through these listings. A front page needs no name."""
    first_pages = FirstPages(visit)
    opened = await first_pages.open(records)
    labels = {id(each): WHOLE_SITE if is_front else _label_of(each) for each in opened}
    await visit.begin([(each.record, label) for each in opened if (label := labels[id(each)]) is not None])
    siblings = [each.first.page.listing for each in opened]
    room = asyncio.Semaphore(_THEMES_UNDER_WAY)

    async def read(each: Opened) -> None:
        async with room:
            try:
                load_more, is_catalogued = await _way_to_more(visit, each, siblings)
            except Failure as failure:
                await visit.fail(each.record, failure)
                return
            download = each.compressed
            opening = Opening(
                each.first.page, download.local, download.page.fetched, first_pages.template, load_more, is_catalogued
            )
            reader = PageReader(
                visit.context, each.record, opening, visit.backlog, None if visit.lists_only else visit.queue.reader
            )
            visit.readers.append(reader)
            await reader.read()

    async with asyncio.TaskGroup() as group:
        for each in opened:
            if labels[id(each)] is None:
                await visit.fail(
                    each.record,
                    Failure(each.first.url, NO_NAME if each.first.members or each.first.page.is_feed else NO_ARTICLES),
                )
            elif each.record.is_filed:
                group.create_task(read(each))
    for record in records:
        await visit.replay_members(record)


def _label_of(opened: Opened) -> str | None:
    record = opened.record
    name = (opened.first.page.listing.theme or "").strip()
    if record.state:
        return record.state.label
    return record.source.label or (join_label([*record.source.parents, name]) if name else None)


async def _way_to_more(visit: SiteVisit, opened: Opened, siblings: Sequence[Listing]) -> tuple[LoadMore, bool]:
    """What gives the members that no link leads to, and whether it gives the first page's too."""
    context = visit.context
    if opened.first.page.is_feed and not opened.first.page.listing.parts and not visit.lists_only:
        feed = await open_feed(context.fetcher, context.workers, context.settings.registry, opened.download)
        if feed:
            return partial(more_from_feed, context, feed, opened.compressed), True
    return lambda hint: more_by_script(
        visit.scripted, opened.download, opened.first.page.listing, siblings, hint
    ), False


async def _api_of(visit: SiteVisit, source: ThemeSource) -> ApiCatalogue | None:
    context = visit.context
    if visit.lists_only:
        return None
    try:
        download = await context.fetcher.keeping().fetch(source.url, local=source.may_be_local, may_be_sitemap=True)
    except Failure:
        return None
    visit.local = download.local
    return await open_api(context.fetcher, context.workers, context.settings.registry, download)
