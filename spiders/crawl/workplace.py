"""Makes a library ready for one crawl."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from themecrawl.ingest.library import Library
from themecrawl.ingest.library.crawls.runs import recorded_run, sole_crawler
from themecrawl.ingest.workers import executor
from themecrawl.ingest.workers.progress import OnProgress, unwatched
from themecrawl.spiders.crawl.plan import Job, Workplace
from themecrawl.spiders.crawl.reports import CrawlCounts

_WORKERS_MODULES = ["themecrawl.ingest.assembly.preloaded"]


@contextmanager
def sole_recorded_crawl(library: Library, job: Job, tally: CrawlCounts) -> Iterator[None]:
    """Keep other crawls out, and record the run with what the tally holds at its end."""
    with sole_crawler(library), recorded_run(library, job.settings.purpose) as summary:
        yield
        report = tally.report()
        summary |= {"stored": report.stored, "known": report.known, "refused": report.refused, "failed": report.failed}


@contextmanager
def open_workplace(
    library: Library,
    job: Job,
    tally: CrawlCounts,
    on_progress: OnProgress = unwatched,
    on_notice: Callable[[str], None] = lambda _: None,
) -> Iterator[Workplace]:
    """For a crawl on this machine. Its worker processes warm up while the caller imports Scrapy."""
    with sole_recorded_crawl(library, job, tally), executor(preload=_WORKERS_MODULES, brief_tasks=True) as pool:
        yield Workplace(library, pool, on_progress, on_notice)
