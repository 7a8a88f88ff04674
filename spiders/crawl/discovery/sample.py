"""Themes from the links on a sample of a site's pages, where it lists them nowhere."""

from collections import Counter
from collections.abc import Iterable, Sequence
from random import Random

from themecrawl.ingest.addresses import address_key
from themecrawl.ingest.errors import NotAnArticle
from themecrawl.ingest.extraction.identity import is_same_site
from themecrawl.ingest.extraction.listings.indexes import linked_themes
from themecrawl.ingest.extraction.listings.reading import read_listing
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.records import Theme
from themecrawl.spiders.crawl.discovery.visit import FoundThemes, Visit

MAX_LISTING_PAGES = 20
MAX_ARTICLES = 60

# The sample ends early once so many pages in a row have shown no new theme.
_LISTING_PATIENCE = 6
_ARTICLE_PATIENCE = 25
_FIRST_ARTICLES = 5


class _Sample:
    """The themes met so far."""

    def __init__(self) -> None:
        self.themes: dict[str, Theme] = {}
        self.spellings: Counter[tuple[str, str]] = Counter()

    def add(self, themes: Iterable[Theme]) -> bool:
        """Whether any was new. Of several names for one address, the most frequent is kept."""
        before = len(self.themes)
        for theme in themes:
            key = address_key(theme.url)
            self.spellings[key, theme.name] += 1
            kept = self.themes.setdefault(key, theme)
            if theme.parents or self.spellings[key, theme.name] > self.spellings[key, kept.name]:
                self.themes[key] = theme
        return len(self.themes) > before


async def from_sample(visit: Visit) -> FoundThemes | None:
    """Listing pages come first, as one shows a menu, a tag cloud and often the tags of ten stories."""
    if visit.front_page is None:
        return None
    if visit.before_crawl:
        return FoundThemes("articles' links", visit.url, linked_themes(visit.front_page), is_complete=False)
    sample = _Sample()
    stories = await _walk_listing(visit, visit.front_page, sample)
    await _read_articles(visit, Random(0).sample(stories, len(stories)), sample)
    themes = sorted(sample.themes.values(), key=lambda theme: (theme.parents, theme.name.casefold()))
    return FoundThemes("articles' links", visit.url, themes, is_complete=False)


async def _walk_listing(visit: Visit, front: Page, sample: _Sample) -> list[str]:
    """The stories on the front page and on the pages after it."""
    stories: dict[str, None] = {}
    page: Page | None = front
    fruitless = 0
    for done in range(1, MAX_LISTING_PAGES + 1):
        if page is None:
            break
        visit.on_progress(done, MAX_LISTING_PAGES + MAX_ARTICLES)
        fruitless = 0 if sample.add(linked_themes(page)) else fruitless + 1
        listing = read_listing(page, visit.registry)
        stories |= dict.fromkeys(url for url in listing.article_urls if is_same_site(url, visit.url))
        if not listing.next_url or not is_same_site(listing.next_url, visit.url) or done == MAX_LISTING_PAGES:
            break
        if fruitless >= _LISTING_PATIENCE and len(stories) >= MAX_ARTICLES:
            break
        page = await visit.page_if_any(listing.next_url)
    return list(stories)


async def _read_articles(visit: Visit, urls: Sequence[str], sample: _Sample) -> None:
    """If the first few show no theme that the listings did not, the listings showed them all."""
    patience = _FIRST_ARTICLES if sample.themes else 2 * _FIRST_ARTICLES
    for done, url in enumerate(urls[:MAX_ARTICLES], 1):
        visit.on_progress(MAX_LISTING_PAGES + done, MAX_LISTING_PAGES + MAX_ARTICLES)
        page = await visit.page_if_any(url)
        is_fruitful = page is not None and sample.add(_own_themes(visit, page))
        patience = _ARTICLE_PATIENCE if is_fruitful else patience - 1
        if not patience:
            break


def _own_themes(visit: Visit, page: Page) -> Sequence[Theme]:
    # Only this way needs the models in the crawl's own process.
    from themecrawl.ingest.extraction.article import read_article

    try:
        return read_article(page, visit.registry).theme_links
    except NotAnArticle:
        return ()
