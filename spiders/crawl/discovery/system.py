"""Themes from the API of the site's publishing system."""

from dataclasses import replace

from themecrawl.ingest.extraction.listings.theme_addresses import shape_of
from themecrawl.spiders.crawl.discovery.visit import FoundThemes, Visit
from themecrawl.spiders.crawl.systems.opening import system_themes
from themecrawl.spiders.download.fetcher import Download


async def from_api(visit: Visit) -> FoundThemes | None:
    if visit.front is None:
        return None
    themes = await system_themes(visit.fetcher, visit.registry, visit.front)
    return FoundThemes("API", visit.url, themes) if themes else None


async def from_api_answer(visit: Visit, answer: Download) -> FoundThemes | None:
    """All themes of the kind that the user's address lists a page of, such as tags but not categories."""
    finding = await from_api(visit)
    if finding is None:
        return None
    listed = answer.page.body.replace(b"\\/", b"/")
    shapes = {shape_of(theme.url) for theme in finding.themes if f'"{theme.url}"'.encode() in listed}
    themes = [theme for theme in finding.themes if not shapes or shape_of(theme.url) in shapes]
    return replace(finding, themes=themes)
