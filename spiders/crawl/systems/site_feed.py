"""A whole site's posts as its feed lists them, where its API is closed."""

from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import urljoin, urlsplit

from themecrawl.ingest.extraction.listings.feed_entries import Feed
from themecrawl.ingest.extraction.listings.reading import read_listing
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.labels import fold
from themecrawl.ingest.records import RawPage, Theme
from themecrawl.ingest.systems.base import SitePost
from themecrawl.ingest.wrappers.registry import Registry
from themecrawl.spiders.crawl.systems.catalogue import Scope, Unknown
from themecrawl.spiders.crawl.systems.connection import SiteConnection, SourceClient
from themecrawl.spiders.crawl.systems.feed import FeedCatalogue
from themecrawl.spiders.download.failures import Declined, Failure, Missing


class SiteFeedCatalogue(FeedCatalogue):
    """A feed has only the names of their themes, so the addresses come from articles' links."""

    def __init__(self, first: Feed, site: SiteConnection, client: SourceClient) -> None:
        super().__init__(first, site, client)
        self._themes: dict[str, tuple[Theme, ...]] = {}
        self._paths: dict[str, tuple[str, ...]] = {}
        """By a theme's address, its name after those above it."""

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
            pages = await self._sampler.real_pages(post)
            links = {link.url: link for page in pages if page.article for link in page.article.theme_links}
            named = [await self._nested(link) for link in links.values() if fold(link.name) in names]
            linked = {name: tuple(theme for theme in named if fold(theme.name) == name) for name in names}
            for name, themes in linked.items():
                self._themes[name] = max(self._themes.get(name, ()), themes, key=len)
            # Pages do not link the default category as a theme. With a second such name, the links are incomplete.
            if sum(not themes for themes in self._themes.values()) > 1:
                raise Failure(post.url, "it does not link the themes that the feed names")
            return tuple(theme for name in names for theme in linked[name] or self._themes[name])
        return tuple(theme for name in names for theme in self._themes[name])

    async def _nested(self, theme: Theme) -> Theme:
        return theme if theme.parents else replace(theme, parents=await self._path_above(theme.url))

    async def _path_above(self, url: str) -> tuple[str, ...]:
        """/category/land/water/ lies below the theme at /category/land/, and /category/ is none."""
        above = urljoin(f"{url.rstrip('/')}/", "..")
        own_steps = urlsplit(above).path.removeprefix(urlsplit(self._site.url).path).strip("/")
        if "/" not in own_steps:
            return ()
        if above not in self._paths:
            try:
                page = await self._client.fetch(above)
                name = await self._site.workers.run(above, _theme_name, page, self._site.registry)
            except (Missing, Declined):
                name = None
            self._paths[above] = (*await self._path_above(above), name) if name else ()
        return self._paths[above]


def _theme_name(raw: RawPage, registry: Registry) -> str | None:
    return read_listing(Page(raw.body, raw.url, raw.content_type), registry).theme
