"""The request that the site's plugin declares."""

from collections.abc import AsyncGenerator

from themecrawl.ingest.extraction.scripted.replies import paging_for
from themecrawl.spiders.crawl.scripted.requests import follow
from themecrawl.spiders.crawl.scripted.theme import Batch, ScriptedTheme, Unsuited


def by_declaration(theme: ScriptedTheme) -> AsyncGenerator[Batch]:
    paging = paging_for(theme.url, theme.parts.registry)
    if not paging:
        raise Unsuited
    return follow(theme, paging)
