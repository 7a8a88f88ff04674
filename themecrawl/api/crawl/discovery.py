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
from themecrawl.spiders.crawl.plan import SiteThemes
from themecrawl.spiders.crawl.study import study_text


def find_themes(
    site: str,
    match: str | None = None,
    *,
    study: FileName | None = None,
    on_progress: OnProgress = unwatched,
    **options: Unpack[CrawlOptions],
) -> SiteThemes:
    """The themes in a site's A–Z index. `site` is a host, a plugin's name for one, or the index's address.

    `match` keeps the names that hold a word, or fit a regular expression or a pattern such as "Energ*", in any letter
    case. `study` names a new file, to which they are written as a study.
    """
    from themecrawl.spiders.crawl.discovery import IndexSpider

    pattern, target = _pattern(match or ""), Path(study).expanduser() if study else None
    if target and target.exists():
        raise ThemecrawlError(f"{target} exists, and may hold your edits. Name a new file for the study.")
    found = IndexSpider(terms_of(options), site, on_progress).run()
    if not found.themes:
        raise ThemecrawlError(f"Found no themes at {found.index_url}. Give the address of the site's A–Z index.")
    if not (themes := tuple(theme for theme in found.themes if pattern.search(theme.name))):
        raise ThemecrawlError(f"None of the {len(found.themes):,} themes of {site} matches {match!r}. Try less of it.")
    if target:
        with replacing(target) as file:
            file.write(study_text(themes).encode())
    return replace(found, themes=themes)


def _pattern(match: str) -> re.Pattern[str]:
    is_wildcard = re.search(r"[*?]", match) and not re.search(r"[.^$|()\\+]", match)
    try:
        return re.compile(f"^{fnmatch.translate(match)}" if is_wildcard else match, re.IGNORECASE)
    except (re.error, OverflowError) as error:
        raise ThemecrawlError(f"{match!r} is no pattern: {error}. Try a word, energy|climate or energ*.") from None
