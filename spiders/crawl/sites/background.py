"""Fetches articles that belong to none of a site's crawled themes, from which a model learns to say no."""

from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from urllib.parse import urljoin

from themecrawl.ingest.assembly.listings import read_listing_page
from themecrawl.ingest.library.crawls import frontier, listings, members
from themecrawl.ingest.library.crawls.frontier import Link
from themecrawl.ingest.library.crawls.listings import WHOLE_SITE
from themecrawl.ingest.records import Theme
from themecrawl.spiders.crawl.articles.tasks import ArticleTask
from themecrawl.spiders.crawl.discovery import discover_themes
from themecrawl.spiders.crawl.listings.loading import keep_pages, may_take_texts, wanted_urls
from themecrawl.spiders.crawl.plan import DEPTH, ThemeSource
from themecrawl.spiders.crawl.sites.visit import SiteVisit
from themecrawl.spiders.crawl.sites.whole import site_catalogue, site_sitemap
from themecrawl.spiders.crawl.systems.catalogue import Scope
from themecrawl.spiders.download.failures import Failure

Offers = dict[Link, tuple[Theme, ...]]
"""Some of a site's articles, with their themes as far as its API states them."""

_TRIES_EACH = 5
"""No more than so many articles are fetched for each that is wanted."""


async def fetch_background(visit: SiteVisit, theme: ThemeSource, wanted: int) -> None:
    """Bring the site's background articles up to `wanted`, within the days for which all its themes are known."""
    context = visit.context
    store = visit.queue.store
    source = await _covered_days(
        visit,
        ThemeSource(urljoin(theme.url, "/"), since=theme.since, until=theme.until, may_be_local=theme.may_be_local),
    )
    missing = wanted - await context.read(frontier.count_background, visit.site)
    tries = _TRIES_EACH * missing
    with suppress(Failure):
        async for offers in _offers(visit, source) if source and missing > 0 else _nothing():
            waiting = await _unthemed(visit, offers, source or theme)
            while waiting and tries > 0 and store.background[visit.site] < missing:
                count = missing - store.background[visit.site]
                links, waiting = waiting[:count], waiting[count:]
                tries -= len(links)
                found = await context.write(frontier.enlist, links, visit.local)
                tasks = [
                    ArticleTask(address, (source or theme,), bool(link.title), is_background=True, themes=offers[link])
                    for link, address in zip(links, found, strict=True)
                ]
                await visit.fetch(visit.queue.due(tasks))
            if tries <= 0 or store.background[visit.site] >= missing:
                break
    short = missing - store.background[visit.site]
    if short > 0:
        context.on_notice(
            f"{visit.site}: found {short:,} background articles too few in the days that its themes cover."
        )


async def _covered_days(visit: SiteVisit, source: ThemeSource) -> ThemeSource | None:
    """The source with only those days on which an article that no theme lists has no theme. None if there are none."""
    states = await visit.context.read(listings.site_listings, visit.site)
    themes = [state for state in states if state.label != WHOLE_SITE and not state.named_by_articles]
    since = max(
        filter(None, [source.since, *(state.covered_from for state in themes if not state.exhausted)]), default=None
    )
    until = min(filter(None, [source.until, *(state.covered_until for state in themes)]), default=None)
    return None if not states or (since and until and since > until) else replace(source, since=since, until=until)


async def _unthemed(visit: SiteVisit, offers: Offers, source: ThemeSource) -> list[Link]:
    known = await visit.context.read(frontier.known_links, list(offers))
    themed = await visit.context.read(members.themed, [address.id for address in known.values()])
    taken = {url for url, address in known.items() if address.id in themed or address.resource_id}
    free = {link.identity: link for link in offers if link.url not in taken and source.admits(link.day)}
    return list(free.values())


async def _offers(visit: SiteVisit, source: ThemeSource) -> AsyncIterator[Offers]:
    """The site's articles, the newest first: from its API or feed, else its sitemap, else its front page."""
    context = visit.context
    catalogue = await site_catalogue(visit, source)
    if catalogue:
        scope = Scope(source.since, source.until, take_texts=await may_take_texts(context, source.url))
        async for batch in catalogue.batches(scope, partial(wanted_urls, context)):
            posts = [post for post in batch.posts if not post.refusal]
            keep_pages(context, posts, visit.local)
            await visit.withdraw(batch.withdrawn, source)
            yield {Link.to(post.url, post.day, post.title): post.themes for post in posts}
        return
    found = await discover_themes(context.fetcher.keeping(), context.settings.registry, source.url)
    sitemap = await site_sitemap(visit, found, source, DEPTH)
    yield dict.fromkeys(sitemap.links, ())
    url: str | None = source.url
    for _ in range(DEPTH):
        if url is None:
            return
        download = await context.fetcher.fetch(url, local=visit.local)
        page = await context.workers.run(url, read_listing_page, download.page, url, context.settings.registry)
        yield dict.fromkeys(page.members, ())
        url = page.listing.next_url


async def _nothing() -> AsyncIterator[Offers]:
    return
    yield
