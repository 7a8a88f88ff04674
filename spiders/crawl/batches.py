"""Writes outcomes in batches, since one commit costs as much as many rows."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Generic, TypeVar

T = TypeVar("T")

_BATCH = 100
_LONGEST_WAIT = 1.0


class BatchWriter(Generic[T]):
    """Collects outcomes for `write`, for as long as `flow` runs."""

    def __init__(self, write: Callable[[list[T]], Awaitable[None]]) -> None:
        self._write = write
        self._waiting: list[T] = []
        self._is_due = asyncio.Event()
        self._turn = asyncio.Lock()

    def put(self, outcome: T) -> None:
        self._waiting.append(outcome)
        if len(self._waiting) >= _BATCH:
            self._is_due.set()

    async def keep_up(self) -> None:
        """Wait while writing lags behind."""
        if len(self._waiting) >= 3 * _BATCH:
            await self.flush()

    async def flush(self) -> None:
        """Write all that has come."""
        async with self._turn:
            batch = self._waiting
            self._waiting = []
            self._is_due.clear()
            if batch:
                await self._write(batch)

    async def flow(self) -> None:
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(_LONGEST_WAIT):
                    await self._is_due.wait()
            await self.flush()
