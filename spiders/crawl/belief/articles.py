"""Whether a page is the article that was asked for, or a wall or a notice in its place."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

from themecrawl.ingest.addresses import address_key
from themecrawl.ingest.assembly.evidence import Evidence
from themecrawl.ingest.labels import fold
from themecrawl.ingest.library.crawls.mending import MANY
from themecrawl.ingest.records import Article
from themecrawl.spiders.download.failures import Declined, Disbelieved, Failure

ONE_TEXT = "a wall: many addresses have this text"
ONE_TARGET = "a wall: many addresses redirect to one page"
ANOTHER_STORY = "the page shows another story"
NO_FIT = "the page does not fit its teaser"
NO_STORY = "not a story"

PLAIN_FIT = 0.75
GOOD_FIT = 0.5
POOR_FIT = 0.25
GOOD_ECHO = 0.3

_ENOUGH = 5
"""Different pages that show what is usual on a site."""


@dataclass(frozen=True, slots=True)
class Candidate:
    url: str
    """As it was asked for."""
    final_url: str
    article: Article
    evidence: Evidence
    is_listed: bool = True
    """A theme or a teaser names it. Otherwise it may be any page of a sitemap."""
    is_insisted_on: bool = False
    """It has come back on several days, or the user asks for it with --retry."""

    @property
    def fits(self) -> bool:
        return (self.evidence.fit or 0) >= GOOD_FIT

    @property
    def fits_plainly(self) -> bool:
        return (self.evidence.fit or 0) >= PLAIN_FIT

    @property
    def is_redirected(self) -> bool:
        return address_key(self.final_url) != address_key(self.url)


class ArticleJudge:
    """Compares one site's pages in one run. What is not plain at once is judged after more pages have been seen."""

    def __init__(self) -> None:
        self._titles_of_text: dict[str, set[str]] = defaultdict(set)
        self._strangers: Counter[tuple[str, object]] = Counter()
        """The pages that do not plainly fit what led to them, by title and day."""
        self._redirects: Counter[str] = Counter()
        self._fitting_titles: set[int] = set()
        self._unfitting_titles: set[int] = set()
        self._story_shapes: set[str] = set()
        self._homes: dict[str, str] = {}
        """The address at which each text is known to belong."""
        self._pages = 0
        self._dated_pages = 0

    def know_stories(self, urls: Iterable[str]) -> None:
        """Learn what the addresses of the site's stories look like."""
        self._story_shapes.update(map(_shape, urls))

    def know_texts(self, homes: Mapping[str, str]) -> None:
        """Learn the address of each stored text, by its digest."""
        self._homes |= homes

    def see(self, page: Candidate) -> None:
        title = fold(page.article.title)
        self._pages += 1
        self._dated_pages += bool(page.article.day)
        titles = self._titles_of_text[page.evidence.body_digest]
        if len(titles) < MANY:
            titles.add(title)
        if page.fits_plainly:
            self._homes.setdefault(page.evidence.body_digest, page.article.url)
        else:
            self._strangers[title, page.article.day] += 1
            self._redirects[address_key(page.final_url)] += page.is_redirected
        if page.evidence.fit is not None:
            (self._fitting_titles if page.fits else self._unfitting_titles).add(hash(title))
        if page.is_listed or page.article.theme_links:
            self._story_shapes.add(_shape(page.url))

    def is_plainly_true(self, page: Candidate) -> bool:
        is_story = page.is_listed or bool(page.article.theme_links)
        return is_story and page.fits_plainly and page.evidence.echo >= GOOD_ECHO

    def doubt(self, page: Candidate) -> Failure | None:
        reason = self._wall(page) or self._misfit(page)
        if reason:
            return Disbelieved(page.url, reason)
        if not (page.is_listed or page.article.theme_links or self._is_like_a_story(page)):
            return Declined(page.url, NO_STORY)
        return None

    def _wall(self, page: Candidate) -> str | None:
        if page.evidence.echo < GOOD_ECHO and len(self._titles_of_text[page.evidence.body_digest]) >= MANY:
            return ONE_TEXT
        if page.fits_plainly:
            return None
        home = self._homes.get(page.evidence.body_digest, page.article.url)
        is_promised_another = page.evidence.fit is not None and not self._has_idle_teasers and not page.is_insisted_on
        if is_promised_another and address_key(home) != address_key(page.article.url):
            return ANOTHER_STORY
        if page.is_redirected and self._redirects[address_key(page.final_url)] >= MANY:
            return ONE_TARGET
        copies = self._strangers[fold(page.article.title), page.article.day]
        if copies >= max(MANY, self._pages / 5):
            return ONE_TEXT
        is_unusual = not page.article.day and self._has_dates
        return ONE_TEXT if copies > 1 and is_unusual and not self._has_idle_teasers else None

    def _misfit(self, page: Candidate) -> str | None:
        fit = page.evidence.fit
        if page.fits or self._has_idle_teasers:
            return None
        lacks_date = not page.article.day and self._has_dates
        if fit is None or fit >= POOR_FIT:
            return NO_FIT if lacks_date and page.is_listed and not page.is_insisted_on else None
        # A headline may be rewritten past recognition. Such a story still has its own address, text and date.
        is_unique = self._strangers[fold(page.article.title), page.article.day] == 1
        stands_alone = is_unique and bool(page.article.day) and not page.is_redirected
        none_fits = not self._fitting_titles and len(self._unfitting_titles) > 1
        return None if stands_alone and (page.is_insisted_on or none_fits) else NO_FIT

    def _is_like_a_story(self, page: Candidate) -> bool:
        has_shape = not self._story_shapes or _shape(page.url) in self._story_shapes
        return has_shape and (bool(page.article.day) or not self._has_dates)

    @property
    def _has_dates(self) -> bool:
        """Whether the site's stories show their day. Walls, which may be most of its pages today, do not count."""
        different_pages = len(self._titles_of_text)
        return min(self._dated_pages, different_pages) >= 0.8 * different_pages or (
            self._dated_pages > 0 and different_pages < _ENOUGH
        )

    @property
    def _has_idle_teasers(self) -> bool:
        """Whether the site's teasers say nothing about its articles, as when all read "Open the report"."""
        return len(self._unfitting_titles) >= max(_ENOUGH, 4 * len(self._fitting_titles))


def _shape(url: str) -> str:
    """The depth of an address, which of its folders are numbers, its file's ending and its parameters."""
    parts = urlsplit(url)
    *folders, last = parts.path.removesuffix("/index.html").rstrip("/").split("/")
    ending = re.search(r"\.[a-z]{3,5}$", last)
    numbers = "".join("1" if folder.isdecimal() else "a" for folder in folders)
    return f"{numbers}{ending[0] if ending else ''}?{sorted(name for name, _ in parse_qsl(parts.query))}"
