"""The theme's own address with a page number, which many servers honour although no link has it."""

from collections.abc import AsyncGenerator, Iterator
from dataclasses import replace
from urllib.parse import quote

from themecrawl.ingest.extraction.scripted.answers import keys_of
from themecrawl.ingest.extraction.scripted.replies import Reply
from themecrawl.ingest.wrappers.paging import Paging, theme_values
from themecrawl.spiders.crawl.scripted import hints
from themecrawl.spiders.crawl.scripted.requests import ask, follow, is_another_page, is_first_page
from themecrawl.spiders.crawl.scripted.theme import Batch, ScriptedTheme, Unsuited
from themecrawl.spiders.download.failures import Failure

_MOST_FAILED_GUESSES = 3


async def by_page_parameter(theme: ScriptedTheme) -> AsyncGenerator[Batch]:
    family = theme.family
    is_settled = family.paging or family.candidate or family.failed_guesses >= _MOST_FAILED_GUESSES
    if is_settled or theme.hint == hints.BROWSER or not theme.members or not theme.is_suspect:
        raise Unsuited
    for paging in _guesses(theme):
        second = await _page(theme, paging, 0)
        if not _goes_on(theme, second):
            continue
        replies = [second]
        first = await _page(theme, paging, -1)
        if not keys_of(first.listing.article_urls) <= keys_of(theme.members):
            # The site counts its pages from zero, or they are not of the first page's size.
            replies.insert(0, first)
            paging = replace(paging, url=paging.url.replace("<2, 3, ...>", "<1, 2, ...>"))
        family.paging = paging
        family.page_size = len(theme.members)
        theme.end_turn()
        for reply in replies:
            yield Batch(reply.listing, reply.page, hints.for_paging(paging))
        async for batch in follow(theme, paging, start=len(replies)):
            yield batch
        return
    family.failed_guesses += 1
    raise Unsuited


def _guesses(theme: ScriptedTheme) -> Iterator[Paging]:
    values = theme_values(theme.url, None)
    path = "<path>" if "path" in values else "/"
    query = [f"{quote(name.removeprefix('query.'))}=<{name}>" for name in values if name.startswith("query.")]
    for name in theme.clues.page_parameters:
        if f"query.{name}" not in values:
            yield Paging(f"{path}?{'&'.join([*query, f'{name}=<2, 3, ...>'])}")
    if not query and theme.url.endswith("/") and b"/wp-content/" in theme.first.page.body:
        yield Paging(f"{path}page/<2, 3, ...>/")


async def _page(theme: ScriptedTheme, paging: Paging, index: int) -> Reply:
    try:
        return await ask(theme, paging.request(theme.url, theme_values(theme.url, None), index), paging)
    except Failure:
        if index:
            raise
        return Reply()


def _goes_on(theme: ScriptedTheme, reply: Reply) -> bool:
    """Whether it is a page of the same theme, with members that are largely new."""
    return bool(reply.listing.article_urls) and not is_another_page(theme, reply) and not is_first_page(theme, reply)
