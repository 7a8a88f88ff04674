"""Works through addresses: many sites at once, and a few of each at a time."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

from themecrawl.ingest.addresses import site_of
from themecrawl.spiders.crawl.context import Context

T = TypeVar("T")

_UNDER_WAY = 128
_LANES_WHEN_PACED = 3
_DOWNLOADING = 24
"""Without a delay, so many more pages are on their way while the workers have their hands full."""


class Lanes:
    """Bounds the pages in memory, and keeps a slow site from taking the room of the others."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._room = asyncio.Semaphore(_UNDER_WAY)

    async def run(self, jobs: Iterable[tuple[str, T]], work: Callable[[T], Awaitable[None]]) -> None:
        """Await `work` for each job, which comes with the address that it will ask for."""
        queues: dict[str, deque[tuple[str, T]]] = defaultdict(deque)
        for url, job in jobs:
            queues[site_of(url)].append((url, job))
        async with asyncio.TaskGroup() as lanes:
            for queue in queues.values():
                for _ in range(min(len(queue), self._width(queue[0][0]))):
                    lanes.create_task(self._lane(queue, work))

    def _width(self, url: str) -> int:
        is_paced = self._context.fetcher.delay(url) and not self._context.settings.access.replay
        return _LANES_WHEN_PACED if is_paced else _DOWNLOADING + self._context.workers.capacity

    async def _lane(self, queue: deque[tuple[str, T]], work: Callable[[T], Awaitable[None]]) -> None:
        while queue:
            _, job = queue.popleft()
            async with self._room:
                await work(job)
