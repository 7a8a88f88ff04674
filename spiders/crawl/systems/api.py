"""A site's posts as its publishing system's API lists them."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from themecrawl.ingest.records import Theme
from themecrawl.ingest.systems.base import PostList, PostQuery, SitePost, System
from themecrawl.ingest.systems.conventions import Conventions
from themecrawl.spiders.crawl.systems.catalogue import Catalogue, PostBatch, Scope, Unknown
from themecrawl.spiders.crawl.systems.connection import SiteConnection, SourceClient, reading_answers
from themecrawl.spiders.download.failures import Failure

_CLOCK_ERROR = timedelta(minutes=10)
_MOST_FRUITLESS_LISTS = 6
_LAST_POSTS = 10  # The very last of a list may be one that can never be stored.


class ApiCatalogue(Catalogue):
    def __init__(self, system: System, site: SiteConnection) -> None:
        super().__init__(f"{type(system).__name__} API", site, SourceClient(site.fetcher, site.local), Conventions())
        self._system = system
        self._newest: dict[str, PostList] = {}
        """The first list of each type of post."""

    async def open(self) -> bool:
        """Whether the API answers, with posts of this site."""
        try:
            with reading_answers(self._site.url):
                post_types = await self._system.post_types(self._client.ask)
            lists = {post_type: await self._list(PostQuery(post_type)) for post_type in post_types}
        except Failure:
            return False
        self._newest = {post_type: found for post_type, found in lists.items() if found.posts}
        self.total = _total(list(self._newest.values()))
        return any(not post.refusal for found in lists.values() for post in found.posts)

    async def theme_at(self, url: str) -> Theme | None:
        """The theme whose page is at this address, if the API knows it."""
        try:
            with reading_answers(url):
                return await self._system.theme_at(self._client.ask, url)
        except Failure:
            return None

    async def batches(self, scope: Scope, unknown: Unknown) -> AsyncIterator[PostBatch]:
        queries = [PostQuery(post_type, scope.since, scope.until, theme=scope.theme) for post_type in self._newest]
        first_lists = [await self._list(query) for query in queries]
        total = _total(first_lists)
        # Scripts, and merges of tags, change a post's themes without marking it as changed. So list all once a month.
        last_run = scope.changed_after if _is_this_month(scope.changed_after) else None
        for query, first in zip(queries, first_lists, strict=True):
            lists = self._changes(query, first, last_run, unknown) if last_run else self._all(query, first)
            async for posts in lists:
                with reading_answers(self._site.url):
                    posts = await self._system.with_themes(
                        self._client.ask, [post for post in posts if scope.holds(post)]
                    )
                yield await self._batch(posts, scope, unknown, total)

    async def _changes(
        self, query: PostQuery, first: PostList, last_run: datetime, unknown: Unknown
    ) -> AsyncIterator[Sequence[SitePost]]:
        """A post that was scheduled or backdated does not count as changed, so it is looked for in two more ways."""
        if not first.has_more:
            yield first.posts
            return
        moment = last_run - _CLOCK_ERROR
        seen: set[str] = set()
        async for posts in self._all(replace(query, changed_after=moment)):
            seen.update(post.id for post in posts)
            yield posts
        day = moment.date() - timedelta(days=1)
        async for posts in self._all(replace(query, since=max(day, query.since or day))):
            yield await _new(posts, seen, unknown)
        async for posts in self._all(query, first):
            last_urls = [post.url for post in posts[-_LAST_POSTS:]]
            reaches_known = len(await unknown(last_urls)) < len(last_urls)
            yield await _new(posts, seen, unknown)
            if reaches_known:
                break

    async def _all(self, query: PostQuery, first: PostList | None = None) -> AsyncIterator[Sequence[SitePost]]:
        """Each list begins with the last post of the one before. Where it does not, posts were deleted: step back."""
        found = first or await self._list(query)
        seen: set[str] = set()
        queries = [query]
        ids: list[str] | None = None
        fruitless = 0
        while fruitless < _MOST_FRUITLESS_LISTS:
            previous_ids = ids
            ids = [post.id for post in found.posts]
            fruitless += 1
            is_beginning = len(queries) == 1 and (ids or not seen)
            if is_beginning or not seen.isdisjoint(ids):
                new = [post for post in found.posts if post.id not in seen]
                seen.update(ids)
                yield new
                # A cache that ignores the query sends one list for ever.
                if not found.has_more and ids != previous_ids:
                    return
                if new:
                    fruitless = 0
                if ids:
                    queries.append(replace(query, offset=queries[-1].offset + len(ids) - 1, first_id=ids[-1]))
            elif len(queries) > 1:
                queries.pop()
            found = await self._ask_for(queries[-1])
        raise Failure(self._site.url, "the API's list of posts does not go on")

    async def _list(self, query: PostQuery) -> PostList:
        is_newest = query == PostQuery(query.post_type) and query.post_type in self._newest
        return self._newest[query.post_type] if is_newest else await self._ask_for(query)

    async def _ask_for(self, query: PostQuery) -> PostList:
        with reading_answers(self._site.url):
            found = await self._system.posts(self._client.ask, query)
            return replace(found, posts=[self._marked_if_elsewhere(post) for post in found.posts])


async def _new(posts: Sequence[SitePost], seen: set[str], unknown: Unknown) -> list[SitePost]:
    """The posts that are neither stored nor seen in this run. They are seen from now on."""
    urls = set(await unknown([post.url for post in posts if post.id not in seen and not post.refusal]))
    new = [post for post in posts if post.url in urls]
    seen.update(post.id for post in new)
    return new


def _is_this_month(moment: datetime | None) -> bool:
    return moment is not None and f"{moment.astimezone(UTC):%Y-%m}" == f"{datetime.now(UTC):%Y-%m}"


def _total(lists: Sequence[PostList]) -> int | None:
    totals = [found.total for found in lists if found.total is not None]
    return sum(totals) if len(totals) == len(lists) else None
