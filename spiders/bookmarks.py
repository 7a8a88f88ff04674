"""Fetches the pages behind bookmarks. Their addresses are private, so they stay out of the crawl's tables."""

from collections.abc import Sequence
from dataclasses import replace

from themecrawl.ingest.addresses import without_tracking
from themecrawl.ingest.assembly.listings import read_bookmarked
from themecrawl.ingest.library.bookmarks.storing import store_page_texts
from themecrawl.ingest.library.crawls.frontier import Address
from themecrawl.ingest.records import Article, RawPage
from themecrawl.spiders.crawl.plan import Terms, Workplace
from themecrawl.spiders.harvest import HarvestSpider

Text = tuple[Article, RawPage]


class BookmarkSpider(HarvestSpider[Text]):
    def __init__(self, place: Workplace, terms: Terms, bookmarks: Sequence[Address]) -> None:
        super().__init__(place, terms)
        self._bookmarks = bookmarks

    async def gather(self) -> None:
        for address in self._bookmarks:
            if address.resource_id:
                self.tally.count(address)
            else:
                self.enqueue(address)

    async def reap(self, address: Address) -> Text:
        download = await self.fetch(without_tracking(address.url), local=address.local)
        page, registry = download.page, self.terms.registry
        article = await self.in_worker(address.url, read_bookmarked, page, registry, download.reserved)
        self.respect(article.mining_reserved, address.url)
        return article, page

    async def store(self, batch: list[tuple[Address, Text | None]]) -> None:
        texts = [(address.url, text[0], [text[1]]) for address, text in batch if text]
        await self.in_library(store_page_texts, self.library, texts)
        for address, text in batch:
            self.tally.count(replace(address, resource_id=address.id) if text else address, is_new=True)
