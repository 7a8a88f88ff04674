"""Stores outcomes in batches, off the event loop."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Generic, TypeVar

T = TypeVar("T")

_BATCH = 200
_LONGEST_WAIT = 1.0


class Pipeline(Generic[T]):
    """Collects items for `write`. When writing lags, `put` waits, and so the whole crawl does."""

    def __init__(self, write: Callable[[list[T]], Awaitable[None]]) -> None:
        self._write = write
        self._waiting: asyncio.Queue[T] = asyncio.Queue(2 * _BATCH)
        self._is_due = asyncio.Event()

    async def put(self, item: T) -> None:
        await self._waiting.put(item)
        if self._waiting.qsize() >= _BATCH:
            self.hurry()

    def hurry(self) -> None:
        """Write what has come without waiting for more."""
        self._is_due.set()

    async def flow(self) -> None:
        while True:
            batch = [await self._waiting.get()]
            with suppress(TimeoutError):
                async with asyncio.timeout(_LONGEST_WAIT):
                    await self._is_due.wait()
            self._is_due.clear()
            batch += (self._waiting.get_nowait() for _ in range(self._waiting.qsize()))
            await self._write(batch)
