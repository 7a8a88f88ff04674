"""Works through a queue of addresses: many sites at once, each at its own pace, in bounded memory."""

import asyncio
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Generic, ParamSpec, TypeVar

from themecrawl.ingest.addresses import site_of
from themecrawl.ingest.errors import NotAnArticle, Refusal
from themecrawl.ingest.library.crawls.frontier import Address, State
from themecrawl.ingest.records import storable
from themecrawl.ingest.reservations import RESERVED
from themecrawl.ingest.workers import width_of
from themecrawl.spiders.base import PoliteSpider
from themecrawl.spiders.crawl.plan import Terms, Workplace
from themecrawl.spiders.crawl.reports import Tally
from themecrawl.spiders.download.failures import Declined, Failure, Missing, Postponed
from themecrawl.spiders.pipeline import Pipeline

P = ParamSpec("P")
T = TypeVar("T")
Crop = TypeVar("Crop")

_ARTICLES_UNDER_WAY = 128
_LANES_WHEN_PACED = 3


class HarvestSpider(PoliteSpider[Tally], Generic[Crop]):
    """Subclasses say which addresses to `enqueue`, how to `reap` one, and how to `store` a batch."""

    mines = True

    def __init__(self, place: Workplace, terms: Terms) -> None:
        super().__init__(terms.access)
        self.library, self.terms, self.tally = place.library, terms, Tally()
        self._place = place
        self._clerk = ThreadPoolExecutor(1)
        self._pipeline = Pipeline(self._write)
        self._queues: dict[str, deque[Address]] = defaultdict(deque)
        self._lanes: Counter[str] = Counter()
        self._room = asyncio.Semaphore(_ARTICLES_UNDER_WAY)
        self._unsettled: set[int] = set()
        self._written = asyncio.Condition()
        self._done = 0

    async def gather(self) -> None:
        """Find the addresses, and `enqueue` them."""
        raise NotImplementedError

    async def reap(self, address: Address) -> Crop:
        """Fetch and read one address, or raise a Failure."""
        raise NotImplementedError

    async def store(self, batch: list[tuple[Address, Crop | None]]) -> None:
        raise NotImplementedError

    async def work(self) -> Tally:
        self.spawn(self._pipeline.flow())
        try:
            await self.gather()
            await self.settled()
        finally:
            self._clerk.shutdown(cancel_futures=True)
        return self.tally

    def enqueue(self, address: Address) -> None:
        if address.id in self._unsettled:
            return
        self._unsettled.add(address.id)
        self._queues[site := site_of(address.url)].append(address)
        is_paced = self.fetcher.delay(address.url) and not self.access.replay
        if self._lanes[site] < (_LANES_WHEN_PACED if is_paced else 8 + 4 * width_of(self._place.pool)):
            self._lanes[site] += 1
            self.spawn(self._lane(site))

    async def settled(self, address_ids: Iterable[int] | None = None) -> None:
        """Wait until the outcomes of these addresses, or of all, are committed."""
        awaited = self._unsettled if address_ids is None else set(address_ids)
        async with self._written:
            await self._written.wait_for(lambda: self._unsettled.isdisjoint(awaited))

    def respect(self, is_reserved: bool, url: str) -> None:
        """Refuse a text that is reserved against mining, unless the declared purpose allows it."""
        if is_reserved and not self.terms.purpose:
            raise Declined(url, RESERVED)

    async def in_library(self, function: Callable[P, T], *arguments: P.args, **options: P.kwargs) -> T:
        """One thread does all of the database's work, in the order asked for."""
        return await asyncio.wrap_future(self._clerk.submit(partial(function, *arguments, **options)))

    async def in_worker(self, url: str, function: Callable[P, T], *arguments: P.args, **options: P.kwargs) -> T:
        """Whatever goes wrong in reading the page at `url` costs that page alone."""
        try:
            return await asyncio.wrap_future(self._place.pool.submit(function, *arguments, **options))
        except NotAnArticle as refusal:
            # An error page may be gone by the next run.
            raise (Missing if refusal.reason is Refusal.ERROR_PAGE else Declined)(url, refusal.reason) from refusal
        except Exception as error:
            raise Failure(url, f"extraction failed ({type(error).__name__}: {error!s:.200})") from error

    async def _lane(self, site: str) -> None:
        while self._queues[site]:
            address = self._queues[site].popleft()
            async with self._room:
                await self._pipeline.put(await self._attempt(address))
        self._lanes[site] -= 1
        if not self._lanes[site]:
            self._pipeline.hurry()

    async def _attempt(self, address: Address) -> tuple[Address, Crop | None]:
        try:
            return replace(address, state=State.STORED, reason=None), await self.reap(address)
        except Declined as failure:
            return replace(address, state=State.REFUSED, reason=str(failure.reason)), None
        except Failure as failure:
            attempts = address.attempts + (not isinstance(failure, Postponed))
            return replace(address, state=State.FAILED, reason=storable(str(failure.reason)), attempts=attempts), None

    async def _write(self, batch: list[tuple[Address, Crop | None]]) -> None:
        await self.store(batch)
        self._unsettled.difference_update(address.id for address, _ in batch)
        self._done += len(batch)
        self._place.on_progress(self._done, self._done + len(self._unsettled))
        async with self._written:
            self._written.notify_all()
