"""Single pages, fetched with the same safety and manners as a crawl."""

import asyncio
from collections.abc import Iterable

from themecrawl.ingest.records import RawPage
from themecrawl.spiders.base import PoliteSpider
from themecrawl.spiders.crawl.plan import DELAY, Access
from themecrawl.spiders.download.failures import Failure

__all__ = ["Failure", "fetch_page", "fetch_pages"]


def fetch_pages(urls: Iterable[str], *, allow_private: bool = True, delay: float = DELAY) -> list[RawPage | Failure]:
    """The page at each address, in order, or why there is none.

    An address that the user typed may be local. Pass `allow_private=False` for any that came from somebody else.
    """
    return PageSpider(Access(delay), list(urls), allow_private).run()


def fetch_page(url: str, *, allow_private: bool = True, delay: float = DELAY) -> RawPage:
    """The page at one address. Raises `Failure`."""
    [page] = fetch_pages([url], allow_private=allow_private, delay=delay)
    if isinstance(page, Failure):
        raise page
    return page


class PageSpider(PoliteSpider[list[RawPage | Failure]]):
    def __init__(self, access: Access, urls: list[str], allow_private: bool) -> None:
        super().__init__(access)
        self._urls, self._allow_private = urls, allow_private

    async def work(self) -> list[RawPage | Failure]:
        return await asyncio.gather(*map(self._page, self._urls))

    async def _page(self, url: str) -> RawPage | Failure:
        try:
            return (await self.fetch(url, local=self._allow_private)).page
        except Failure as failure:
            return Failure(url, failure.reason)
