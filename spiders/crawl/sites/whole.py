"""Crawls a whole site by the cheapest way that it offers: its API or feed, its sitemap, or its themes' pages."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date

from themecrawl.ingest.addresses import address_key
from themecrawl.ingest.assembly.listings import read_listing_page
from themecrawl.ingest.extraction.identity import is_front_page, is_same_site
from themecrawl.ingest.extraction.listings.template import SiteTemplate
from themecrawl.ingest.extraction.listings.theme_addresses import has_theme_word, shape_of
from themecrawl.ingest.library.crawls import own_links
from themecrawl.ingest.library.crawls.frontier import Link
from themecrawl.ingest.library.crawls.listings import WHOLE_SITE
from themecrawl.ingest.records import Listing, Theme
from themecrawl.spiders.crawl.belief.own_links import proven_shapes
from themecrawl.spiders.crawl.discovery import SiteThemes, discover_themes
from themecrawl.spiders.crawl.lanes import Lanes
from themecrawl.spiders.crawl.listings.record import ListingRecord
from themecrawl.spiders.crawl.listings.sitemaps import SitemapReading, read_sitemaps
from themecrawl.spiders.crawl.plan import MAX_DEPTH, ThemeSource
from themecrawl.spiders.crawl.sites.catalogues import read_site_catalogue
from themecrawl.spiders.crawl.sites.site_themes import SiteThemeRecords
from themecrawl.spiders.crawl.sites.themes import read_pages
from themecrawl.spiders.crawl.sites.visit import SiteVisit, read_links
from themecrawl.spiders.crawl.systems.catalogue import Catalogue
from themecrawl.spiders.crawl.systems.opening import open_catalogue
from themecrawl.spiders.download.failures import Declined, Failure, Missing

_SAMPLED_THEMES = 5
_SAMPLED_MEMBERS = 12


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
        await _read_by_pages(visit, record, themes)
    except Failure as failure:
        await visit.fail(record, failure)


async def site_catalogue(visit: SiteVisit, source: ThemeSource) -> Catalogue | None:
    """A site may lack a front page, and still have a sitemap or an index. A depth asks for listing pages."""
    context = visit.context
    with suppress(Declined, Missing):
        front = await context.fetcher.keeping().fetch(source.url, local=source.may_be_local, may_be_sitemap=True)
        visit.local = front.local
        visit.front_url = front.page.url
        if source.depth is None:
            return await open_catalogue(context.fetcher, context.workers, context.settings.registry, front)
    return None


async def site_sitemap(visit: SiteVisit, found: SiteThemes, source: ThemeSource, budget: int) -> SitemapReading:
    """What the site's sitemaps list, but for its front page and its themes."""
    urls = list(found.article_sitemaps) or await visit.context.fetcher.sitemaps(source.url, visit.local)
    reading = await read_sitemaps(visit.context, urls, source, visit.local, budget)
    themes = {address_key(theme.url) for theme in found.themes}

    def may_be_story(link: Link) -> bool:
        is_theme = address_key(link.url) in themes or (found.is_theme_address(link.url) and has_theme_word(link.url))
        return is_same_site(link.url, visit.front_url or source.url) and not is_front_page(link.url) and not is_theme

    return replace(reading, links=list(filter(may_be_story, reading.links)))


async def _read_by_pages(visit: SiteVisit, record: ListingRecord, themes: SiteThemeRecords) -> None:
    context = visit.context
    source = record.source
    found = await discover_themes(context.fetcher.keeping(), context.settings.registry, source.url)
    visit.local = found.is_local
    visit.note_unread(found.failures)
    await themes.add(found.themes, begin=False)
    sitemap = SitemapReading() if source.depth else await site_sitemap(visit, found, source, MAX_DEPTH)
    proven: set[str] = set()
    if sitemap.links:
        await visit.begin([(record, WHOLE_SITE)])
        listed, _ = await context.write(record.note, sitemap.links, visit.local)
        record.pages += len(sitemap.copies)
        visit.backlog.add_members(listed, source, is_listed=False)
        due = sum(not address.resource_id and source.admits(address.day) for address in listed)
        visit.estimate(due, due)
        proven = await _proven_shapes(visit, themes.all(), sitemap) if sitemap.is_whole else set()
    else:
        await _read_front_page(visit, record, has_themes=bool(found.themes))

    waiting = themes.all()
    while True:
        named = [theme for theme in waiting if shape_of(theme.source.url) in proven]
        # A theme whose name is not known yet gets it from the links to it.
        for theme in named:
            if not (theme.state or theme.source.label):
                del themes.records[own_links.link_key(theme.source.url)]
                visit.records.remove(theme)
        await themes.begin(named)
        await read_pages(visit, [theme for theme in waiting if shape_of(theme.source.url) not in proven])
        await visit.fetch_backlog()
        await visit.queue.store.settle()
        waiting = await themes.add_linked()
        if not waiting:
            break

    await context.write(themes.cover, [theme for theme in themes.all() if shape_of(theme.source.url) in proven])
    if sitemap.failure:
        raise sitemap.failure
    if sitemap.links and sitemap.is_whole:
        await context.write(record.cover, source, date.today())
    if not themes.records:
        context.on_notice(f"{visit.site}: found no themes, so its articles have no labels. Give the themes' addresses.")


async def _read_front_page(visit: SiteVisit, record: ListingRecord, has_themes: bool) -> None:
    """Without a sitemap, only the front page and those after it list the articles that have no theme."""
    record.source = replace(record.source, depth=record.source.depth or MAX_DEPTH)
    await read_pages(visit, [record], is_front=True)
    if record.failure and not record.members and has_themes:
        visit.records.remove(record)


async def _proven_shapes(visit: SiteVisit, themes: Sequence[ListingRecord], sitemap: SitemapReading) -> set[str]:
    """The kinds of theme whose pages need not be read: the sitemap has their members, and these link back to them."""
    if visit.lists_only or await visit.context.read(own_links.has_unread_articles, visit.site):
        return set()
    by_shape = defaultdict(list)
    for theme in themes:
        by_shape[shape_of(theme.source.url)].append(theme.source.url)
    in_sitemap = {link.identity for link in sitemap.links}
    proven = set()
    for shape, urls in by_shape.items():
        if len(urls) <= _SAMPLED_THEMES:
            continue
        pages = await _first_pages(visit, urls[:: len(urls) // _SAMPLED_THEMES][:_SAMPLED_THEMES])
        members = {url: listing.article_urls[:_SAMPLED_MEMBERS] for url, listing in pages.items()}
        sample = [url for listed in members.values() for url in listed]
        is_mapped = in_sitemap.issuperset(Link.to(url).identity for url in sample)
        if is_mapped and proven_shapes(members, await _own_links(visit, sample)).get(shape):
            proven.add(shape)
    return proven


async def _first_pages(visit: SiteVisit, urls: Sequence[str]) -> dict[str, Listing]:
    context = visit.context
    pages = {}
    for url in urls:
        with suppress(Failure):
            download = await context.fetcher.keeping().fetch(url, local=visit.local)
            page = await context.workers.run(url, read_listing_page, download.page, url, context.settings.registry)
            pages[url] = page.listing
    template = SiteTemplate.learn(list(pages.values()))
    return {url: template.refine(listing) for url, listing in pages.items()}


async def _own_links(visit: SiteVisit, urls: Sequence[str]) -> dict[str, list[str]]:
    links = await visit.context.read(read_links, urls)

    async def look_at(url: str) -> None:
        article = await visit.queue.reader.look_at(url, visit.local)
        if article:
            links[url] = [theme.url for theme in article.theme_links]

    await Lanes(visit.context).run([(url, url) for url in dict.fromkeys(urls) if url not in links], look_at)
    return links


async def _replay(visit: SiteVisit, record: ListingRecord) -> bool:
    """An archive of ours lists a site's themes and members itself."""
    archived = await visit.replay_members(record)
    if archived is None:
        return False
    themes = await SiteThemeRecords(visit, record.source).add((Theme("", url) for url in archived.themes), begin=False)
    await read_pages(visit, themes)
    return True
