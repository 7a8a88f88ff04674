"""Runs a crawl's steps on a fetcher."""

import asyncio
from collections.abc import Coroutine
from typing import Any, Generic, TypeVar

from themecrawl.spiders.crawl.plan import Access
from themecrawl.spiders.download.fetcher import Download, Fetcher
from themecrawl.spiders.running import run_with_fetcher

T = TypeVar("T")
R = TypeVar("R")


class PoliteSpider(Generic[R]):
    mines = False
    fetcher: Fetcher

    def __init__(self, access: Access) -> None:
        self.access = access
        self._tasks: set[asyncio.Task[Any]] = set()
        self._group = asyncio.TaskGroup()

    async def work(self) -> R:
        raise NotImplementedError

    def run(self) -> R:
        return run_with_fetcher(self.access, self._run, is_mining=self.mines)

    async def _run(self, fetcher: Fetcher) -> R:
        self.fetcher = fetcher
        async with self._group:
            result = await self.work()
            for task in self._tasks:
                task.cancel()
        return result

    def spawn(self, coroutine: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = self._group.create_task(coroutine)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def fetch(self, url: str, *, local: bool) -> Download:
        return await self.fetcher.fetch(url, local=local)
