"""The lists of all its articles that a site may offer: an API or a feed, and sitemaps."""

from contextlib import suppress
from dataclasses import replace
from urllib.parse import urljoin

from themecrawl.ingest.addresses import address_key
from themecrawl.ingest.extraction.identity import is_front_page, is_same_site
from themecrawl.ingest.extraction.listings.theme_addresses import follows_theme_word, is_listing_address, theme_key
from themecrawl.ingest.library.packing import Link
from themecrawl.spiders.crawl.discovery import SiteThemes
from themecrawl.spiders.crawl.listings.sitemaps import SitemapReading, read_sitemaps
from themecrawl.spiders.crawl.plan import ThemeSource
from themecrawl.spiders.crawl.sites.visit import SiteVisit
from themecrawl.spiders.crawl.systems.catalogue import Catalogue
from themecrawl.spiders.crawl.systems.opening import open_catalogue
from themecrawl.spiders.download.failures import Declined, Missing


async def site_catalogue(visit: SiteVisit, source: ThemeSource) -> Catalogue | None:
    """A site may lack a front page, and still have a sitemap or an index. A depth asks for listing pages."""
    context = visit.context
    with suppress(Declined, Missing):
        front = await context.fetcher.keeping().fetch(source.url, local=source.may_be_local, may_be_sitemap=True)
        visit.local = front.local
        visit.front_url = front.page.url
        if source.depth is None:
            return await open_catalogue(context.fetcher, context.workers, context.settings.registry, front)
    return None


async def site_sitemap(visit: SiteVisit, found: SiteThemes, source: ThemeSource, budget: int) -> SitemapReading:
    """What the site's sitemaps list, but for the addresses that are plainly no story's."""
    front_url = visit.front_url or source.url
    named = list(found.article_sitemaps) or await visit.context.fetcher.sitemaps(front_url, visit.local)
    urls = named or [urljoin(front_url, "/sitemap.xml")]
    reading = await read_sitemaps(visit.context, urls, source, visit.local, budget)
    if not named and not reading.links:
        return SitemapReading()
    themes = {theme_key(theme.url) for theme in found.themes}
    # A site in a folder may share its sitemap with the rest of the host.
    folder = address_key(urljoin(front_url, "."))

    def may_be_story(link: Link) -> bool:
        is_list = theme_key(link.url) in themes or is_listing_address(link.url) or is_front_page(link.url)
        is_theme = found.is_theme_address(link.url) and follows_theme_word(link.url)
        return is_same_site(link.url, front_url) and not is_list and not is_theme

    stories = list(filter(may_be_story, reading.links))
    in_folder = [link for link in stories if address_key(link.url).startswith((f"{folder}/", f"{folder}?"))]
    return replace(reading, links=in_folder if "/" in folder and in_folder else stories)
