"""The request that the site's plugin declares."""

from collections.abc import AsyncGenerator

from themecrawl.spiders.crawl.scripted.requests import follow
from themecrawl.spiders.crawl.scripted.theme import Batch, ScriptedTheme, Unsuited


def by_declaration(theme: ScriptedTheme) -> AsyncGenerator[Batch]:
    for plugin in theme.means.registry.plugins_for(theme.url):
        if plugin.wrapper.paging:
            return follow(theme, plugin.wrapper.paging)
    raise Unsuited
