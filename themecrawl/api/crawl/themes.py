"""Crawls themes into a library."""

import os
import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any, Unpack

from themecrawl.api.crawl.discovery import find_themes
from themecrawl.api.crawl.dispatch import dispatch
from themecrawl.api.crawl.options import CrawlOptions, FileName, terms_of
from themecrawl.ingest.addresses import address_key, is_web
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.labels import fold
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.crawls.frontier import OUT_OF_RANGE, Link
from themecrawl.ingest.records import Theme
from themecrawl.ingest.workers import executor
from themecrawl.ingest.workers.progress import OnProgress, unwatched
from themecrawl.spiders.crawl.plan import ThemeSource, Workplace
from themecrawl.spiders.crawl.reports import CrawlFailed, CrawlReport, ThemeReport
from themecrawl.spiders.crawl.study import Search, Study, read_study
from themecrawl.spiders.download.guard import is_this_machine

Source = FileName | ThemeSource | Theme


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
    on_progress: OnProgress = unwatched,
    **options: Unpack[CrawlOptions],
) -> CrawlReport:
    """Store the articles of themes, each labelled with every theme that lists it. Run it again to refresh or resume.

    A source is the address of a theme page, feed or sitemap, a `ThemeSource`, a theme from `find_themes`, a study
    file, or a .txt file of addresses. `site` and `match` add the matching themes of a site's index. `label` replaces
    the themes' own names, `depth` is the number of listing pages for each (50), and `since` and `until` bound the
    articles' days. What is given here overrides a study. Raises `CrawlFailed` if no address gave anything.
    """
    limits = {"label": label, "depth": depth, "since": since, "until": until}
    themes, unread, options = _plan(sources, site, match, limits, options)
    terms, cluster = terms_of(options), options.get("cluster")
    report = dispatch(library, "themes:ThemeSpider", terms, themes, cluster, on_progress)
    report = replace(report, themes=(*unread, *report.themes))
    if causes := _causes_of_failure(report):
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
    from themecrawl.spiders.themes import PreviewSpider

    limits = {"label": label, "depth": depth, "since": since, "until": until}
    themes, unread, options = _plan(sources, site, match, limits, options)
    with tempfile.TemporaryDirectory() as folder, Library(folder) as scratch, executor(workers=0) as pool:
        spider = PreviewSpider(Workplace(scratch, pool), terms_of(options), themes)
        walked = zip(spider.run().themes, spider.walks, strict=True)
    previews = (Preview(report, tuple(walk.members.values())) for report, walk in walked)
    return (*(Preview(report, ()) for report in unread), *previews)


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
    wanted = [*map(Link.to, urls)]
    local = allow_private or (allow_private is None and all(is_this_machine(link.url) for link in wanted))
    terms, cluster = terms_of(options), options.get("cluster")
    return dispatch(library, "articles:ArticleSpider", terms, wanted, cluster, on_progress, local=local)


def _plan(
    sources: Source | Iterable[Source], site: str | None, match: str | None, limits: dict[str, Any], given: CrawlOptions
) -> tuple[list[ThemeSource], list[ThemeReport], CrawlOptions]:
    """The themes to crawl, the index pages that could not be read, and the options with the studies' filled in."""
    if bool(site) != bool(match):
        raise ThemecrawlError("--site and --match go together. For all of a site's themes, give --match '*'.")
    studies = [*map(_study, [sources] if isinstance(sources, str | os.PathLike | ThemeSource | Theme) else sources)]
    options = _merged(studies, given)
    themes, unread = [theme for study in studies for theme in study.themes], list[ThemeReport]()
    searches = [search for study in studies for search in study.searches]
    for search in [*searches, Search(site, match)] if site and match else searches:
        found = find_themes(search.site, search.match, **options)
        themes += (replace(theme, **search.limits) for theme in found)
        unread += (ThemeReport(f.url, None, 0, 0, 0, f.reason, failed=True) for f in found.failures)
    if not themes:
        raise ThemecrawlError("Nothing to crawl. Give a theme's address, a study file, or --site with --match.")
    limits["delay"] = given.get("delay")
    overrides = {name: value for name, value in limits.items() if value is not None}
    final = (replace(theme, **overrides) for theme in themes)
    return list({(address_key(t.url), fold(t.label or "")): t for t in final}.values()), unread, options


def _study(source: Source) -> Study:
    if isinstance(source, Theme):
        source = ThemeSource.of(source)
    if isinstance(source, ThemeSource):
        return Study((source,), (), {})
    if isinstance(source, str) and "://" in source:
        return Study((ThemeSource(source.strip()),), (), {})
    if (path := Path(source).expanduser()).suffix.lower() == ".toml" or path.is_file():
        return read_study(path)
    hint = f" Did you mean https://{source}?" if is_web(f"https://{source}") and "." in str(source) else ""
    raise ThemecrawlError(f"{source} is neither a web address nor a study file.{hint}")


def _merged(studies: Sequence[Study], given: CrawlOptions) -> CrawlOptions:
    stated = [study.options for study in studies if study.options]
    if any(other != stated[0] for other in stated):
        raise ThemecrawlError("These studies differ in purpose, contact, delay or plugins. Crawl them one by one.")
    own: dict[str, Any] = dict(stated[0]) if stated else {}
    settings = own.get("settings", {}) | dict(given.get("settings") or {})
    merged: Any = own | {name: value for name, value in given.items() if value is not None} | {"settings": settings}
    return merged  # type: ignore[no-any-return]


def _causes_of_failure(report: CrawlReport) -> str:
    """Empty unless nothing was stored and everything went wrong. A refresh that finds nothing new has not failed."""
    broken = [theme for theme in report.themes if theme.failed]
    tried = Counter(report.failed) + Counter(report.refused)
    if report.stored or not (broken or tried.keys() - {OUT_OF_RANGE}):
        return ""
    # Among known articles, a dead link or an old failure is everyday; new members that all fail are not.
    outages = sum(count for reason, count in report.failed.items() if not reason.startswith("HTTP 4"))
    is_outage = outages > 1 and any(theme.new_members for theme in report.themes)
    if report.known and len(broken) < len(report.themes) and not is_outage:
        return ""
    causes = [f"{theme.url}: {theme.stopped}." for theme in broken[:3]]
    return " ".join([*causes, *(f"{count:,} of the articles: {reason}." for reason, count in tried.most_common(3))])
