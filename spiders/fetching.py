"""Single pages, fetched with the same safety and manners as a crawl."""

import asyncio
from collections.abc import Iterable

from themecrawl.ingest.records import RawPage
from themecrawl.spiders.crawl.plan import DELAY, Access
from themecrawl.spiders.download.failures import Failure
from themecrawl.spiders.download.fetcher import Fetcher
from themecrawl.spiders.running import run_with_fetcher

__all__ = ["Failure", "fetch_page", "fetch_pages"]


def fetch_pages(urls: Iterable[str], *, allow_private: bool = True, delay: float = DELAY) -> list[RawPage | Failure]:
    """The page at each address, in order, or why there is none.

    An address that the user typed may be local. Pass `allow_private=False` for any that came from somebody else.
    """

    async def fetch_one(fetcher: Fetcher, url: str) -> RawPage | Failure:
        try:
            download = await fetcher.fetch(url, local=allow_private)
        except Failure as failure:
            return Failure(url, failure.reason)
        return download.page

    async def fetch_all(fetcher: Fetcher) -> list[RawPage | Failure]:
        return await asyncio.gather(*(fetch_one(fetcher, url) for url in urls))

    return run_with_fetcher(Access(delay), fetch_all)


def fetch_page(url: str, *, allow_private: bool = True, delay: float = DELAY) -> RawPage:
    """The page at one address. Raises `Failure`."""
    [page] = fetch_pages([url], allow_private=allow_private, delay=delay)
    if isinstance(page, Failure):
        raise page
    return page
