"""Fetches the pages behind bookmarks. Their addresses are private, so they stay out of the crawl's tables."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

from themecrawl.ingest.addresses import without_tracking
from themecrawl.ingest.assembly.bookmarks import read_bookmarked
from themecrawl.ingest.library.bookmarks.storing import store_page_texts
from themecrawl.ingest.library.crawls.frontier import Address, State
from themecrawl.ingest.records import Article, RawPage, storable
from themecrawl.ingest.reservations import RESERVED
from themecrawl.spiders.crawl.batches import BatchWriter
from themecrawl.spiders.crawl.context import Context, open_context
from themecrawl.spiders.crawl.lanes import Lanes
from themecrawl.spiders.crawl.plan import Job, Workplace
from themecrawl.spiders.crawl.reports import CrawlCounts
from themecrawl.spiders.download.failures import Declined, Failure
from themecrawl.spiders.download.fetcher import Fetcher
from themecrawl.spiders.running import run_with_fetcher


@dataclass(frozen=True, slots=True)
class _PageText:
    bookmark: Address
    article: Article
    page: RawPage


def fetch_bookmarks(job: Job, workplace: Workplace) -> CrawlCounts:
    tally = CrawlCounts()

    async def work(fetcher: Fetcher) -> None:
        async with open_context(job.settings, workplace, fetcher, tally) as context:
            await _fetch_all(context, workplace, job.plan.bookmarks)

    run_with_fetcher(job.settings.access, work, is_mining=True)
    return tally


async def _fetch_all(context: Context, workplace: Workplace, bookmarks: Sequence[Address]) -> None:
    tally = context.tally

    async def store(texts: list[_PageText]) -> None:
        await context.database.run(
            store_page_texts, context.library, [(t.bookmark.url, t.article, [t.page]) for t in texts]
        )
        for text in texts:
            tally.count(replace(text.bookmark, resource_id=text.bookmark.id), is_new=True)

    async def fetch(bookmark: Address) -> None:
        await writer.keep_up()
        try:
            writer.put(await _text(context, bookmark))
        except Failure as failure:
            state = State.REFUSED if isinstance(failure, Declined) else State.FAILED
            tally.count(replace(bookmark, state=state, reason=storable(str(failure.reason))))
        workplace.on_progress(len(tally.stored) + len(tally.known) + len(tally.problems), len(bookmarks))

    writer = BatchWriter(store)
    for bookmark in bookmarks:
        if bookmark.resource_id:
            tally.count(bookmark)
    async with asyncio.TaskGroup() as group:
        writing = group.create_task(writer.flow())
        await Lanes(context).run(
            ((bookmark.url, bookmark) for bookmark in bookmarks if not bookmark.resource_id), fetch
        )
        await writer.flush()
        writing.cancel()


async def _text(context: Context, bookmark: Address) -> _PageText:
    download = await context.fetcher.fetch(without_tracking(bookmark.url), local=bookmark.local)
    registry = context.settings.registry
    article = await context.workers.run(bookmark.url, read_bookmarked, download.page, registry, download.reserved)
    if article.mining_reserved and not context.settings.purpose:
        raise Declined(bookmark.url, RESERVED)
    return _PageText(bookmark, article, download.page)
