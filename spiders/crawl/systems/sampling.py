"""Decides by real pages whether a site's texts may be taken from its API or feed."""

import asyncio
import zlib
from collections.abc import Sequence
from datetime import date, datetime

from themecrawl.ingest.assembly.articles import MAX_PAGES, sequel, whole
from themecrawl.ingest.dates import day_of
from themecrawl.ingest.extraction.blocks import length_of
from themecrawl.ingest.records import Article, RawPage
from themecrawl.ingest.systems.comparison import RealPage, conflict, is_same_record, read_real_page
from themecrawl.ingest.systems.conventions import Conventions
from themecrawl.ingest.systems.made_pages import make_page
from themecrawl.ingest.systems.texts import PostText
from themecrawl.spiders.crawl.systems.connection import SiteConnection
from themecrawl.spiders.download.failures import Failure, Missing

FIRST_SAMPLES = 12
"""So many pages must agree before any text is taken."""
LATER_SHARE = 0.03
"""The share of all later posts that is sampled."""
MOST_DIFFERENT = 0.1
"""The share of samples whose record may differ in small ways, as where extraction takes a caption for text."""
PATIENCE = 30
"""After so many samples, a larger share of differences is final."""

_COMMON_THEME = 5  # Posts. A page of every rare tag would be most pages of a large site.
_SHORTEST_TEXT = 200
_BREAKS_OFF = ("…", "...", "…]", "...]")


class Sampler:
    """Sampled pages are handed on for storing, so a sample never costs a request that fetching all pages would not."""

    def __init__(self, site: SiteConnection, source: str, conventions: Conventions) -> None:
        self._site = site
        self._source = source
        self._conventions = conventions
        self._lock = asyncio.Lock()
        self._fetched: dict[str, list[RealPage]] = {}
        self._confirmed_traits: set[str] = set()
        self._made_urls: list[str] = []
        self._same = 0
        self._different = 0
        self._samples_due = 0.0
        self._has_conflict = False
        self.doubt: str | None = None
        """Why no more texts are taken."""

    async def pages(self, texts: Sequence[PostText], fetched: datetime) -> dict[str, tuple[RawPage, ...]]:
        """The real or made pages of these posts. A post that is left out needs fetching."""
        async with self._lock:
            usable = [text for text in texts if not self.doubt and await self._is_usable(text)]
            unsampled = await self._sample_enough(usable)
            pages: dict[str, tuple[RawPage, ...]] = {}
            for text in unsampled:
                article = self._expected(text)
                if article and text.post.url not in self._fetched:
                    pages[text.post.url] = (make_page(article, self._source, fetched),)
            self._made_urls += pages
            for url in (text.post.url for text in texts):
                real = self._fetched.pop(url, [])
                if real and not any(page.is_reserved for page in real):
                    pages[url] = tuple(page.raw for page in real)
            return pages

    async def real_pages(self, url: str) -> list[RealPage]:
        """All the pages of an article. They are kept until `pages` hands them on, or they are forgotten."""
        if url not in self._fetched:
            pages: list[RealPage] = []
            following: str | None = url
            while following and len(pages) < MAX_PAGES:
                download = await self._site.fetch(following)
                arguments = (download.page, self._site.registry, download.reserved)
                pages.append(await self._site.workers.run(following, read_real_page, *arguments))
                following = sequel(_articles(pages)) if pages[-1].article else None
            self._fetched[url] = pages
        return self._fetched[url]

    def forget(self, url: str) -> None:
        self._fetched.pop(url, None)

    def distrust(self, reason: str) -> None:
        self.doubt = reason
        self._has_conflict = True

    def take_withdrawn(self) -> tuple[str, ...]:
        """After a conflict, the addresses whose pages were made before it."""
        if not self._has_conflict:
            return ()
        withdrawn = tuple(self._made_urls)
        self._made_urls.clear()
        return withdrawn

    async def _is_usable(self, text: PostText) -> bool:
        """A stub may be a video, or a paid post's teaser. Only its page can tell."""
        if length_of(text.content) < _SHORTEST_TEXT or text.content[-1].text.endswith(_BREAKS_OFF):
            return False
        return await self._site.may_mine(text.post.url)

    async def _sample_enough(self, texts: Sequence[PostText]) -> list[PostText]:
        """Sample the due share, then whatever is unlike all samples so far. Returns the other posts."""
        self._samples_due += LATER_SHARE * len(texts)
        unsampled = []
        for text in _sampling_order(texts):
            if self.doubt:
                break
            if self._samples_due >= 1 or text.post.url in self._fetched or not self._expected(text):
                self._samples_due = max(self._samples_due - 1, 0)
                await self._sample(text)
            else:
                unsampled.append(text)
        return unsampled

    def _expected(self, text: PostText) -> Article | None:
        """The post's article, if the samples so far vouch for it."""
        if self.doubt or self._same < FIRST_SAMPLES or self._differ_too_often():
            return None
        return self._conventions.article(text) if _traits(text) <= self._confirmed_traits else None

    async def _sample(self, text: PostText) -> None:
        url = text.post.url
        try:
            pages = await self.real_pages(url)
        except Missing as failure:
            self.distrust(f"{url} is refused ({failure.reason})")
            return
        except Failure:
            self._count_difference(url)
            return
        real = whole(_articles(pages)) if pages[0].article else None
        if reason := conflict(text, pages, real):
            self.distrust(f"{url} {reason}")
        elif real and self._agrees(text, real):
            self._same += 1
            self._confirmed_traits |= _traits(text)
        else:
            self._count_difference(url)

    def _agrees(self, text: PostText, real: Article) -> bool:
        self._conventions.learn(text, real)
        expected = self._conventions.article(text)
        return expected is not None and is_same_record(expected, real)

    def _count_difference(self, url: str) -> None:
        self._different += 1
        if self._same + self._different >= PATIENCE and self._differ_too_often():
            self.doubt = f"pages such as {url} give another record"

    def _differ_too_often(self) -> bool:
        return self._different > MOST_DIFFERENT * (self._same + self._different)


def _articles(pages: Sequence[RealPage]) -> list[Article]:
    return [page.article for page in pages if page.article]


def _traits(text: PostText) -> set[str]:
    """Paywalls often go by a category or a tag."""
    themes = (theme for theme in text.post.themes if theme.count is None or theme.count >= _COMMON_THEME)
    return {*text.traits, *(theme.url for theme in themes)}


def _sampling_order(texts: Sequence[PostText]) -> list[PostText]:
    """The oldest and the newest, as paywalls often go by age. Then a shuffle that a replay will repeat."""
    by_age = sorted(texts, key=lambda text: day_of(text.post.published or date.min))
    between = sorted(by_age[1:-1], key=lambda text: zlib.crc32(text.post.title.encode(errors="replace")))
    return [*by_age[:1], *by_age[1:][-1:], *between]
