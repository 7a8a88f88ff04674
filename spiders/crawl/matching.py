"""Chooses among a site's themes by a pattern."""

import fnmatch
import re
from typing import TYPE_CHECKING

from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.records import Theme

if TYPE_CHECKING:
    from themecrawl.spiders.crawl.discovery import SiteThemes


def theme_pattern(match: str | None) -> re.Pattern[str]:
    """For a word, a regular expression or a wildcard, in any letter case."""
    match = match or ""
    is_wildcard = re.search(r"[*?]", match) and not re.search(r"[.^$|()\\+]", match)
    try:
        return re.compile(f"^{fnmatch.translate(match)}" if is_wildcard else match, re.IGNORECASE)
    except (re.error, OverflowError) as error:
        raise ThemecrawlError(f"{match!r} is no pattern: {error}. Try a word, energy|climate or energ*.") from None


def matching_themes(found: "SiteThemes", site: str, match: str | None) -> tuple[Theme, ...]:
    """Those whose name, or a parent's, matches. There is at least one, or an error that says why not."""
    if not found.themes and found.failures:
        raise found.failures[0]
    if not found.themes:
        raise ThemecrawlError(
            f"Found no themes at {found.index_url}: no API, sitemap, index or article names any. "
            "Give the address of the site's index of themes, or crawl the themes' own addresses."
        )
    pattern = theme_pattern(match)
    themes = tuple(theme for theme in found.themes if any(map(pattern.search, (*theme.parents, theme.name))))
    if not themes:
        raise ThemecrawlError(f"None of the {len(found.themes):,} themes of {site} matches {match!r}. Try less of it.")
    return themes
