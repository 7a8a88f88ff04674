"""A request that has worked before: for this theme in an earlier run, or for its family in this one."""

from collections.abc import AsyncGenerator

from themecrawl.ingest.wrappers.paging import Paging
from themecrawl.spiders.crawl.scripted import hints
from themecrawl.spiders.crawl.scripted.requests import follow
from themecrawl.spiders.crawl.scripted.theme import Batch, ScriptedTheme, Unsuited


def by_earlier_run(theme: ScriptedTheme) -> AsyncGenerator[Batch]:
    paging = hints.paging_in(theme.hint)
    if not paging:
        raise Unsuited
    return follow(theme, paging)


async def by_family(theme: ScriptedTheme) -> AsyncGenerator[Batch]:
    if not _proven_request(theme):
        await theme.take_turn()
    paging = _proven_request(theme)
    if not paging:
        raise Unsuited
    theme.end_turn()
    async for batch in follow(theme, paging):
        yield batch


def _proven_request(theme: ScriptedTheme) -> Paging | None:
    """Asked for "money-fx" where it wants "Money Fx", a server may answer with the whole site's stories."""
    paging = theme.family.paging
    is_doubtful = paging and {"slug", "theme"} & set(paging.names) and not theme.family.tells_slug_from_name
    return None if is_doubtful and not theme.is_named_as_slug else paging
