"""A theme on its way through the ways, and what they give and raise."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import ParamSpec, TypeVar

from themecrawl.ingest.extraction.scripted.answers import keys_of
from themecrawl.ingest.extraction.scripted.clues import Clues, Likelihood
from themecrawl.ingest.records import Listing, RawPage
from themecrawl.ingest.wrappers.paging import PagingRequest, theme_values
from themecrawl.ingest.wrappers.registry import Registry
from themecrawl.spiders.crawl.scripted import hints
from themecrawl.spiders.crawl.scripted.families import Family, Peers
from themecrawl.spiders.crawl.workers import Workers
from themecrawl.spiders.download.browser.chromium import Browser
from themecrawl.spiders.download.failures import Failure, Missing
from themecrawl.spiders.download.fetcher import Download, Fetcher

P = ParamSpec("P")
T = TypeVar("T")

# Numbers of members on a first page: one that looks full by itself, and the least that a site is taken to page by.
_FULL_PAGE = 10
_SMALL_PAGE = 5
_SITE_WIDE = 3
"""A list that so many themes embed, and none another, is not theirs."""
_KEPT_ANSWERS = 8
_PAST_THE_END = (204, 400, 404, 410)


@dataclass(frozen=True, slots=True)
class Batch:
    """Further members of a theme."""

    listing: Listing
    page: RawPage | None
    """The answer, or the browser's snapshot, that they are from."""
    hint: str = ""
    """For the next run on this theme."""
    is_last: bool = False
    """The theme's end was shown. Such a batch has no members."""


class LoadsByScript(Failure):
    """The theme has more members than can be read. The reason gives the way out."""

    @classmethod
    def because(cls, url: str, obstacle: str, is_certain: bool = True) -> "LoadsByScript":
        opening = "it loads more by script" if is_certain else "it probably loads more by script"
        return cls(url, f"{opening}, but {obstacle}. `crawl --site` may reach the rest through the site's sitemap")


class Unsuited(Exception):
    """This way does not lead to the theme's end."""


@dataclass(frozen=True, slots=True)
class CrawlParts:
    fetcher: Fetcher
    workers: Workers
    registry: Registry
    browser: Browser


@dataclass(slots=True)
class ScriptedTheme:
    parts: CrawlParts
    first: Download
    listing: Listing
    clues: Clues
    peers: Peers
    family: Family
    hint: str
    _answers: dict[tuple[str, bytes | None], RawPage] = field(default_factory=dict, init=False)
    """The first answers to its requests for more, which a check may have asked for already."""
    _has_turn: bool = field(default=False, init=False)

    @property
    def url(self) -> str:
        return self.first.page.url

    @property
    def members(self) -> tuple[str, ...]:
        """Those that the first page holds, in its markup or in its JSON."""
        return self.listing.article_urls + (self.embedded.article_urls if self.embedded else ())

    @property
    def had_more(self) -> bool:
        """Whether an earlier run found more than its first page."""
        return bool(self.hint) and not hints.is_single_page(self.hint)

    @property
    def likelihood(self) -> Likelihood:
        has_lost_members = self.clues.embedded and not self.members
        return Likelihood.CLEAR if has_lost_members or self.had_more else self.clues.likelihood

    @property
    def embedded(self) -> Listing | None:
        """The members that only its JSON has, unless that list has turned out to be another."""
        lists = self.family.embedded_lists
        is_site_wide = len(lists) == 1 and lists.total() >= _SITE_WIDE
        is_disproved = is_site_wide or self.family.embeds_other_stories
        return None if is_disproved and not self.listing.article_urls else self.clues.embedded

    @property
    def is_named_as_slug(self) -> bool:
        """Then a request with that word in it does not show which of the two it wants."""
        values = theme_values(self.url, self.listing.theme)
        return values.get("slug", "").casefold() == values.get("theme", "").casefold()

    @property
    def is_short(self) -> bool:
        """Whether other themes' first pages hold clearly more, so that this one's is not full."""
        fullest = max(self.peers.sizes, default=0)
        return 0 < len(self.members) < 0.7 * max(fullest, self.family.page_size) and not self.is_capped

    @property
    def is_capped(self) -> bool:
        """Whether a page size seems to limit it: it is as long as the longest other first page, or as many others."""
        size = len(self.members)
        sizes = self.peers.sizes
        is_usual = size >= _SMALL_PAGE and sizes[size] >= max(2, sizes.total() / 4)
        return is_usual or (size > 2 and size in (max(sizes, default=0), self.family.page_size))

    @property
    def is_suspect(self) -> bool:
        """Whether it would be wrong to call the theme complete without a look."""
        if self.likelihood is Likelihood.CLEAR:
            return True
        is_full = self.is_capped or len(self.members) >= _FULL_PAGE
        return self.is_worth_a_look and (is_full or self.likelihood is Likelihood.TRACES)

    @property
    def is_worth_a_look(self) -> bool:
        likelihood = self.likelihood
        if likelihood in (Likelihood.NONE, Likelihood.CLEAR):
            return likelihood is Likelihood.CLEAR
        if self.is_short or self.peers.has_pager:
            return False
        is_unseen = not self.listing.article_urls
        return likelihood is Likelihood.TRACES or is_unseen or self.is_capped or len(self.members) >= _SMALL_PAGE

    def compare_embedded(self, shown: Sequence[str]) -> None:
        """Note whether the list in the page's JSON is the one that a browser shows."""
        if self.clues.embedded and not self.listing.article_urls:
            embedded = keys_of(self.clues.embedded.article_urls)
            self.family.embeds_other_stories = len(embedded & keys_of(shown)) <= min(len(embedded), len(shown)) / 2

    async def ask(self, request: PagingRequest) -> RawPage | None:
        """The answer, or None if the server says that there is no such page."""
        if (request.url, request.body) in self._answers:
            return self._answers[request.url, request.body]
        try:
            download = await self.parts.fetcher.fetch(
                request.url,
                local=self.first.local,
                method=request.method,
                body=request.body or b"",
                headers=request.headers,
            )
        except Missing as missing:
            if missing.status in _PAST_THE_END:
                return None
            raise Failure(missing.url, missing.reason) from missing
        if len(self._answers) < _KEPT_ANSWERS:
            self._answers[request.url, request.body] = download.page
        return download.page

    async def run(self, function: Callable[P, T], *arguments: P.args, **options: P.kwargs) -> T:
        """Call a function in a worker process."""
        return await self.parts.workers.run(self.url, function, *arguments, **options)

    async def take_turn(self) -> None:
        """Wait until no other theme of the family is trying a way, as this one may profit from it."""
        if not self._has_turn:
            await self.family.lock.acquire(len(self.members))
            self._has_turn = True

    def end_turn(self) -> None:
        if self._has_turn:
            self._has_turn = False
            self.family.lock.release()
