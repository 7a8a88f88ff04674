"""From raw pages to a resource that is ready for storing. Worker processes run this."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from themecrawl.ingest.addresses import address_key
from themecrawl.ingest.errors import BrokenPage
from themecrawl.ingest.extraction.content_types import is_html
from themecrawl.ingest.extraction.identity import claimed_original, is_same_site, own_address
from themecrawl.ingest.extraction.metadata.declared import read_declared
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.extraction.pagination.joining import join_pages
from themecrawl.ingest.extraction.truncation import breaks_off
from themecrawl.ingest.library.packing import Packed, pack
from themecrawl.ingest.records import Article, RawPage, Resource
from themecrawl.ingest.reservations import HEADER
from themecrawl.ingest.wrappers.registry import Registry

MAX_PAGES = 100
"""Pages in one article."""

_TRUNCATED = "truncated record"


@dataclass(frozen=True, slots=True)
class WholeArticle:
    """An article with all its pages, ready for storing."""

    article: Article
    packed: Packed


def read_page(raw: RawPage, registry: Registry, reserved: bool = False) -> Article:
    """What one page says. `reserved` is what its header or site says, which the page's own tag overrules."""
    return _read(Page(raw.body, raw.url, raw.content_type), registry, reserved)


def read_fetched_page(raw: RawPage, registry: Registry, reserved: bool) -> Article:
    """As `read_page`, for a page that can be asked for again if it breaks off."""
    return read_parsed_page(Page(raw.body, raw.url, raw.content_type), registry, reserved)


def read_parsed_page(page: Page, registry: Registry, reserved: bool) -> Article:
    if is_html(page) and breaks_off(page):
        raise BrokenPage(page.url)
    return _read(page, registry, reserved)


def read_first_page(raw: RawPage, registry: Registry, reserved: bool) -> WholeArticle | Article:
    return finished(read_fetched_page(raw, registry, reserved), raw)


def finished(article: Article, raw: RawPage) -> WholeArticle | Article:
    """The whole article if this page is all of it, as is usual; else what the page says, with what more to fetch."""
    if article.next_url or article.single_page_url or claimed_original(article):
        return article
    return pack_pages([article], [raw])


def read_pages(pages: Sequence[RawPage], registry: Registry) -> WholeArticle:
    return pack_pages([read_page(page, registry) for page in pages], pages)


def pack_pages(articles: Sequence[Article], pages: Sequence[RawPage], url: str | None = None) -> WholeArticle:
    links = next((page.theme_links for page in articles if page.theme_links), ())
    article = replace(whole(articles), url=url or own_address(articles[0]), theme_links=links)
    return WholeArticle(article, pack(Resource(article, pages=tuple(pages))))


def _read(page: Page, registry: Registry, reserved: bool) -> Article:
    # The crawl's own process imports this module too, and starts sooner without the models.
    from themecrawl.ingest.extraction.article import read_article

    article = read_article(page, registry)
    if reserved and "0" not in dict(read_declared(page).tagged(HEADER)):
        return replace(article, mining_reserved=True)
    return article


def whole(articles: Sequence[Article]) -> Article:
    """One article from its first page and either its later pages or its single-page view."""
    first, *later = articles
    if len(later) == 1 and is_whole_view(first, later[0]):
        joined = join_pages(articles)
        return replace(joined, content=later[0].content, cut_short=later[0].cut_short)
    joined = join_pages(articles) if later else first
    return replace(joined, cut_short=True) if next_page_url(articles) else joined


def next_page_url(articles: Sequence[Article]) -> str | None:
    """The address of the page after these. A pager ends where it leaves the site, turns back or brings nothing new."""
    *earlier, last = articles
    if not (url := last.next_url) or not is_same_site(url, last.url):
        return None
    has_looped = address_key(url) in {address_key(article.url) for article in articles}
    is_repeat = earlier and set(last.paragraphs) <= {text for article in earlier for text in article.paragraphs}
    return None if has_looped or is_repeat else url


def is_whole_view(first: Article, view: Article) -> bool:
    """Whether a page holds the first page's text and goes on to the end."""
    repeated = set(first.paragraphs) & set(view.paragraphs)
    is_longer = len(view.text) > len(first.text) or (not first.next_url and view.text == first.text)
    return bool(first.single_page_url) and is_longer and 2 * len(repeated) > len(set(first.paragraphs))


def truncated(article: Article) -> Article:
    """The article of a page that an archive holds only in part, which nothing in the page itself shows."""
    return replace(article, cut_short=True, sources={**article.sources, "cut_short": _TRUNCATED})


def is_truncated(article: Article) -> bool:
    return article.sources.get("cut_short") == _TRUNCATED
