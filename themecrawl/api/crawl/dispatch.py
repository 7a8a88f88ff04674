"""Runs spiders on a library: in this process, or site by site on a cluster."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import as_completed
from functools import partial
from math import ceil
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, TypeVar

from themecrawl.ingest.addresses import site_of
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.crawls.frontier import Address, Link
from themecrawl.ingest.library.crawls.runs import recorded_run, sole_crawler
from themecrawl.ingest.library.database import batches
from themecrawl.ingest.workers import executor, width_of
from themecrawl.ingest.workers.progress import OnProgress
from themecrawl.spiders.crawl.plan import Terms, ThemeSource, Workplace
from themecrawl.spiders.crawl.reports import CrawlReport, Tally

T = TypeVar("T", ThemeSource, Link, Address)

_SITES_PER_TASK = 50


def dispatch(
    library: Library,
    spider: str,
    terms: Terms,
    starts: Sequence[T],
    cluster: str | None,
    on_progress: OnProgress,
    **arguments: Any,
) -> CrawlReport:
    """Crawl from `starts` as the library's only crawler, and record the run.

    The spider comes by name, so that the workers can warm up while this process imports Scrapy.
    """
    if cluster and library.database.is_sqlite:
        raise ThemecrawlError("A cluster's workers need a shared database. Add --database postgresql://user@host/name.")
    run = partial(_run, spider, terms, arguments)
    with sole_crawler(library), recorded_run(library, terms.purpose) as summary:
        if cluster:
            report = _spread(library, run, _by_site(starts), cluster, on_progress)
        else:
            with executor(preload=["themecrawl.ingest.assembly.listings"], brief_tasks=True) as pool:
                report = run(Workplace(library, pool, on_progress), starts).report()
        summary |= {"stored": report.stored, "known": report.known, "refused": report.refused, "failed": report.failed}
    return report


def _run(spider: str, terms: Terms, arguments: dict[str, Any], place: Workplace, starts: Sequence[object]) -> Tally:
    tally: Tally = resolve_name(f"themecrawl.spiders.{spider}")(place, terms, starts, **arguments).run()
    return tally


def _by_site(starts: Sequence[T]) -> list[list[T]]:
    sites = defaultdict(list)
    for start in starts:
        sites[site_of(start.url)].append(start)
    return list(sites.values())


def _spread(
    library: Library,
    run: Callable[[Workplace, Sequence[T]], Tally],
    sites: list[list[T]],
    cluster: str,
    on_progress: OnProgress,
) -> CrawlReport:
    """A site belongs to one task, which keeps its pace. Dask repeats a lost task, and that resumes from the library."""
    tally, before = Tally(), set(library.numbers())
    with executor(cluster) as pool:
        size = min(ceil(len(sites) / width_of(pool)), _SITES_PER_TASK)
        shares = ([start for site in batch for start in site] for batch in batches(sites, size))
        tasks = [pool.submit(_on_worker, library.path, library.database_url, run, share) for share in shares]
        for done, task in enumerate(as_completed(tasks), 1):
            tally.absorb(task.result())
            with library.writing():  # This writes the XML files, since the workers do not have the folder.
                on_progress(done, len(tasks))
    tally.stored |= set(library.numbers()) - before  # A killed worker's count is lost, but not its articles.
    return tally.report()


def _on_worker(
    path: Path, database: str | None, run: Callable[[Workplace, Sequence[T]], Tally], share: list[T]
) -> Tally:
    with Library(path, database, files=False) as library, executor(workers=0) as pool:
        return run(Workplace(library, pool), share)
