import asyncio
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from themecrawl.ingest.workers import executor
from themecrawl.ingest.workers.batching import CallBatcher
from themecrawl.ingest.workers.pool import WorkerDied


class CountingPool(ThreadPoolExecutor):
    tasks = 0

    def submit(self, *arguments):
        self.tasks += 1
        return super().submit(*arguments)


def answers(pool, functions):
    async def ask():
        batcher = CallBatcher(pool)
        return await asyncio.gather(*map(batcher.call, functions), return_exceptions=True)

    return asyncio.run(ask())


def test_each_of_many_calls_gets_its_own_answer_from_few_tasks():
    with CountingPool(1) as pool:
        assert answers(pool, [partial(abs, -number) for number in range(100)]) == list(range(100))
    assert pool.tasks < 15


@pytest.mark.parametrize(
    ("function", "error"),
    [
        pytest.param(partial(int, "x"), ValueError, id="raises"),
        pytest.param(partial(os._exit, 1), WorkerDied, id="ends its worker"),
        pytest.param(partial(id, threading.Lock()), TypeError, id="cannot be sent"),
        pytest.param(threading.Lock, TypeError, id="cannot be answered"),
    ],
)
def test_a_bad_call_costs_its_batch_nothing(function, error):
    functions = [partial(abs, -number) for number in range(30)]
    functions[7] = function
    with executor(workers=1, brief_tasks=True) as pool:
        found = answers(pool, functions)
    assert isinstance(found.pop(7), error)
    assert found == [number for number in range(30) if number != 7]


def test_a_cancelled_call_is_not_made_and_the_others_are():
    made = []

    async def ask(pool):
        batcher = CallBatcher(pool)
        calls = [asyncio.create_task(batcher.call(partial(made.append, number))) for number in range(6)]
        await asyncio.sleep(0)
        calls[0].cancel()
        calls[4].cancel()
        await asyncio.wait(calls)

    with ThreadPoolExecutor(1) as pool:
        asyncio.run(ask(pool))
    assert made == [0, 1, 2, 3, 5]  # The first was under way already.


def test_no_call_waits_for_a_pool_that_was_shut_down():
    async def ask(pool, busy):
        batcher = CallBatcher(pool)
        calls = asyncio.gather(*(batcher.call(int) for _ in range(5)), return_exceptions=True)
        await asyncio.sleep(0)
        pool.shutdown(wait=False, cancel_futures=True)
        busy.set()
        return await calls

    busy = threading.Event()
    pool = ThreadPoolExecutor(1)
    pool.submit(busy.wait)
    assert [type(answer) for answer in asyncio.run(ask(pool, busy))] == [asyncio.CancelledError] * 5
