"""Turns the sources and options of a crawl into its job."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any, Unpack

from themecrawl.ingest.addresses import is_web
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.records import Theme
from themecrawl.spiders.crawl.matching import theme_pattern
from themecrawl.spiders.crawl.options import CrawlOptions, FileName, settings_of
from themecrawl.spiders.crawl.plan import Job, Plan, SiteSource, ThemeSource
from themecrawl.spiders.crawl.study import Study, read_study

Source = FileName | ThemeSource | Theme


def job_for(
    sources: Source | Iterable[Source] = (),
    *,
    label: str | None = None,
    depth: int | None = None,
    since: date | None = None,
    until: date | None = None,
    site: str | None = None,
    match: str | None = None,
    background: int = 0,
    **options: Unpack[CrawlOptions],
) -> Job:
    """What is given here overrides a study."""
    if match and not site:
        raise ThemecrawlError("--match chooses among a site's themes. Name the site with --site.")
    if background < 0:
        raise ThemecrawlError(f"The background is {background}. Give a number of articles.")
    listed = [sources] if isinstance(sources, str | os.PathLike | ThemeSource | Theme) else sources
    studies = [_study(source) for source in listed]
    themes = [theme for study in studies for theme in study.themes]
    sites = [source for study in studies for source in study.sites]
    sites += [SiteSource.named(site, match)] if site else []
    if not (themes or sites):
        raise ThemecrawlError("Nothing to crawl. Give a site with --site, a theme's address, or a study file.")
    for source in sites:
        theme_pattern(source.match)
    limits: dict[str, Any] = {"label": label, "depth": depth, "since": since, "until": until}
    limits["delay"] = options.get("delay")
    overrides = {name: value for name, value in limits.items() if value is not None}
    plan = Plan(
        themes=tuple(replace(theme, **overrides) for theme in themes),
        sites=tuple(replace(source, limits=replace(source.limits, **overrides)) for source in sites),
        background=background,
    )
    return Job(plan, settings_of(_merged(studies, options)))


def _study(source: Source) -> Study:
    if isinstance(source, Theme):
        source = ThemeSource.of(source)
    if isinstance(source, ThemeSource):
        return Study((source,), (), {})
    if isinstance(source, str) and "://" in source:
        return Study((ThemeSource(source.strip()),), (), {})
    path = Path(source).expanduser()
    if path.suffix.lower() == ".toml" or path.is_file():
        return read_study(path)
    hint = f" Did you mean --site {source}?" if is_web(f"https://{source}") and "." in str(source) else ""
    if hint and "/" in str(source).strip("/"):
        hint = f" Did you mean https://{source}?"
    raise ThemecrawlError(f"{source} is neither a web address nor a study file.{hint}")


def _merged(studies: Sequence[Study], given: CrawlOptions) -> CrawlOptions:
    stated = [study.options for study in studies if study.options]
    if any(other != stated[0] for other in stated):
        raise ThemecrawlError("These studies differ in purpose, contact, delay or plugins. Crawl them one by one.")
    own: dict[str, Any] = dict(stated[0]) if stated else {}
    settings = own.get("settings", {}) | dict(given.get("settings") or {})
    merged: Any = own | {name: value for name, value in given.items() if value is not None} | {"settings": settings}
    return merged  # type: ignore[no-any-return]
