"""A site's or a theme's posts as a feed lists them, page by page."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import replace
from datetime import date, timedelta

from w3lib.url import add_or_replace_parameter, url_query_parameter

from themecrawl.ingest.dates import day_of
from themecrawl.ingest.extraction.listings.feed_entries import Feed
from themecrawl.ingest.extraction.listings.feeds import read_entries
from themecrawl.ingest.labels import fold
from themecrawl.ingest.records import RawPage, Theme
from themecrawl.ingest.systems.base import SitePost
from themecrawl.ingest.systems.conventions import Conventions
from themecrawl.spiders.crawl.systems.catalogue import Batch, Catalogue, Scope, Unknown
from themecrawl.spiders.crawl.systems.connection import AnswerLog, SiteConnection
from themecrawl.spiders.download.failures import Failure, Missing


class FeedCatalogue(Catalogue):
    """The members of the theme that a feed stands for."""

    def __init__(self, first: Feed, site: SiteConnection, log: AnswerLog) -> None:
        super().__init__("feed", site, log, Conventions(knows_timezone=False))
        self.title = first.title
        self.reached_end = False
        """The feed has pages, and the last one was read. Any other feed is only a window on its theme."""
        self._first = first
        self._second: Feed | None = None
        named = [plugin.system for plugin in site.registry.systems if plugin.system.generator]
        # A site may hide its generator. Then one request shows whether the guess is right.
        likely = (system for system in named if system.generator in first.generator.lower() or not first.generator)
        self._page_parameter = next(filter(None, (system.feed_page_parameter for system in likely)), None)

    async def batches(self, scope: Scope, unknown: Unknown) -> AsyncIterator[Batch]:
        last_run = scope.changed_after.date() - timedelta(days=1) if scope.changed_after else date.min
        earliest = max(scope.since or date.min, last_run)
        seen: set[str] = set()
        feed: Feed | None = self._first
        while feed:
            new = {post.url: post for post in feed.posts if post.url not in seen}
            seen.update(new)
            posts = await self._completed([post for post in new.values() if scope.holds(post)], scope, unknown)
            yield await self._batch(posts, scope, unknown, None)
            days = [day_of(post.published) for post in feed.posts if post.published]
            if days and days[-1] < earliest and days[-1] <= days[0]:
                return
            following = await self._second_page() if feed is self._first else await self._page_after(feed)
            if following and seen.issuperset(post.url for post in following.posts) and not new:
                raise Failure(following.url, "the feed repeats its pages")
            self.reached_end = following is None and feed is not self._first
            feed = following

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
            known = {post.url for post in self._first.posts}
            self._second = second if second and not known.issuperset(post.url for post in second.posts) else None
        return self._second

    async def _page_after(self, feed: Feed) -> Feed | None:
        if self._first.next_url:
            return await self._read(feed.next_url) if feed.next_url else None
        if not self._page_parameter:
            return None
        stated = url_query_parameter(feed.url, self._page_parameter) or ""
        number = int(stated) if stated.isdecimal() else 1
        following = await self._numbered(self._page_parameter, number + 1)
        # After a full page, a missing one is the end only if the next is missing too.
        may_be_gap = not following and feed is not self._first and len(feed.posts) >= len(self._first.posts)
        if may_be_gap and await self._numbered(self._page_parameter, number + 2):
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
        feed = await read_download(await self._log.fetch(url), self._site)
        if feed is None:
            raise Failure(url, "no feed")
        return feed


class SiteFeedCatalogue(FeedCatalogue):
    """A whole site's posts. A feed has only the names of their themes, so the addresses come from articles' links."""

    def __init__(self, first: Feed, site: SiteConnection, log: AnswerLog) -> None:
        super().__init__(first, site, log)
        self._themes: dict[str, tuple[Theme, ...]] = {}

    async def open(self) -> bool:
        """Whether the feed has pages, and names themes."""
        try:
            return any(post.tags for post in self._first.posts) and await self._second_page() is not None
        except Failure:
            return False

    async def _completed(self, posts: Sequence[SitePost], scope: Scope, unknown: Unknown) -> Sequence[SitePost]:
        new_urls = set(await unknown([post.url for post in posts]))
        completed = []
        for post in map(self._marked_if_elsewhere, posts):
            if post.url in new_urls or not scope.changed_after:
                completed.append(post if post.refusal else replace(post, themes=await self._themes_of(post)))
            if post.url not in new_urls:
                self._sampler.forget(post.url)
        return completed

    async def _themes_of(self, post: SitePost) -> tuple[Theme, ...]:
        names = [fold(name) for name in post.tags]
        # A name that two themes share, as a category and a tag may, is looked up every time.
        if any(name not in self._themes or len(self._themes[name]) > 1 for name in names):
            pages = await self._sampler.real_pages(post.url)
            links = {link.url: link for page in pages if page.article for link in page.article.theme_links}
            linked = {name: tuple(link for link in links.values() if fold(link.name) == name) for name in names}
            for name, themes in linked.items():
                self._themes[name] = max(self._themes.get(name, ()), themes, key=len)
            # Pages do not link the default category as a theme. With a second such name, the links are incomplete.
            if sum(not themes for themes in self._themes.values()) > 1:
                raise Failure(post.url, "it does not link the themes that the feed names")
            return tuple(theme for name in names for theme in linked[name] or self._themes[name])
        return tuple(theme for name in names for theme in self._themes[name])


async def read_download(page: RawPage, site: SiteConnection) -> Feed | None:
    return await site.workers.run(page.url, read_entries, page.body, page.url, page.content_type)
