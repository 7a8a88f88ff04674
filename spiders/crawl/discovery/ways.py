"""Tries each way of finding a site's themes, and decides what to believe."""

from collections.abc import Callable
from dataclasses import replace
from urllib.parse import urljoin, urlsplit

from themecrawl.ingest.addresses import address_key, is_web
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.extraction.identity import is_front_page, is_same_site
from themecrawl.ingest.extraction.listings.nesting import nested_by_address, without_default_categories
from themecrawl.ingest.records import Theme
from themecrawl.ingest.workers.progress import OnProgress, unwatched
from themecrawl.ingest.wrappers.registry import Registry, address_of
from themecrawl.spiders.crawl.discovery.index_pages import from_index_pages, walk_index
from themecrawl.spiders.crawl.discovery.results import SiteThemes
from themecrawl.spiders.crawl.discovery.sample import from_sample
from themecrawl.spiders.crawl.discovery.sitemaps import from_sitemaps, read_sitemaps
from themecrawl.spiders.crawl.discovery.system import from_api, from_api_answer
from themecrawl.spiders.crawl.discovery.visit import FoundThemes, Visit, Way, page_of
from themecrawl.spiders.download.failures import Declined, Failure, Missing
from themecrawl.spiders.download.fetcher import Fetcher

WAYS: tuple[Way, ...] = (from_api, from_sitemaps, from_index_pages, from_sample)
"""The cheapest first."""


async def discover_themes(
    fetcher: Fetcher,
    registry: Registry,
    site: str,
    on_progress: OnProgress = unwatched,
    is_wanted: Callable[[str], object] = bool,
    *,
    before_crawl: bool = False,
) -> SiteThemes:
    """A site's themes, if any way finds some. `site` is a host, a plugin's name for one, or an address.

    `before_crawl` leaves the names and the themes that a crawl of the whole site will meet to that crawl.
    """
    site = site.strip()
    url = address_of(site)
    if not is_web(url):
        raise ThemecrawlError(f"{site!r} is no site. Give a host such as news.example, or an address.")
    visit = Visit(fetcher, registry, on_progress, is_wanted, url, before_crawl)
    known_index = registry.theme_index(site) if is_front_page(url) else None
    if known_index:
        finding = await _from_known_index(visit, known_index)
    else:
        finding = None if is_front_page(url) else await _from_given_address(visit)
    finding = finding or await _from_front_page(visit)
    return _result(visit, finding or FoundThemes("", visit.url, (), is_complete=False))


async def _from_known_index(visit: Visit, url: str) -> FoundThemes | None:
    """A plugin's index may have moved. Then the site is read like any other."""
    try:
        await _enter(visit, url)
        finding = await walk_index(visit, await visit.page(url), is_known=True)
    except Missing as failure:
        visit.failures.append(failure)
        finding = None
    if finding is None:
        visit.url = urljoin(url, "/")
    return finding


async def _from_given_address(visit: Visit) -> FoundThemes | None:
    """An index, a sitemap or a list from the API. Any other page is taken for the front page of a site in a folder."""
    url = visit.url
    await _enter(visit, url)
    download = await visit.fetch(url)
    content_type = download.page.content_type or "text/html"
    if "json" in content_type:
        visit.url = urljoin(visit.url, "/")
        await _open_front_page(visit)
        return await from_api_answer(visit, download)
    finding = await read_sitemaps(visit, [url])
    if not finding and (visit.article_sitemaps or "html" not in content_type):
        visit.url = urljoin(visit.url, "/")
        return None
    return finding or await walk_index(visit, page_of(download), is_known=False)


async def _from_front_page(visit: Visit) -> FoundThemes | None:
    refusal = await _open_front_page(visit)
    for way in WAYS:
        finding = await way(visit)
        if finding and without_default_categories(finding.themes):
            return replace(finding, themes=_below(visit.url, finding))
    if refusal:
        raise refusal
    return None


async def _open_front_page(visit: Visit) -> Failure | None:
    """A site without a front page may still have sitemaps or an index, so its absence is only returned."""
    url = visit.url
    try:
        await _enter(visit, url)
        visit.front = await visit.fetch(url)
        visit.front_page = page_of(visit.front)
    except (Declined, Missing) as failure:
        return failure
    return None


async def _enter(visit: Visit, url: str) -> None:
    """The user's address may be a private one. Those that the site then names may be so only if it was."""
    download = await visit.fetch(url, may_be_sitemap=not is_front_page(url))
    visit.url = download.page.url
    visit.local = download.local


def _below(url: str, finding: FoundThemes) -> list[Theme]:
    """A site in a folder may share its host, and so its sitemaps, with others."""
    folder = urlsplit(url).path.rpartition("/")[0] + "/"
    below = [theme for theme in finding.themes if urlsplit(theme.url).path.startswith(folder) and theme.url != url]
    return below or list(finding.themes)


def _result(visit: Visit, finding: FoundThemes) -> SiteThemes:
    themes: dict[str, Theme] = {}
    for theme in finding.themes:
        # Written into a study, a theme counts as typed by the user, so a site must not name another host.
        if is_same_site(theme.url, visit.url):
            themes.setdefault(address_key(theme.url), theme)
        else:
            visit.failures.append(Failure(theme.url, "it is on another site"))
    kept = without_default_categories(nested_by_address(list(themes.values())))
    return SiteThemes(
        index_url=finding.url,
        themes=tuple(kept),
        failures=tuple(dict.fromkeys(visit.failures)),
        is_local=visit.local,
        way=finding.way,
        is_complete=finding.is_complete and not visit.failures,
        front=visit.front,
        article_sitemaps=tuple(dict.fromkeys(visit.article_sitemaps)),
    )
