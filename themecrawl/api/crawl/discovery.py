"""Finds a site's themes."""

import fnmatch
import re
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from themecrawl.api.crawl.options import CrawlOptions, FileName, terms_of
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.formats.files import replacing
from themecrawl.ingest.workers.progress import OnProgress, unwatched
from themecrawl.spiders.crawl.discovery import SiteThemes, discover_themes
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
    pattern = _pattern(match or "")
    target = Path(study).expanduser() if study else None
    if target and target.exists():
        raise ThemecrawlError(f"{target} exists, and may hold your edits. Name a new file for the study.")
    terms = terms_of(options)
    found = run_with_fetcher(
        terms.access, lambda fetcher: discover_themes(fetcher, terms.registry, site, on_progress, pattern.search)
    )
    if not found.themes and found.failures:
        raise found.failures[0]
    if not found.themes:
        raise ThemecrawlError(
            f"Found no themes at {found.index_url}: no API, sitemap, index or article names any. "
            "Give the address of the site's index of themes, or crawl the themes' own addresses."
        )
    themes = tuple(theme for theme in found.themes if any(map(pattern.search, (*theme.parents, theme.name))))
    if not themes:
        raise ThemecrawlError(f"None of the {len(found.themes):,} themes of {site} matches {match!r}. Try less of it.")
    if target:
        with replacing(target) as file:
            file.write(study_text(themes).encode())
    return replace(found, themes=themes, front=None)


def _pattern(match: str) -> re.Pattern[str]:
    is_wildcard = re.search(r"[*?]", match) and not re.search(r"[.^$|()\\+]", match)
    try:
        return re.compile(f"^{fnmatch.translate(match)}" if is_wildcard else match, re.IGNORECASE)
    except (re.error, OverflowError) as error:
        raise ThemecrawlError(f"{match!r} is no pattern: {error}. Try a word, energy|climate or energ*.") from None
