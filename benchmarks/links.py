"""Times metadata, paging and listings on made-up pages of growing size, without the parse that they share.

usage: python -m benchmarks.links [--links N]
"""

import argparse
import time
from collections.abc import Callable, Iterator
from functools import partial

from benchmarks.measuring import print_table
from themecrawl.ingest.extraction.listings.reading import read_listing
from themecrawl.ingest.extraction.metadata.reading import read_metadata
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.extraction.pagination.next_pages import continuation

URL = "https://news.example/topic/energy"
PIECES = {
    "teasers": "<h3><a href='/news/a-story-about-things-{0}'>A story about the thing {0}</a></h3>",
    "pager links": "<a href='?page={0}'>{0}</a> ",
    "ranking boxes": "<h2>Most read</h2><a href='/news/a-story-about-things-{0}'>A story about the thing {0}</a>",
    "bylines": "<p class='author'>By <a href='/author/{0}'>Test Author</a>, 1 March 2024</p>",
}
NESTING = 2000


def seconds(read: Callable[[Page], object], page: Page) -> float:
    start = time.process_time()
    read(page)
    return time.process_time() - start


def rows(most: int) -> Iterator[tuple[object, ...]]:
    shapes = [(name, piece, "") for name, piece in PIECES.items()]
    for name, piece, opening in (*shapes, (f"teasers, {NESTING:,} deep", PIECES["teasers"], "<div>" * NESTING)):
        for links in (most // 100, most // 10, most):
            markup = f"<h1>Energy</h1>{opening}{''.join(map(piece.format, range(links)))}"
            page = Page(markup, URL)
            assert page.layout.blocks
            readers = (read_metadata, partial(continuation, metadata=read_metadata(page)), read_listing)
            yield name, links, len(markup) / 1e6, *(seconds(read, page) for read in readers)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--links", type=int, default=100_000)
    header = ("Page", "Links", "MB", "Metadata, CPU s", "Continuation, CPU s", "Listing, CPU s")
    print_table(header, rows(parser.parse_args().links))
