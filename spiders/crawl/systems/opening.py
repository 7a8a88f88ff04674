"""Finds out what a site offers: a known system with an open API, or a feed with pages."""

import logging

from themecrawl.ingest.errors import NotAnArticle
from themecrawl.ingest.extraction.identity import is_same_site
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.records import Theme
from themecrawl.ingest.systems.base import System
from themecrawl.ingest.wrappers.registry import Registry
from themecrawl.spiders.crawl.systems.api import ApiCatalogue
from themecrawl.spiders.crawl.systems.catalogue import Catalogue
from themecrawl.spiders.crawl.systems.connection import SiteConnection, SourceClient, reading_answers
from themecrawl.spiders.crawl.systems.feed import FeedCatalogue, read_download
from themecrawl.spiders.crawl.systems.site_feed import SiteFeedCatalogue
from themecrawl.spiders.crawl.workers import Workers
from themecrawl.spiders.download.failures import Failure
from themecrawl.spiders.download.fetcher import Download, Fetcher

_FEED_LINKS = (
    "//link[@rel='alternate'][contains(@type, 'rss') or contains(@type, 'atom') or contains(@type, 'feed+json')]/@href"
)

_log = logging.getLogger(__name__)


async def system_themes(fetcher: Fetcher, registry: Registry, front: Download) -> tuple[Theme, ...] | None:
    """A site's themes as its API lists them; None if it has no open API that lists any."""
    system = _recognise(registry, front)
    if system is None:
        return None
    try:
        with reading_answers(front.page.url):
            themes = await system.themes(SourceClient(fetcher, front.local).ask)
            return tuple(theme for theme in themes if is_same_site(theme.url, front.page.url)) or None
    except Failure:
        return None


async def open_catalogue(fetcher: Fetcher, workers: Workers, registry: Registry, front: Download) -> Catalogue | None:
    """All of a site's posts, from its API or else its feed; None if neither lists them all."""
    if api := await open_api(fetcher, workers, registry, front):
        return api
    page = _parsed(front)
    url = next(filter(None, (page.absolute(str(href)) for href in page.select(_FEED_LINKS))), None)
    if url is None:
        return None
    site = SiteConnection(fetcher, workers, registry, front.page.url, front.local)
    client = SourceClient(fetcher, front.local)
    try:
        feed = await read_download(await client.fetch(url), site)
    except Failure:
        return None
    catalogue = SiteFeedCatalogue(feed, site, client) if feed else None
    return catalogue if catalogue and await catalogue.open() else None


async def open_api(fetcher: Fetcher, workers: Workers, registry: Registry, page: Download) -> ApiCatalogue | None:
    """The API of the site that any page belongs to; None if there is none, or it is closed to us."""
    system = _recognise(registry, page)
    if system is None:
        return None
    catalogue = ApiCatalogue(system, SiteConnection(fetcher, workers, registry, page.page.url, page.local))
    return catalogue if await catalogue.open() else None


async def open_feed(fetcher: Fetcher, workers: Workers, registry: Registry, feed: Download) -> FeedCatalogue | None:
    """The members of a feed that was given as a theme; None if it is no feed. One that breaks off raises `Failure`."""
    site = SiteConnection(fetcher, workers, registry, feed.page.url, feed.local)
    client = SourceClient(fetcher, feed.local)
    first = await read_download(client.note(feed), site)
    return FeedCatalogue(first, site, client) if first else None


def _recognise(registry: Registry, download: Download) -> System | None:
    page = _parsed(download)
    for plugin in registry.systems:
        try:
            system = plugin.system.recognise(page)
        except Exception as error:
            _log.warning("The plugin %s failed on %s, and is left out: %r", plugin.system.__name__, page.url, error)
            continue
        if system:
            return system
    return None


def _parsed(download: Download) -> Page:
    """A page that is too large to read counts as an empty one."""
    raw = download.page
    try:
        return Page(raw.body, raw.url, raw.content_type)
    except NotAnArticle:
        return Page("", raw.url)
