"""Themes from a site's index pages: A–Z lists, and the pages of all tags or categories."""

import re
from collections import deque
from collections.abc import Sequence
from urllib.parse import urljoin

from themecrawl.ingest.addresses import address_key
from themecrawl.ingest.extraction.dom import subtree
from themecrawl.ingest.extraction.identity import is_front_page, is_same_site
from themecrawl.ingest.extraction.listings.indexes import is_index, linked_themes, read_index
from themecrawl.ingest.extraction.listings.theme_addresses import (
    has_theme_word,
    index_addresses,
    names_an_index,
    shape_of,
)
from themecrawl.ingest.extraction.page import Page, text_of
from themecrawl.ingest.records import Theme
from themecrawl.spiders.crawl.discovery.visit import FoundThemes, Visit
from themecrawl.spiders.download.failures import Failure

MAX_INDEX_PAGES = 2000

_MAX_INDEXES = 4
_USUAL_PATHS = ("tags/", "topics/", "themen/")
_INDEX_LINK = re.compile(
    r"(?:(?:all|alle|tous les|todos los|tutti gli) )?"
    r"(?:themen(?:übersicht|seiten)?|themes|topics|tags|dossiers|schlagw[oö]rter?|thèmes|sujets|temas|argomenti|onderwerpen)"
    r"(?: index|(?: von)? a\W{1,3}z)?|a\W{1,3}z",
    re.IGNORECASE,
)


async def from_index_pages(visit: Visit) -> FoundThemes | None:
    """The indexes that the front page links to; then, for other kinds of themes, where an index usually is."""
    links = index_links(visit.front_page)
    findings = [await _index_at(visit, url) for url in links[:_MAX_INDEXES]]
    on_front_page = linked_themes(visit.front_page) if visit.front_page else []
    on_front_page = [theme for theme in on_front_page if theme.url not in links]
    examples = {shape_of(theme.url): theme.url for theme in on_front_page}
    for shape, example in list(examples.items())[:_MAX_INDEXES]:
        if shape not in _shapes(findings):
            findings.append(await _first_index(visit, index_addresses(example)))
    if not any(findings):
        findings.append(await _first_index(visit, [urljoin(visit.url, path) for path in _USUAL_PATHS]))
    found = [finding for finding in findings if finding]
    if not found:
        return None
    # A kind without an index, such as the categories in the menu, is known only as far as the front page shows it.
    others = [theme for theme in on_front_page if shape_of(theme.url) not in _shapes(found)]
    return FoundThemes(found[0].way, found[0].url, [theme for finding in found for theme in finding.themes] + others)


async def walk_index(visit: Visit, first_page: Page, *, is_known: bool) -> FoundThemes | None:
    """The themes under all of an index's letters and pages. Unless it is known for one, the page must look like it."""
    first = read_index(first_page, visit.registry)
    if not is_known and not is_index(first_page, first):
        return None
    themes: list[Theme] = list(first.themes)
    waiting = deque(first.more_urls)
    seen = {address_key(url) for url in (first_page.url, *waiting)}
    done = 1
    while waiting:
        url = waiting.popleft()
        if done == MAX_INDEX_PAGES:
            visit.failures.append(Failure(url, f"the index has over {MAX_INDEX_PAGES} pages"))
            break
        if not is_same_site(url, first.more_urls[0]):
            continue
        done += 1
        try:
            index = read_index(await visit.page(url), visit.registry)
        except Failure as failure:
            visit.failures.append(failure)
            continue
        themes += index.themes
        waiting += (more for more in index.more_urls if address_key(more) not in seen)
        seen.update(map(address_key, index.more_urls))
        visit.on_progress(done, done + len(waiting))
    return FoundThemes("index page", first_page.url, themes) if themes else None


async def _first_index(visit: Visit, urls: Sequence[str]) -> FoundThemes | None:
    for url in urls:
        if finding := await _index_at(visit, url):
            return finding
    return None


async def _index_at(visit: Visit, url: str) -> FoundThemes | None:
    page = await visit.page_if_any(url)
    if page is None or is_front_page(page.url) or not is_same_site(page.url, visit.url):
        return None
    finding = await walk_index(visit, page, is_known=False)
    return None if finding is None or _is_menu(visit.front_page, finding.themes) else finding


def _is_menu(front: Page | None, themes: Sequence[Theme]) -> bool:
    """A "Not found" page may have status 200, and its longest list is then one that the front page has too."""
    if front is None or any(has_theme_word(theme.url) for theme in themes):
        return False
    linked = {front.absolute(link.attr("href")) for link in subtree(front.dom, "a")}
    return all(theme.url in linked for theme in themes)


def index_links(front: Page | None) -> list[str]:
    """The links that their address or their words call an index of themes."""
    if front is None:
        return []
    urls: dict[str, str] = {}
    for link in subtree(front.dom, "a"):
        url = front.absolute(link.attr("href"))
        if url and is_same_site(url, front.url) and (names_an_index(url) or _INDEX_LINK.fullmatch(text_of(link))):
            urls.setdefault(address_key(url), url)
    return list(urls.values())


def _shapes(findings: Sequence[FoundThemes | None]) -> set[str]:
    return {shape_of(theme.url) for finding in findings if finding for theme in finding.themes}
