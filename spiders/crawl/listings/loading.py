"""Members that come without pages of their own: from a theme's scripts, or from a feed that may carry their texts."""

from collections.abc import AsyncGenerator, Iterable, Sequence
from contextlib import aclosing
from dataclasses import replace
from datetime import date
from functools import partial

from themecrawl.ingest.addresses import site_of
from themecrawl.ingest.assembly.listings import ListingPage, links_of
from themecrawl.ingest.library.crawls import frontier
from themecrawl.ingest.library.packing import Link
from themecrawl.ingest.records import Listing
from themecrawl.spiders.crawl.articles.tasks import is_due
from themecrawl.spiders.crawl.context import Context
from themecrawl.spiders.crawl.listings.pages import More
from themecrawl.spiders.crawl.scripted.paging import ScriptedPaging
from themecrawl.spiders.crawl.systems.catalogue import ListedPost, Scope
from themecrawl.spiders.crawl.systems.feed import FeedCatalogue
from themecrawl.spiders.download.downloads import Download


async def more_by_script(
    scripted: ScriptedPaging, first: Download, listing: Listing, siblings: Sequence[Listing], hint: str | None
) -> AsyncGenerator[More]:
    async with aclosing(scripted.pages(first, replace(listing, next_url=None), siblings, hint)) as batches:
        async for batch in batches:
            yield More(ListingPage(batch.listing, links_of(batch.listing)), batch.is_last, batch.hint)


async def more_from_feed(context: Context, feed: FeedCatalogue, first: Download) -> AsyncGenerator[More]:
    url = first.page.url
    scope = Scope(take_texts=await may_take_texts(context, url))
    async for batch in feed.batches(scope, partial(wanted_urls, context)):
        for withdrawn in batch.withdrawn:
            context.fetcher.take_kept(withdrawn)
        keep_pages(context, batch.posts, first.local)
        newest_first = sorted(batch.posts, key=lambda post: post.day or date.max, reverse=True)
        links = {post.url: Link.to(post.url, post.day, post.title) for post in newest_first}
        yield More(ListingPage(Listing(url, article_urls=tuple(links)), links, is_feed=True))
    if feed.reached_end:
        yield More(ListingPage(Listing(url), {}), is_last=True)


async def may_take_texts(context: Context, url: str) -> bool:
    """A paywall that an earlier run has met on a site is remembered, though this run's samples may miss it."""
    return not await context.read(frontier.has_walled_articles, site_of(url))


async def wanted_urls(context: Context, urls: Sequence[str]) -> set[str]:
    """Those whose texts this run needs."""
    known = await context.read(frontier.known_links, [Link.to(url) for url in urls])
    return {url for url in urls if url not in known or is_due(known[url], context.settings)}


def keep_pages(context: Context, posts: Iterable[ListedPost], local: bool) -> None:
    """The pages that came with these posts will answer their requests."""
    for post in posts:
        if post.page:
            context.fetcher.keep(post.url, Download(post.page, local, reserved=False, later_pages=post.later_pages))
