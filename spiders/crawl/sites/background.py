"""Fetches articles that belong to none of a site's crawled themes, from which a model learns to say no."""

from collections.abc import AsyncIterator
from dataclasses import replace
from functools import partial
from urllib.parse import urljoin

from themecrawl.ingest.library.crawls import frontier, listings, members
from themecrawl.ingest.library.crawls.listings import WHOLE_SITE
from themecrawl.ingest.library.packing import Link
from themecrawl.ingest.records import Theme
from themecrawl.spiders.crawl.articles.tasks import ArticleTask
from themecrawl.spiders.crawl.discovery import discover_themes
from themecrawl.spiders.crawl.listings.loading import keep_pages, may_take_texts, wanted_urls
from themecrawl.spiders.crawl.plan import DEPTH, ThemeSource
from themecrawl.spiders.crawl.sites.article_lists import site_catalogue, site_sitemap
from themecrawl.spiders.crawl.sites.visit import SiteVisit
from themecrawl.spiders.crawl.systems.catalogue import Scope
from themecrawl.spiders.download.failures import Failure

Offers = dict[Link, tuple[Theme, ...]]
"""Some of a site's articles, with their themes as far as its API states them."""

_TRIES_EACH = 5
"""No more than so many articles are fetched for each that is wanted."""


async def fetch_background(visit: SiteVisit, theme: ThemeSource, wanted: int) -> None:
    """Bring the site's background articles up to `wanted`, within the days for which all its themes are known."""
    context = visit.context
    missing = wanted - await context.read(frontier.count_background, visit.site)
    if missing <= 0:
        return
    front = ThemeSource(urljoin(theme.url, "/"), since=theme.since, until=theme.until, may_be_local=theme.may_be_local)
    source = await _covered_days(visit, front)
    if source is None:
        context.on_notice(f"{visit.site}: took no background articles, as there is no day that all its themes cover.")
        return
    try:
        await _fetch(visit, source, missing)
    except Failure as failure:
        visit.note_unread([failure])
    short = missing - visit.queue.store.background[visit.site]
    if short > 0:
        context.on_notice(f"{visit.site}: the days that its themes cover have {short:,} background articles too few.")


async def _fetch(visit: SiteVisit, source: ThemeSource, missing: int) -> None:
    taken = visit.queue.store.background
    tries = _TRIES_EACH * missing
    async for offers in _offers(visit, source):
        waiting = await _unthemed(visit, offers, source)
        while waiting and tries > 0 and taken[visit.site] < missing:
            links = waiting[: missing - taken[visit.site]]
            del waiting[: len(links)]
            tries -= len(links)
            addresses = await visit.context.write(frontier.enlist, links, visit.local)
            tasks = [
                ArticleTask(address, (source,), bool(link.title), is_background=True, themes=offers[link])
                for link, address in zip(links, addresses, strict=True)
            ]
            await visit.fetch(visit.queue.due(tasks))
        if tries <= 0 or taken[visit.site] >= missing:
            return


async def _covered_days(visit: SiteVisit, source: ThemeSource) -> ThemeSource | None:
    """The source with only those days on which an article that no theme lists has no theme. None if there are none."""
    states = await visit.context.read(listings.site_listings, visit.site)
    # Where articles name their themes, an article's own links settle the matter on any day.
    themes = [state for state in states if state.label != WHOLE_SITE and not state.named_by_articles]
    has_unread_theme = any(record.failure and not record.state for record in visit.records)
    if not states or has_unread_theme or any(state.covered_until is None for state in themes):
        return None
    first_days = [source.since, *(state.covered_from for state in themes if not state.exhausted)]
    last_days = [source.until, *(state.covered_until for state in themes)]
    since = max(filter(None, first_days), default=None)
    until = min(filter(None, last_days), default=None)
    return None if since and until and since > until else replace(source, since=since, until=until)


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
    found = await discover_themes(context.fetcher.keeping(), context.settings.registry, source.url, before_crawl=True)
    sitemap = await site_sitemap(visit, found, source, DEPTH)
    yield dict.fromkeys(sitemap.links, ())
    url: str | None = source.url
    for _ in range(DEPTH):
        if url is None:
            return
        download = await context.fetcher.fetch(url, local=visit.local)
        page = await context.listing_page(url, download)
        yield dict.fromkeys(page.members, ())
        url = page.listing.next_url
