"""Extracts batches of pages, with a time limit for each page."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future
from contextlib import AbstractContextManager
from itertools import islice
from typing import TypeVar

from themecrawl.ingest.workers.executors import cores, executor, width_of
from themecrawl.ingest.workers.pool import WorkerDied, limit_time

T = TypeVar("T")
R = TypeVar("R")

SECONDS_A_PAGE = 20
OVERRAN = "extraction ran out of time or memory"


def page_executor(cluster: str | None, is_small_job: bool) -> AbstractContextManager[Executor]:
    """Even a small job gets a process, as a thread cannot be stopped."""
    return executor(cluster, workers=min(cores(), 1) if is_small_job else None)


def map_pages(
    pool: Executor, function: Callable[[T], R], batches: Iterable[Sequence[T]], overran: Callable[[T], R]
) -> Iterator[list[R]]:
    """The results of each batch, in order. A page that ends its worker gets what `overran` makes of it."""

    def submit(batch: Sequence[T]) -> Future[list[R]]:
        return pool.submit(_each_in_time, function, batch, SECONDS_A_PAGE)

    def results(batch: Sequence[T], future: Future[list[R]]) -> list[R]:
        try:
            return future.result()
        except WorkerDied:
            if len(batch) == 1:
                return [overran(batch[0])]
        return [results([page], submit([page]))[0] for page in batch]

    submitted = ((batch, submit(batch)) for batch in batches)
    under_way = list(islice(submitted, 2 * width_of(pool)))
    while under_way:
        under_way += islice(submitted, 1)
        yield results(*under_way.pop(0))


def _each_in_time(function: Callable[[T], R], batch: Sequence[T], seconds: float) -> list[R]:
    results = []
    for page in batch:
        limit_time(seconds)
        results.append(function(page))
    return results
