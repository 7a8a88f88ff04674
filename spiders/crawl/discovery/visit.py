"""One look around a site: what the ways of finding themes share."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

from themecrawl.ingest.addresses import address_key
from themecrawl.ingest.errors import NotAnArticle
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.records import Theme
from themecrawl.ingest.workers.progress import OnProgress
from themecrawl.ingest.wrappers.registry import Registry
from themecrawl.spiders.download.failures import Declined, Failure, Missing
from themecrawl.spiders.download.fetcher import Download, Fetcher


@dataclass(frozen=True, slots=True)
class FoundThemes:
    """What one way found."""

    way: str
    url: str
    themes: Sequence[Theme]
    is_complete: bool = True


@dataclass
class Visit:
    fetcher: Fetcher
    registry: Registry
    on_progress: OnProgress
    is_wanted: Callable[[str], object]
    """Whether the user asks for a theme of this name. Those are looked up first."""
    url: str
    """The address that the user gave, after any redirects."""
    before_crawl: bool = False
    """The whole site is about to be crawled, which reads the themes' pages and the articles anyway."""
    local: bool = True
    front: Download | None = None
    front_page: Page | None = None
    failures: list[Failure] = field(default_factory=list)
    article_sitemaps: list[str] = field(default_factory=list)
    _answers: dict[str, Download | Failure] = field(default_factory=dict)

    async def fetch(self, url: str, *, may_be_sitemap: bool = False) -> Download:
        """No address is asked for twice."""
        key = address_key(url)
        if key not in self._answers:
            try:
                self._answers[key] = await self.fetcher.fetch(url, local=self.local, may_be_sitemap=may_be_sitemap)
            except Failure as failure:
                self._answers[key] = failure
        answer = self._answers[key]
        if isinstance(answer, Failure):
            raise answer
        return answer

    async def page(self, url: str) -> Page:
        return page_of(await self.fetch(url))

    async def page_if_any(self, url: str) -> Page | None:
        """For an address that need not exist. Any other failure is noted, as it may have cost themes."""
        try:
            return await self.page(url)
        except (Declined, Missing):
            return None
        except Failure as failure:
            self.failures.append(failure)
            return None


Way = Callable[[Visit], Awaitable[FoundThemes | None]]


def page_of(download: Download) -> Page:
    try:
        return Page(download.page.body, download.page.url, download.page.content_type)
    except NotAnArticle as refusal:
        raise Declined(download.page.url, refusal.reason) from None
