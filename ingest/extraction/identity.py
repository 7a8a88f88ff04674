"""Which address an article is stored under, and whether two pages hold the same one."""

import re
from urllib.parse import parse_qsl, urlsplit

from themecrawl.ingest.addresses import NAMES_ONE_STORY, address_key, is_web, page_key, site_of, without_tracking
from themecrawl.ingest.labels import fold
from themecrawl.ingest.records import Article

_EDITION = re.compile(r"^(?:amp|m|mobile?)\.")
_FRONT_PAGE = re.compile(r"/*(?:(?:index|home|default)(?:\.\w+)?/?)?", re.IGNORECASE)
_SELECTS_CONTENT = re.compile(r"(?<![a-z])amp|print|^\d+$|^(?:all|alle|full)$", re.IGNORECASE)


def is_front_page(url: str) -> bool:
    parts = urlsplit(without_tracking(url))
    return not parts.query and bool(_FRONT_PAGE.fullmatch(parts.path))


def is_same_site(url: str, other: str) -> bool:
    """A site's mobile and AMP editions count as the site."""
    return _EDITION.sub("", site_of(url)) == _EDITION.sub("", site_of(other))


def own_address(article: Article) -> str:
    """The page's address without tracking. Its canonical link may reveal more parameters to be just that."""
    url = without_tracking(article.url)
    if not (canonical := _canonical(article)):
        return url
    own, claimed = urlsplit(url), urlsplit(canonical)
    if claimed.query or address_key(own._replace(query="").geturl()) != address_key(canonical):
        return url
    words = (word for pair in parse_qsl(own.query, keep_blank_values=True) for word in pair)
    is_tracking = NAMES_ONE_STORY.search(own.path) and not any(map(_SELECTS_CONTENT.search, words))
    return own._replace(query="").geturl() if is_tracking else url


def claimed_original(article: Article) -> str | None:
    """Another address of the site at which the page says it belongs. Sites get this wrong, so it needs checking."""
    canonical = _canonical(article)
    # A folder and its index file are one page, and fetching it again would tell nothing.
    return canonical if canonical and page_key(canonical) != page_key(own_address(article)) else None


def is_same_article(one: Article, other: Article) -> bool:
    """Whether they share their title and either their time or most of the shorter text, or else all of that text.

    Short stories under their own headlines may share most of their text, where a standing paragraph ends each.
    """
    shorter, longer = sorted((set(one.paragraphs), set(other.paragraphs)), key=_length)
    titles = sorted((fold(one.title), fold(other.title)), key=len)
    if titles[0] != titles[1] and not (titles[0] in titles[1] and one.day == other.day):
        return bool(shorter) and shorter <= longer
    is_same_time = bool(one.title and one.published) and one.published == other.published
    return is_same_time or 2 * _length(shorter & longer) > _length(shorter)


def _length(paragraphs: set[str]) -> int:
    return sum(map(len, paragraphs))


def _canonical(article: Article) -> str | None:
    url = without_tracking(article.canonical_url or "")
    if not is_web(url) or is_front_page(url) or not is_same_site(url, article.url):
        return None
    # An article's address is its first page's, even where the site prefers the view of all pages.
    is_view = address_key(url).startswith(f"{address_key(article.url)}?")
    return None if is_view or address_key(url) == address_key(article.single_page_url or "") else url
