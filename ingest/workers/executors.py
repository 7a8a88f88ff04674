"""Where CPU work runs: in this machine's processes, or on a Dask cluster."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.workers.pool import Processes

T = TypeVar("T")
R = TypeVar("R")


def cores() -> int:
    """How many cores this process may use; $THEMECRAWL_WORKERS overrides it."""
    wanted = os.environ.get("THEMECRAWL_WORKERS", "")
    if wanted.isdecimal():
        return int(wanted)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def executor(
    cluster: str | None = None, *, workers: int | None = None, preload: Sequence[str] = (), brief_tasks: bool = False
) -> Iterator[Executor]:
    """An executor on the Dask scheduler at `cluster`, or else on one local process for each core.

    Processes start when they are first needed or, given modules to `preload`, at once. With `workers=0` there are
    none, and a thread does the work: the quickest way for a small job. With `brief_tasks`, a process gets its next task
    while it works on one, and is ended if one takes two minutes.
    """
    if cluster:
        with _dask(cluster) as remote:
            yield remote
        return
    count = cores() if workers is None else workers
    pool = Processes(count, preload, brief_tasks) if count else ThreadPoolExecutor(1)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def width_of(pool: Executor) -> int:
    """How many tasks it works on at once."""
    return getattr(pool, "width", 1)


def ordered_map(
    pool: Executor, function: Callable[[T], R], items: Iterable[T], ahead: int | None = None
) -> Iterator[R]:
    """Like `map`, with at most `ahead` items under way, so that a long input is never held in memory."""
    ahead = ahead or 2 * width_of(pool) + 1
    under_way: deque[Future[R]] = deque()
    try:
        for item in items:
            under_way.append(pool.submit(function, item))
            if len(under_way) >= ahead:
                yield under_way.popleft().result()
        while under_way:
            yield under_way.popleft().result()
    finally:
        for future in under_way:
            future.cancel()


@contextmanager
def _dask(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise ThemecrawlError("--cluster needs Dask. Install themecrawl with its cluster extra.") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError):
        raise ThemecrawlError(f"No Dask scheduler answers at {address}. Start one with `dask scheduler`.") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=60)
        except TimeoutError:
            raise ThemecrawlError(f"The cluster has no workers. Start some with `dask worker {address}`.") from None
        pool = client.get_executor(pure=False)
        pool.width = sum(client.nthreads().values())
        try:
            yield pool
        except KilledWorker as error:
            raise ThemecrawlError("A task killed several workers. See their logs, or give them more memory.") from error
        except CancelledError as error:
            raise ThemecrawlError(f"The scheduler at {address} is gone. Start it, and run this again.") from error
