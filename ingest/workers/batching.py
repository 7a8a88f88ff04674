"""Lets an event loop await many brief calls, which reach the workers in batches while those are busy."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from math import ceil
from typing import Any, TypeVar

from themecrawl.ingest.workers.executors import width_of

R = TypeVar("R")

_LARGEST_BATCH = 12
_BATCHES_PER_WORKER = 2
"""One to work on, and one that waits for it."""

_Attempt = tuple[Any, Exception | None]
"""A call's result, or its error."""


@dataclass(frozen=True, slots=True)
class _Call:
    function: Callable[[], Any]
    answer: asyncio.Future[Any]


class CallBatcher:
    """No call waits for a batch to fill. A crawl is a tenth faster this way, as its processes take fewer turns."""

    def __init__(self, pool: Executor) -> None:
        self._pool = pool
        self._width = width_of(pool)
        self._waiting: deque[_Call] = deque()
        self._under_way = 0

    @property
    def capacity(self) -> int:
        """How many calls the workers take at once."""
        return _LARGEST_BATCH * _BATCHES_PER_WORKER * self._width

    async def call(self, function: Callable[[], R]) -> R:
        """The function's result, or its error raised. The other calls of its batch share neither."""
        answer: asyncio.Future[R] = asyncio.Future()
        self._waiting.append(_Call(function, answer))
        self._send_waiting()
        return await answer

    def _send_waiting(self) -> None:
        while self._waiting and self._under_way < _BATCHES_PER_WORKER * self._width:
            size = min(ceil(len(self._waiting) / self._width), _LARGEST_BATCH)
            self._send([self._waiting.popleft() for _ in range(size)])

    def _send(self, calls: Sequence[_Call]) -> None:
        batch = [call for call in calls if not call.answer.cancelled()]
        if batch:
            reply = asyncio.wrap_future(self._pool.submit(_attempt_each, [call.function for call in batch]))
            reply.add_done_callback(partial(self._receive, batch))
            self._under_way += 1

    def _receive(self, batch: Sequence[_Call], reply: asyncio.Future[list[_Attempt]]) -> None:
        self._under_way -= 1
        if reply.cancelled():  # The pool was shut down.
            for call in (*batch, *self._waiting):
                call.answer.cancel()
            return
        error = reply.exception()
        if error is None:
            for call, attempt in zip(batch, reply.result(), strict=True):
                _answer(call, *attempt)
        elif len(batch) == 1:
            _answer(batch[0], None, error)
        else:
            for call in batch:  # One of them has ended its worker, or cannot be pickled.
                self._send([call])
        self._send_waiting()


def _answer(call: _Call, result: object, error: BaseException | None) -> None:
    if call.answer.cancelled():
        return
    if error:
        call.answer.set_exception(error)
    else:
        call.answer.set_result(result)


def _attempt_each(functions: Sequence[Callable[[], Any]]) -> list[_Attempt]:
    attempts: list[_Attempt] = []
    for function in functions:
        try:
            attempts.append((function(), None))
        except Exception as error:
            attempts.append((None, error))
    return attempts
