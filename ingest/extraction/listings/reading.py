"""A theme's page: its name, its members and its next page."""

from themecrawl.ingest.extraction.listings.teasers import find_members, teaser_days, teasers_for
from themecrawl.ingest.extraction.listings.theme_names import find_theme
from themecrawl.ingest.extraction.metadata.declared import read_declared
from themecrawl.ingest.extraction.metadata.reading import declared_locale
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.extraction.pagination.next_pages import next_listing_page
from themecrawl.ingest.records import Listing
from themecrawl.ingest.wrappers.reading import Reading
from themecrawl.ingest.wrappers.registry import Registry


def read_listing(page: Page, registry: Registry | None = None) -> Listing:
    """Each field from the site's plugin if that finds it, else from what listings have in common.

    A page that lists nothing gives a listing without members.
    """
    reading = registry.read_listing(page) if registry else Reading()
    declared = read_declared(page)
    theme, heading = find_theme(page, declared)
    following, pager = (None if reading.next_url and reading.article_urls else next_listing_page(page)) or (None, None)
    teasers = teasers_for(page, reading.article_urls) if reading.article_urls else find_members(page, heading, pager)
    members = reading.article_urls or tuple(teaser.url for teaser in teasers if teaser.url != following)
    next_url = reading.next_link(page, following)
    locale = declared_locale(page, declared)
    sources = {"theme": theme and theme.source, "article_urls": members and "teasers", "next_url": next_url and "pager"}
    return Listing(
        url=page.url,
        theme=reading.theme or (theme.value if theme else None),
        article_urls=members,
        next_url=next_url,
        dates=teaser_days(teasers, locale.value if locale else None),
        wrapper=reading.wrapper,
        sources={name: source for name, source in sources.items() if isinstance(source, str)} | dict(reading.sources),
        unmatched=reading.unmatched,
    )
