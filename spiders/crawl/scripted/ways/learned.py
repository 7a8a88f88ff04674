"""A request that has worked before: for this theme in an earlier run, or for its family in this one."""

from collections.abc import AsyncGenerator

from themecrawl.spiders.crawl.scripted import hints
from themecrawl.spiders.crawl.scripted.requests import follow
from themecrawl.spiders.crawl.scripted.theme import Batch, ScriptedTheme, Unsuited


def by_earlier_run(theme: ScriptedTheme) -> AsyncGenerator[Batch]:
    paging = hints.paging_in(theme.hint)
    if not paging:
        raise Unsuited
    return follow(theme, paging)


async def by_family(theme: ScriptedTheme) -> AsyncGenerator[Batch]:
    if not theme.family.paging:
        await theme.take_turn()
    if not theme.family.paging:
        raise Unsuited
    theme.end_turn()
    async for batch in follow(theme, theme.family.paging):
        yield batch
