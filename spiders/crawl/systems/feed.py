"""A theme's posts as a feed lists them, page by page."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import replace
from datetime import date, timedelta

from w3lib.url import add_or_replace_parameter, url_query_parameter

from themecrawl.ingest.dates import day_of
from themecrawl.ingest.extraction.listings.feed_entries import Feed
from themecrawl.ingest.extraction.listings.feeds import read_entries
from themecrawl.ingest.records import RawPage
from themecrawl.ingest.systems.base import SitePost, System
from themecrawl.ingest.systems.conventions import Conventions
from themecrawl.spiders.crawl.systems.catalogue import Catalogue, PostBatch, Scope, Unknown
from themecrawl.spiders.crawl.systems.connection import SiteConnection, SourceClient
from themecrawl.spiders.download.failures import Failure, Missing


class FeedCatalogue(Catalogue):
    """The members of the theme that a feed stands for."""

    def __init__(self, first: Feed, site: SiteConnection, client: SourceClient) -> None:
        super().__init__("feed", site, client, Conventions(knows_timezone=False))
        self.title = first.title
        self.reached_end = False
        """The feed has pages, and the last one was read. Any other feed is only a window on its theme."""
        self._first = first
        self._second: Feed | None = None
        named = [plugin.system for plugin in site.registry.systems if plugin.system.generator]
        # A site may hide its generator. Then one request shows whether the guess is right.
        likely = (system for system in named if system.generator in first.generator.lower() or not first.generator)
        self._system = next((system for system in likely if system.feed_page_parameter), System)

    async def batches(self, scope: Scope, unknown: Unknown) -> AsyncIterator[PostBatch]:
        last_run = scope.changed_after.date() - timedelta(days=1) if scope.changed_after else date.min
        earliest = max(scope.since or date.min, last_run)
        seen: set[str] = set()
        feed: Feed | None = self._first
        while feed:
            following = None
            if not _reaches_back_beyond(earliest, feed):
                following = await self._second_page() if feed is self._first else await self._page_after(feed)
                self.reached_end = following is None and feed is not self._first
            if following and seen.issuperset(_urls(feed) | _urls(following)):
                raise Failure(following.url, "the feed repeats its pages")
            posts = [post for post in feed.posts if scope.holds(post)]
            if await unknown([post.url for post in posts]):
                posts = [post for post in await self._second_look(feed, following) if scope.holds(post)]
            new = {post.url: post for post in posts if post.url not in seen}
            seen.update(_urls(feed), new)
            yield await self._batch(await self._completed(list(new.values()), scope, unknown), scope, unknown, None)
            feed = following

    async def _second_look(self, feed: Feed, following: Feed | None) -> Sequence[SitePost]:
        """Ask for this part of the feed again, with each post's second page in place of its first.

        A post whose text changes has several pages, so the feed's text is not all of it. A post that appears has moved
        up from the next part after a deletion, and would have been missed.
        """
        if not self._system.post_page_parameter or not (self._first.generator or self._second):
            return feed.posts
        try:
            again = await self._read(add_or_replace_parameter(feed.url, self._system.post_page_parameter, "2"))
        except Failure:
            return [replace(post, content=()) for post in feed.posts]
        texts = {post.url: post.content for post in again.posts}
        listed = _urls(feed) | (_urls(following) if following else set())
        moved = [replace(post, content=()) for post in again.posts if post.url not in listed]
        checked = (post if texts.get(post.url) == post.content else replace(post, content=()) for post in feed.posts)
        return [*checked, *moved]

    async def _completed(self, posts: Sequence[SitePost], scope: Scope, unknown: Unknown) -> Sequence[SitePost]:
        """Pages of another site are not sampled, since each site has conventions and walls of its own."""
        return [replace(post, content=()) if self._marked_if_elsewhere(post).refusal else post for post in posts]

    async def _second_page(self) -> Feed | None:
        """None if the feed has no pages. A page number that we only guessed may be answered in any way."""
        if not self._second:
            try:
                second = await self._page_after(self._first)
            except Failure as failure:
                if self._first.next_url or (self._first.generator and type(failure) is Failure):
                    raise
                return None
            self._second = second if second and _urls(second) - _urls(self._first) else None
        return self._second

    async def _page_after(self, feed: Feed) -> Feed | None:
        if self._first.next_url:
            return await self._read(feed.next_url) if feed.next_url else None
        parameter = self._system.feed_page_parameter
        if not parameter:
            return None
        stated = url_query_parameter(feed.url, parameter) or ""
        number = int(stated) if stated.isdecimal() else 1
        following = await self._numbered(parameter, number + 1)
        # After a full page, a missing one is the end only if the next is missing too.
        may_be_gap = not following and feed is not self._first and len(feed.posts) >= len(self._first.posts)
        if may_be_gap and await self._numbered(parameter, number + 2):
            raise Failure(feed.url, "the feed's next page is missing")
        return following

    async def _numbered(self, parameter: str, number: int) -> Feed | None:
        url = add_or_replace_parameter(self._first.url, parameter, str(number))
        try:
            feed = await self._read(url)
        except Missing as failure:
            if failure.status == 404 or failure.reason == "not in the archive":
                return None
            raise
        return replace(feed, url=url) if feed.posts else None

    async def _read(self, url: str) -> Feed:
        feed = await read_download(await self._client.fetch(url), self._site)
        if feed is None:
            raise Failure(url, "no feed")
        return feed


def _urls(feed: Feed) -> set[str]:
    return {post.url for post in feed.posts}


def _reaches_back_beyond(day: date, feed: Feed) -> bool:
    """Whether the feed has the newest first, and ends before this day."""
    days = [day_of(post.published) for post in feed.posts if post.published]
    return bool(days) and days[-1] < day and days[-1] <= days[0]


async def read_download(page: RawPage, site: SiteConnection) -> Feed | None:
    return await site.workers.run(page.url, read_entries, page.body, page.url, page.content_type)
