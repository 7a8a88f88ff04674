"""A theme's page: its name, its members and its next page."""

from themecrawl.ingest.addresses import without_tracking
from themecrawl.ingest.extraction.page import Page, text_of
from themecrawl.ingest.records import Listing


def read_listing(page: Page, registry: object = None) -> Listing:
    links = (page.absolute(link.get("href")) for link in page.tree.xpath("//main//article//a"))
    theme = page.tree.find(".//h1")
    following = page.tree.xpath("//*[@rel='next']/@href|//a[.='Next page' or .='Nächste Seite']/@href")
    members = tuple(dict.fromkeys(without_tracking(url) for url in links if url))
    return Listing(
        page.url, None if theme is None else text_of(theme), members, page.absolute(following[0]) if following else None
    )
