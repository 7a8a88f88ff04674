"""Crawls themes into a library."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import date
from typing import Unpack

from themecrawl.api.crawl.dispatch import dispatch, run_job
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.crawls.frontier import OUT_OF_RANGE
from themecrawl.ingest.workers import executor
from themecrawl.ingest.workers.progress import OnProgress, unwatched
from themecrawl.spiders.crawl.jobs import Source, job_for
from themecrawl.spiders.crawl.options import CrawlOptions, settings_of
from themecrawl.spiders.crawl.plan import Job, Plan, Workplace
from themecrawl.spiders.crawl.reports import CrawlFailed, CrawlReport, ThemeReport
from themecrawl.spiders.download.guard import is_this_machine


@dataclass(frozen=True, slots=True)
class Preview:
    """What a crawl would take from one theme."""

    theme: ThemeReport
    members: tuple[str, ...]


def crawl(
    library: Library,
    sources: Source | Iterable[Source] = (),
    *,
    label: str | None = None,
    depth: int | None = None,
    since: date | None = None,
    until: date | None = None,
    site: str | None = None,
    match: str | None = None,
    background: int = 0,
    on_progress: OnProgress = unwatched,
    on_notice: Callable[[str], None] = lambda _: None,
    **options: Unpack[CrawlOptions],
) -> CrawlReport:
    """Store the articles of a site or of themes, each labelled with its themes. Run it again to refresh or resume.

    `site` is crawled whole or, with `match`, its matching themes. A source is the address of a theme page, feed or
    sitemap, a `ThemeSource`, a theme from `find_themes`, a study file, or a .txt file of addresses. `label` replaces
    the themes' own names, `depth` is the number of listing pages for each, and `since` and `until` bound the articles'
    days. `background` is how many articles of no theme each site is to give. `on_notice` is told what a long crawl
    expects. What is given here overrides a study. Raises `CrawlFailed` if no address gave anything.
    """
    job = job_for(
        sources,
        label=label,
        depth=depth,
        since=since,
        until=until,
        site=site,
        match=match,
        background=background,
        **options,
    )
    report = dispatch(library, job, options.get("cluster"), on_progress, on_notice)
    causes = _causes_of_failure(report)
    if causes:
        raise CrawlFailed(f"The crawl stored nothing. {causes}", report)
    return report


def preview_crawl(
    sources: Source | Iterable[Source] = (),
    *,
    label: str | None = None,
    depth: int | None = None,
    since: date | None = None,
    until: date | None = None,
    site: str | None = None,
    match: str | None = None,
    **options: Unpack[CrawlOptions],
) -> tuple[Preview, ...]:
    """The label and the members that `crawl` would find for each theme. No article is fetched, and nothing stored."""
    job = job_for(sources, label=label, depth=depth, since=since, until=until, site=site, match=match, **options)
    job = replace(job, plan=replace(job.plan, lists_only=True))
    with tempfile.TemporaryDirectory() as folder, Library(folder) as scratch, executor(workers=0) as pool:
        tally = run_job(job, Workplace(scratch, pool))
    return tuple(Preview(theme, members) for theme, members in zip(tally.themes, tally.members, strict=True))


def crawl_articles(
    library: Library,
    urls: Iterable[str],
    *,
    allow_private: bool | None = None,
    on_progress: OnProgress = unwatched,
    **options: Unpack[CrawlOptions],
) -> CrawlReport:
    """Store the articles at these addresses, without labels. The report lists those that could not be had.

    Such a list usually comes from somebody else, so private addresses are refused unless `allow_private` is set, or
    every address is spelled as this machine's own.
    """
    wanted = tuple(urls)
    local = allow_private or (allow_private is None and all(map(is_this_machine, wanted)))
    job = Job(Plan(articles=wanted, articles_may_be_local=local), settings_of(options))
    return dispatch(library, job, options.get("cluster"), on_progress)


def _causes_of_failure(report: CrawlReport) -> str:
    """Empty unless nothing was stored and everything went wrong. A refresh that finds nothing new has not failed."""
    broken = [theme for theme in report.themes if theme.failed]
    tried = Counter(report.failed) + Counter(report.refused) + Counter(report.given_up)
    if report.stored or not (broken or tried.keys() - {OUT_OF_RANGE}):
        return ""
    # Among known articles, a dead link or an old failure is everyday; new members that all fail are not.
    outages = sum(count for reason, count in report.failed.items() if not reason.startswith("HTTP 4"))
    is_outage = outages > 1 and any(theme.new_members for theme in report.themes)
    if report.known and len(broken) < len(report.themes) and not is_outage:
        return ""
    causes = [f"{theme.url}: {theme.stopped}." for theme in broken[:3]]
    return " ".join([*causes, *(f"{count:,} of the articles: {reason}." for reason, count in tried.most_common(3))])
