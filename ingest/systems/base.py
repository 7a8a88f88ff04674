"""What a plugin knows about a publishing system."""

from collections.abc import Awaitable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, ClassVar, Protocol, Self

from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.records import Theme


@dataclass(frozen=True, slots=True)
class ApiAnswer:
    json: Any
    headers: Mapping[str, str] = field(default_factory=dict)
    """By their names in lower case."""


class Ask(Protocol):
    """Gets the JSON at an address. The crawl hands it to the plugin, and sees to pace, robots.txt and failures."""

    def __call__(self, url: str, /) -> Awaitable[ApiAnswer]: ...


@dataclass(frozen=True, slots=True)
class SitePost:
    """An article as an API or a feed gives it. Only `content` is markup."""

    id: str
    url: str
    title: str
    published: datetime | date | None
    content: tuple[str, ...] = ()
    """The HTML of each of its pages. Leave it empty for a paid post: then its public page is fetched."""
    themes: tuple[Theme, ...] = ()
    """All the themes that it was filed under."""
    sections: tuple[str, ...] = ()
    """The names of its categories, as its page may show them."""
    tags: tuple[str, ...] = ()
    excerpt: str = ""
    description: str = ""
    """What it tells search engines."""
    author: str = ""
    """Anything that is the same for posts with the same byline. The names are taken from a real page."""
    traits: frozenset[str] = frozenset()
    """What may make its page differ from others, such as "format:video". A page with each trait is sampled."""
    later_urls: tuple[str, ...] = ()
    """The addresses of its pages after the first, which some sites forget to link."""
    refusal: str | None = None
    """Why it has no page worth fetching."""


@dataclass(frozen=True, slots=True)
class PostQuery:
    """Which posts to list. Their order must be the same on every call, with those added last coming first."""

    post_type: str
    since: date | None = None
    until: date | None = None
    changed_after: datetime | None = None
    theme: Theme | None = None
    """One that `theme_at` returned."""
    offset: int = 0
    """How many posts to skip."""
    first_id: str | None = None
    """The post that stood at that offset a moment ago. The list is to begin with it, so that no gap goes unseen."""


@dataclass(frozen=True, slots=True)
class PostList:
    posts: Sequence[SitePost]
    has_more: bool
    total: int | None = None
    """How many posts the query matches. It is read from the first list only."""


class System:
    """A publishing system: which addresses to ask, and how to read the answers. One instance serves one site.

    A method that raises, as on an answer of the wrong shape, counts as a bad answer.
    """

    generator: ClassVar[str] = ""
    """A word that is found in the generator that its pages and feeds name."""
    feed_page_parameter: ClassVar[str | None] = None
    """The query parameter that numbers the pages of its feeds."""
    post_page_parameter: ClassVar[str | None] = None
    """If its feeds hold only the first page of each post, the query parameter that makes them hold another."""

    @classmethod
    def recognise(cls, page: Page) -> Self | None:
        """The system behind any page of a site, if it is this one and has an API."""
        return None

    async def themes(self, ask: Ask) -> Sequence[Theme]:
        """All the themes that have posts."""
        return ()

    async def theme_at(self, ask: Ask, url: str) -> Theme | None:
        """The theme whose page is at an address, if `posts` can list its members."""
        return None

    async def post_types(self, ask: Ask) -> Sequence[str]:
        """The names of the lists in which the site keeps its articles."""
        return ("posts",)

    async def posts(self, ask: Ask, query: PostQuery) -> PostList:
        """As many posts as one request gives."""
        return PostList((), has_more=False)

    async def with_themes(self, ask: Ask, posts: Sequence[SitePost]) -> Sequence[SitePost]:
        """The posts with `themes`, `sections` and `tags` filled in, where that takes further requests."""
        return posts
