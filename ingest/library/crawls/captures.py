"""Reads the stored pages in bulk."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import zstandard
from sqlalchemy import select

from themecrawl.ingest.library import Library
from themecrawl.ingest.library.schema.crawls import addresses, listing_pages
from themecrawl.ingest.library.schema.resources import pages, resources
from themecrawl.ingest.library.selection import Selection
from themecrawl.ingest.records import RawPage

PackedPages = list[RawPage]
"""Pages whose bodies are still compressed, and so are cheap to hand to a worker."""


def numbers_with_pages(library: Library, selection: Selection) -> list[int]:
    has_page = select(pages.c.position).where(pages.c.resource_id == resources.c.id).exists()
    with library.reading() as connection:
        return sorted(connection.scalars(select(resources.c.id).where(has_page, *selection.conditions(connection))))


def packed_pages(library: Library, numbers: Sequence[int]) -> dict[int, PackedPages]:
    found = defaultdict(list)
    with library.reading() as connection:
        for row in connection.execute(select(pages).where(pages.c.resource_id.in_(numbers)).order_by("position")):
            found[row.resource_id].append(RawPage(row.url, row.body, row.fetched, row.content_type))
    return found


def unpacked(packed: PackedPages) -> list[RawPage]:
    return [replace(page, body=zstandard.decompress(page.body)) for page in packed]


def listed_addresses(library: Library, numbers: Sequence[int]) -> dict[int, list[str]]:
    """The addresses under which listings named each resource."""
    found = defaultdict(list)
    query = select(*addresses.c["resource_id", "url"]).where(addresses.c.resource_id.in_(numbers))
    with library.reading() as connection:
        for number, url in connection.execute(query):
            found[number].append(url)
    return found


def theme_pages(library: Library) -> Iterator[tuple[str, RawPage]]:
    """Each stored page of a listing, with the address that was asked for."""
    with library.reading() as connection:
        for row in connection.execute(select(listing_pages).execution_options(yield_per=100)):
            yield row.requested_url, RawPage(row.url, zstandard.decompress(row.body), row.fetched, row.content_type)
