"""Whether a page is the article that was asked for, or a wall or a notice in its place."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from urllib.parse import parse_qsl, urlsplit

from themecrawl.ingest.addresses import address_key
from themecrawl.ingest.assembly.evidence import LONGEST_NOTICE, Evidence
from themecrawl.ingest.extraction.blocks import ELLIPSES
from themecrawl.ingest.labels import fold
from themecrawl.ingest.library.crawls.mending import MANY
from themecrawl.ingest.records import Article, ArticleKind
from themecrawl.spiders.crawl.belief.repeats import ComparedText, RepeatedTexts, share_of
from themecrawl.spiders.download.failures import Declined, Disbelieved, Failure

ONE_TEXT = "a wall: many addresses have this text"
ONE_TARGET = "a wall: many addresses redirect to one page"
ANOTHER_STORY = "the page shows another story"
NO_FIT = "the page does not fit its teaser"
NO_STORY = "not a story"

# Of real stories whose teaser is worded anew, 71% fit plainly, 91% well, and 3% poorly.
PLAIN_FIT = 0.75
GOOD_FIT = 0.5
POOR_FIT = 0.25
GOOD_ECHO = 0.3
"""A word or two of a headline may stand in any text."""
SHORTEST_WALL = 100
"""Characters. Briefs that are shorter may well be alike."""

_OWN_ECHO = 0.6
"""A text that takes up so much of its headline is that story's, wherever else it stands."""
_HALF = 0.5
_NEARLY_ALL = 0.8
_ENOUGH = 5
"""Different pages that show what is usual on a site."""
_CROWD = 0.2
"""A story may have a few addresses, but not this share of a site's."""


@dataclass(frozen=True)
class FetchedArticle:
    url: str
    """As it was asked for."""
    final_url: str
    article: Article
    evidence: Evidence
    teaser_day: date | None = None
    is_listed: bool = True
    """A theme or a teaser names it. Otherwise it may be any page of a sitemap."""
    links_to_its_theme: bool = False
    """The page itself links to a theme that lists it."""
    is_insisted_on: bool = False
    """It has come back on several days, or the user asks for it with --retry."""

    @cached_property
    def text(self) -> ComparedText:
        return ComparedText.of(self.article)

    @property
    def fits(self) -> bool:
        return (self.evidence.fit or 0) >= GOOD_FIT

    @property
    def fits_plainly(self) -> bool:
        return (self.evidence.fit or 0) >= PLAIN_FIT

    @property
    def has_promised_headline(self) -> bool:
        return self.evidence.headline_fit >= PLAIN_FIT

    @property
    def echoes_headline(self) -> bool:
        return (self.evidence.echo or 0) >= GOOD_ECHO

    @property
    def ignores_headline(self) -> bool:
        return self.evidence.echo is not None and self.evidence.echo < GOOD_ECHO

    @cached_property
    def is_long(self) -> bool:
        return len(self.article.text) > LONGEST_NOTICE

    @property
    def may_be_lone_wall(self) -> bool:
        """One real story in seventy looks so too, and only another day tells them apart."""
        return self.ignores_headline and not self.is_long

    @property
    def is_redirected(self) -> bool:
        return address_key(self.final_url) != address_key(self.url)

    @property
    def is_plainly_true(self) -> bool:
        """Whether the page needs no comparison with others."""
        is_story = self.is_listed or bool(self.article.theme_links)
        return is_story and self.is_long and self.fits_plainly and self.echoes_headline

    @property
    def is_corroborated(self) -> bool:
        """Whether something else than the teaser's words says that this is the story, as after a new headline."""
        day = self.article.day
        if day and self.teaser_day and abs((day - self.teaser_day).days) > 1:
            return False
        if self.is_long and self.echoes_headline:
            return True
        # A wall that shows a day mostly shows today's.
        if day is None or day >= date.today():
            return False
        return self.links_to_its_theme or day == self.teaser_day


class ArticleJudge:
    """Compares one site's pages in one run. What is not plain at once is judged after more pages have been seen."""

    def __init__(self) -> None:
        self._repeated = RepeatedTexts()
        self._wall_sentences: set[str] = set()
        self._redirects: Counter[str] = Counter()
        self._fitting_titles: set[int] = set()
        self._unfitting_titles: set[int] = set()
        self._story_shapes: set[str] = set()
        self._homes: dict[str, str] = {}
        """The address at which each text is known to belong."""
        self._texts: set[int] = set()
        self._pages = 0
        self._dated_pages = 0

    def know_stories(self, urls: Iterable[str]) -> None:
        """Learn what the addresses of the site's stories look like."""
        self._story_shapes.update(map(_shape, urls))

    def know_texts(self, homes: Mapping[str, str]) -> None:
        """Learn the address of each stored text, by its digest."""
        self._homes |= homes

    def know_witness(self, stored: Article, today: Article) -> None:
        """Learn from a known story's page. What it shows in place of its text is a wall."""
        before = ComparedText.of(stored).sentences
        now = ComparedText.of(today).sentences
        if share_of(before, now.__contains__) < _NEARLY_ALL:
            self._wall_sentences |= now - before
        self._dated_pages += bool(stored.day)

    def see(self, page: FetchedArticle) -> None:
        title = fold(page.article.title)
        self._pages += 1
        self._dated_pages += bool(page.article.day)
        self._texts.add(hash(page.evidence.body_digest))
        if not page.is_plainly_true:
            self._repeated.add(page.text, title)
        if page.fits_plainly:
            self._homes.setdefault(page.evidence.body_digest, page.article.url)
        elif page.is_redirected:
            self._redirects[address_key(page.final_url)] += 1
        if page.fits:
            self._fitting_titles.add(hash(title))
        elif page.evidence.fit is not None:
            self._unfitting_titles.add(hash(title))
        if page.is_listed or page.article.theme_links:
            self._story_shapes.add(_shape(page.url))

    def needs_witness(self, held: list[FetchedArticle]) -> bool:
        """Whether pages would pass that may be stubs, or that may be a wall in a run that has brought nothing else."""
        passing = [page for page in held if not self.doubt(page)]
        is_all_unclear = len(held) == self._pages and all(map(self._may_be_wall, held))
        return bool(passing) and (is_all_unclear or any(map(self.may_be_stub, passing)))

    def doubt(self, page: FetchedArticle) -> Failure | None:
        reason = self._wall(page) or self._misfit(page)
        if reason:
            return Disbelieved(page.url, reason)
        if not (page.is_listed or page.article.theme_links or self._is_like_a_story(page)):
            return Declined(page.url, NO_STORY)
        return None

    def may_be_stub(self, page: FetchedArticle) -> bool:
        """Whether half of a short text stands under other headlines too.

        A lead above a wall looks just as a brief above a standing paragraph does. Only another day tells them apart.
        """
        if page.is_long or page.text.length < SHORTEST_WALL:
            return False
        return self._repeated.share_under_headlines(page.text, MANY) >= _HALF

    def _may_be_wall(self, page: FetchedArticle) -> bool:
        if page.is_long:
            return False
        is_shared = self._repeated.share_under_headlines(page.text, 2) >= _HALF
        is_vouched_for = page.has_promised_headline or page.is_corroborated or (page.fits and page.article.day)
        return is_shared or page.ignores_headline or not is_vouched_for

    def _wall(self, page: FetchedArticle) -> str | None:
        if not self._wall_sentences.isdisjoint(page.text.sentences) or self._is_wall_under_headline(page):
            return ONE_TEXT
        if self.may_be_stub(page) and any(text.endswith(ELLIPSES) for text in page.article.paragraphs[:-1]):
            return ONE_TEXT
        if page.has_promised_headline:
            return None
        if not page.fits_plainly and self._belongs_elsewhere(page):
            return ANOTHER_STORY
        if page.is_redirected and self._redirects[address_key(page.final_url)] >= MANY:
            return ONE_TARGET
        if self._is_repeated(page, max(MANY, _CROWD * self._pages)):
            return ONE_TEXT
        is_unusual = self._lacks_date(page) and not self._has_idle_teasers
        return ONE_TEXT if is_unusual and self._is_repeated(page, 2) else None

    def _is_wall_under_headline(self, page: FetchedArticle) -> bool:
        """Whether other headlines have the same text, which is not about this one. Videos may share a blurb."""
        if (page.evidence.echo or 0) >= _OWN_ECHO or page.article.kind is not ArticleKind.ARTICLE:
            return False
        if page.text.length < SHORTEST_WALL:
            headlines = max(MANY, _CROWD * self._pages)
        else:
            headlines = 2 if page.ignores_headline and not page.is_insisted_on else MANY
        share = self._repeated.share_under_headlines(page.text, headlines)
        return share >= (1.0 if page.echoes_headline else _NEARLY_ALL)

    def _belongs_elsewhere(self, page: FetchedArticle) -> bool:
        if page.evidence.fit is None or page.is_insisted_on or self._has_idle_teasers:
            return False
        home = self._homes.get(page.evidence.body_digest, page.article.url)
        return address_key(home) != address_key(page.article.url)

    def _is_repeated(self, page: FetchedArticle, pages: float) -> bool:
        """Whether so many pages have this text. One that fits may have a sentence of its own beside it."""
        return self._repeated.share_on_pages(page.text, pages) >= (1.0 if page.fits else _HALF)

    def _misfit(self, page: FetchedArticle) -> str | None:
        if self._has_idle_teasers:
            return None
        if page.fits:
            return NO_FIT if self._only_quotes_teaser(page) else None
        has_own_address = address_key(page.article.url) == address_key(page.url)
        stands_alone = has_own_address and not self._is_repeated(page, 2)
        if stands_alone and page.is_corroborated:
            return None
        fit = page.evidence.fit
        if fit is None or fit >= POOR_FIT:
            return NO_FIT if self._lacks_date(page) and page.is_listed and not page.is_insisted_on else None
        none_fits = not self._fitting_titles and len(self._unfitting_titles) > 1
        is_excused = page.is_insisted_on or none_fits
        return None if stands_alone and is_excused and page.article.day else NO_FIT

    def _only_quotes_teaser(self, page: FetchedArticle) -> bool:
        """A wall that offers the latest stories has their headlines in its text, but another above it, and no day."""
        has_other_headline = page.evidence.headline_fit < POOR_FIT
        return has_other_headline and not page.is_long and self._lacks_date(page) and not page.is_insisted_on

    def _is_like_a_story(self, page: FetchedArticle) -> bool:
        has_shape = not self._story_shapes or _shape(page.url) in self._story_shapes
        return has_shape and not self._lacks_date(page)

    def _lacks_date(self, page: FetchedArticle) -> bool:
        """Whether it shows no day, though the site's stories do. A wall counts once, however often it has come."""
        if page.article.day or not self._dated_pages:
            return False
        return len(self._texts) < _ENOUGH or self._dated_pages >= _NEARLY_ALL * len(self._texts)

    @property
    def _has_idle_teasers(self) -> bool:
        """Whether the site's teasers say nothing about its articles, as when all read "Open the full report"."""
        unfitting = len(self._unfitting_titles)
        return unfitting >= _ENOUGH and unfitting >= _NEARLY_ALL * (unfitting + len(self._fitting_titles))


def _shape(url: str) -> str:
    """The depth of an address, which of its folders are numbers, its file's ending and its parameters."""
    parts = urlsplit(url)
    *folders, last = parts.path.removesuffix("/index.html").rstrip("/").split("/")
    ending = re.search(r"\.[a-z]{3,5}$", last)
    numbers = "".join("1" if folder.isdecimal() else "a" for folder in folders)
    parameters = sorted(name for name, _ in parse_qsl(parts.query))
    return f"{numbers}{ending[0] if ending else ''}?{parameters}"
