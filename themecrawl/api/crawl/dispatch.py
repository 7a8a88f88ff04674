"""Runs a crawl's job on a library: in this process, or site by site on a cluster."""

from collections.abc import Callable
from concurrent.futures import as_completed
from dataclasses import replace
from math import ceil
from pathlib import Path

from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.database import batches
from themecrawl.ingest.workers import executor, width_of
from themecrawl.ingest.workers.progress import OnProgress
from themecrawl.spiders.crawl.plan import Job, Plan, Workplace
from themecrawl.spiders.crawl.reports import CrawlCounts, CrawlReport
from themecrawl.spiders.crawl.workplace import open_workplace, sole_recorded_crawl

_SITES_PER_TASK = 50


def dispatch(
    library: Library,
    job: Job,
    cluster: str | None,
    on_progress: OnProgress,
    on_notice: Callable[[str], None] = lambda _: None,
) -> CrawlReport:
    """Crawl as the library's only crawler, and record the run."""
    if cluster and library.database.is_sqlite:
        raise ThemecrawlError("A cluster's workers need a shared database. Add --database postgresql://user@host/name.")
    tally = CrawlCounts()
    if cluster:
        with sole_recorded_crawl(library, job, tally):
            _spread(library, job, tally, cluster, on_progress)
    else:
        with open_workplace(library, job, tally, on_progress, on_notice) as workplace:
            tally.absorb(run_job(job, workplace))
    return tally.report()


def run_job(job: Job, workplace: Workplace) -> CrawlCounts:
    """Scrapy is imported only here, so that the workers can warm up meanwhile."""
    if job.plan.bookmarks:
        from themecrawl.spiders.bookmarks import fetch_bookmarks

        return fetch_bookmarks(job, workplace)
    from themecrawl.spiders.running import run_spider
    from themecrawl.spiders.themes import ThemeSpider

    return run_spider(ThemeSpider, job.settings.access.settings, job=job, workplace=workplace).tally


def _spread(library: Library, job: Job, tally: CrawlCounts, cluster: str, on_progress: OnProgress) -> None:
    """A site belongs to one task, which keeps its pace. Dask repeats a lost task, and that resumes from the library."""
    before = set(library.numbers())
    sites = list(job.plan.by_site().values())
    with executor(cluster) as pool:
        size = min(ceil(len(sites) / width_of(pool)), _SITES_PER_TASK)
        shares = [replace(job, plan=Plan.joined(batch)) for batch in batches(sites, size)]
        tasks = [pool.submit(_on_worker, library.path, library.database_url, share) for share in shares]
        for done, task in enumerate(as_completed(tasks), 1):
            tally.absorb(task.result())
            with library.writing():  # This writes the XML files, since the workers do not have the folder.
                on_progress(done, len(tasks))
    tally.stored |= set(library.numbers()) - before  # A killed worker's count is lost, but not its articles.


def _on_worker(path: Path, database: str | None, job: Job) -> CrawlCounts:
    with Library(path, database, files=False) as library, executor(workers=0) as pool:
        return run_job(job, Workplace(library, pool))
