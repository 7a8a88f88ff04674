"""Finds a site's themes."""

from dataclasses import replace
from pathlib import Path
from typing import Unpack

from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.formats.files import replacing
from themecrawl.ingest.workers.progress import OnProgress, unwatched
from themecrawl.spiders.crawl.discovery import SiteThemes, discover_themes
from themecrawl.spiders.crawl.matching import matching_themes, theme_pattern
from themecrawl.spiders.crawl.options import CrawlOptions, FileName, settings_of
from themecrawl.spiders.crawl.study import study_text
from themecrawl.spiders.running import run_with_fetcher


def find_themes(
    site: str,
    match: str | None = None,
    *,
    study: FileName | None = None,
    on_progress: OnProgress = unwatched,
    **options: Unpack[CrawlOptions],
) -> SiteThemes:
    """A site's themes. `site` is a host, a plugin's name for one, or the address of an index or a sitemap.

    `match` keeps the themes whose name, or a parent's, holds a word or fits a regular expression or a pattern such as
    "Energ*", in any letter case. `study` names a new file, to which they are written as a study.
    """
    pattern = theme_pattern(match)
    target = Path(study).expanduser() if study else None
    if target and target.exists():
        raise ThemecrawlError(f"{target} exists, and may hold your edits. Name a new file for the study.")
    settings = settings_of(options)
    found = run_with_fetcher(
        settings.access, lambda fetcher: discover_themes(fetcher, settings.registry, site, on_progress, pattern.search)
    )
    themes = matching_themes(found, site, match)
    if target:
        with replacing(target) as file:
            file.write(study_text(themes).encode())
    return replace(found, themes=themes, front=None)
