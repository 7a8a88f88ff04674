"""Decides by real pages whether a site's texts may be taken from its API or feed."""

import asyncio
import zlib
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime

from themecrawl.ingest.assembly.articles import MAX_PAGES, next_page_url, whole
from themecrawl.ingest.dates import day_of
from themecrawl.ingest.extraction.blocks import ELLIPSES, length_of
from themecrawl.ingest.records import Article, RawPage
from themecrawl.ingest.systems.base import SitePost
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
MOST_WRONG = 0.1
"""The share of recent samples whose record may differ in small ways, as where extraction takes a caption for text."""
PATIENCE = 50
"""If so many samples have not earned trust, sampling ends."""

_RECENT = 100
_COMMON_THEME = 5  # Posts. A page of every rare tag would be most pages of a large site.
_SHORTEST_TEXT = 200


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
        self._recent: deque[tuple[PostText, Article | None]] = deque(maxlen=_RECENT)
        self._attempts = 0
        self._is_trusted = False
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
            for post in (text.post for text in texts if text.post.url not in pages):
                if post.later_urls:  # Only we know of the pages that the site does not link.
                    with suppress(Failure):
                        await self.real_pages(post)
                real = self._fetched.pop(post.url, [])
                if real and all(page.article and not page.is_reserved for page in real):
                    pages[post.url] = tuple(page.raw for page in real)
            return pages

    async def real_pages(self, post: SitePost) -> list[RealPage]:
        """All the pages of a post. They are kept until `pages` hands them on, or they are forgotten."""
        url = post.url
        if url not in self._fetched:
            pages: list[RealPage] = []
            following: str | None = url
            while following and len(pages) < MAX_PAGES:
                download = await self._site.fetch(following)
                arguments = (download.page, self._site.registry, download.reserved)
                pages.append(await self._site.workers.run(following, read_real_page, *arguments))
                following = _next_url(post, pages)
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
        if length_of(text.content) < _SHORTEST_TEXT or text.content[-1].text.endswith(ELLIPSES):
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
        return self._predicted(text) if self._is_trusted and not self.doubt else None

    def _predicted(self, text: PostText) -> Article | None:
        return self._conventions.article(text) if _traits(text) <= self._confirmed_traits else None

    async def _sample(self, text: PostText) -> None:
        url = text.post.url
        self._attempts += 1
        try:
            self._learn(text, await self.real_pages(text.post))
        except Missing as failure:
            self.distrust(f"{url} is refused ({failure.reason})")
        except Failure:
            pass  # The crawl tries this page again, and reports it.
        if self._attempts >= PATIENCE and not self._is_trusted and not self.doubt:
            self.doubt = f"the sampled pages do not give the same records as the {self._source}"

    def _learn(self, text: PostText, pages: Sequence[RealPage]) -> None:
        real = whole(_articles(pages)) if pages[0].article else None
        reason = conflict(text, pages, real)
        if reason:
            self.distrust(f"{text.post.url} {reason}")
            return
        if real:
            self._conventions.learn(text, real)
            if is_same_record(self._conventions.article(text), real):
                self._confirmed_traits |= _traits(text)
        self._recent.append((text, real))
        self._is_trusted = self._predicts_well()

    def _predicts_well(self) -> bool:
        """Try what has been learned on the recent samples. A kind of post that is always fetched does not count."""
        predictions = ((self._predicted(text), real) for text, real in self._recent)
        outcomes = [is_same_record(predicted, real) for predicted, real in predictions if predicted]
        return outcomes.count(True) >= FIRST_SAMPLES and outcomes.count(False) <= MOST_WRONG * len(outcomes)


def _articles(pages: Sequence[RealPage]) -> list[Article]:
    return [page.article for page in pages if page.article]


def _next_url(post: SitePost, pages: Sequence[RealPage]) -> str | None:
    """The page that the last one links, or else the one that the API knows of. A paywall ends the article."""
    last = pages[-1].article
    if last is None:
        return None
    unlinked = () if last.paywalled or last.cut_short else post.later_urls[len(pages) - 1 :]
    return next_page_url(_articles(pages)) or next(iter(unlinked), None)


def _traits(text: PostText) -> set[str]:
    """Paywalls often go by a category or a tag."""
    themes = (theme for theme in text.post.themes if theme.count is None or theme.count >= _COMMON_THEME)
    return {*text.traits, *(theme.url for theme in themes)}


def _sampling_order(texts: Sequence[PostText]) -> list[PostText]:
    """The oldest and the newest, as paywalls often go by age. Then a shuffle that a replay will repeat."""
    by_age = sorted(texts, key=lambda text: day_of(text.post.published or date.min))
    between = sorted(by_age[1:-1], key=lambda text: zlib.crc32(text.post.title.encode(errors="replace")))
    return [*by_age[:1], *by_age[1:][-1:], *between]
