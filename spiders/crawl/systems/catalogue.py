"""A stream of a site's posts, each with its themes and, where samples allow it, its text."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime

from themecrawl.ingest.dates import day_of
from themecrawl.ingest.extraction.identity import is_same_site
from themecrawl.ingest.records import RawPage, Theme
from themecrawl.ingest.systems.base import SitePost
from themecrawl.ingest.systems.conventions import Conventions
from themecrawl.ingest.systems.texts import read_texts
from themecrawl.spiders.crawl.systems.connection import SiteConnection, SourceClient
from themecrawl.spiders.crawl.systems.sampling import Sampler

Unknown = Callable[[Sequence[str]], Awaitable[Collection[str]]]
"""Picks the addresses whose articles are not stored yet."""


@dataclass(frozen=True, slots=True)
class Scope:
    since: date | None = None
    until: date | None = None
    changed_after: datetime | None = None
    """When the last complete run began. Posts that it saw, and that are unchanged, may then be left out."""
    theme: Theme | None = None
    """Only the members of this theme, which `ApiCatalogue.theme_at` returned."""
    take_texts: bool = True

    def holds(self, post: SitePost) -> bool:
        day = day_of(post.published) if post.published else None
        return day is None or (self.since or date.min) <= day <= (self.until or date.max)


@dataclass(frozen=True, slots=True)
class ListedPost:
    url: str
    title: str
    day: date | None
    themes: tuple[Theme, ...]
    page: RawPage | None = None
    """Its real page, or one made from the post. None if it is stored already, or must be fetched."""
    later_pages: tuple[RawPage, ...] = ()
    """All the pages that follow a real one, whether or not it links them."""
    refusal: str | None = None
    """Why it has no page worth fetching."""


@dataclass(frozen=True, slots=True)
class PostBatch:
    posts: tuple[ListedPost, ...]
    total: int | None
    """How many posts the site has within the scope's days and theme."""
    withdrawn: tuple[str, ...] = ()
    """The addresses of made pages in earlier batches, for which the samples no longer vouch. They must be fetched."""
    doubt: str | None = None
    """Why pages must be fetched."""


class Catalogue(ABC):
    def __init__(self, name: str, site: SiteConnection, client: SourceClient, conventions: Conventions) -> None:
        self.name = name
        self.total: int | None = None
        """How many posts the whole site has."""
        self._site = site
        self._client = client
        self._sampler = Sampler(site, name, conventions)

    @abstractmethod
    def batches(self, scope: Scope, unknown: Unknown) -> AsyncIterator[PostBatch]:
        """All posts in the scope, in no promised order. A bad answer on the way raises `Failure`."""

    async def _batch(self, posts: Sequence[SitePost], scope: Scope, unknown: Unknown, total: int | None) -> PostBatch:
        if self._client.is_reserved and not self._sampler.doubt:
            self._sampler.distrust(f"the {self.name} is reserved against mining")
        new_urls = set(await unknown([post.url for post in posts]))
        wanted = [post for post in posts if post.url in new_urls and not post.refusal]
        if not scope.take_texts or self._sampler.doubt:
            wanted = [replace(post, content=()) for post in wanted]
        texts = await self._site.workers.run(self._site.url, read_texts, wanted) if wanted else []
        pages = await self._sampler.pages(texts, self._client.last_fetched)
        listed = tuple(_listed(post, pages.get(post.url, ())) for post in posts)
        return PostBatch(listed, total, self._sampler.take_withdrawn(), self._sampler.doubt)

    def _marked_if_elsewhere(self, post: SitePost) -> SitePost:
        return post if is_same_site(post.url, self._site.url) else replace(post, refusal="on another site")


def _listed(post: SitePost, pages: Sequence[RawPage]) -> ListedPost:
    day = day_of(post.published) if post.published else None
    return ListedPost(post.url, post.title, day, post.themes, next(iter(pages), None), tuple(pages[1:]), post.refusal)
