"""Hands the reading of pages to worker processes, and the database's work to one thread."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, TypeVar

from themecrawl.ingest.errors import BrokenPage, NotAnArticle, Refusal, extraction_failed
from themecrawl.ingest.extraction.listings.feed_markup import BrokenFeed
from themecrawl.ingest.workers.batching import CallBatcher
from themecrawl.spiders.download.failures import BREAKS_OFF, Declined, Failure, Interrupted, Missing

P = ParamSpec("P")
T = TypeVar("T")


class Workers:
    def __init__(self, pool: Executor) -> None:
        self._batcher = CallBatcher(pool)
        self.capacity = self._batcher.capacity

    async def run(self, url: str, function: Callable[P, T], *arguments: P.args, **options: P.kwargs) -> T:
        """Whatever goes wrong in reading the page at `url` costs that page alone, as a `Failure`."""
        try:
            return await self._batcher.call(partial(function, *arguments, **options))
        except NotAnArticle as refusal:
            # An error page may be gone by the next run.
            raise (Missing if refusal.reason is Refusal.ERROR_PAGE else Declined)(url, refusal.reason) from refusal
        except (BrokenPage, BrokenFeed) as error:
            raise Interrupted(url, BREAKS_OFF) from error
        except Exception as error:
            raise Failure(url, extraction_failed(error)) from error


class DatabaseThread:
    """One thread does all of a crawl's work on the library, in the order asked for."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1)

    async def run(self, function: Callable[P, T], *arguments: P.args, **options: P.kwargs) -> T:
        return await asyncio.wrap_future(self._thread.submit(function, *arguments, **options))

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)
