"""Pages through a theme over plain HTTP, by a request that was declared, guessed or learned."""

from collections.abc import AsyncGenerator, Mapping
from itertools import count

from themecrawl.ingest.extraction.scripted.answers import keys_of
from themecrawl.ingest.extraction.scripted.clues import Likelihood
from themecrawl.ingest.extraction.scripted.controls import is_same_theme
from themecrawl.ingest.extraction.scripted.replies import Reply, first_values, read_reply
from themecrawl.ingest.wrappers.paging import CURSOR, Paging, PagingRequest
from themecrawl.spiders.crawl.scripted import hints
from themecrawl.spiders.crawl.scripted.theme import Batch, ScriptedTheme, Unsuited
from themecrawl.spiders.download.failures import Failure


async def follow(theme: ScriptedTheme, paging: Paging, start: int = 0) -> AsyncGenerator[Batch]:
    """Each answer, until one has nothing new or no cursor. If the first fails, the request is `Unsuited`."""
    values = await theme.run(first_values, theme.first.page, theme.listing.theme, paging)
    if values is None:
        raise Unsuited
    if not paging.embedded:
        theme.family.embeds_other_stories = True
    if paging.cursor and not values[CURSOR] and CURSOR in paging.values:
        if theme.is_short:
            return
        raise Unsuited
    seen: set[str] = set()
    was_full = False
    for index in count(start):
        try:
            reply = await ask(theme, paging.request(theme.url, values, index), paging)
        except Failure:
            if index == 0:
                raise Unsuited from None
            raise
        keys = keys_of(reply.listing.article_urls)
        if not keys and was_full and is_another_page(theme, reply):
            raise Failure(theme.url, f"in place of its next page came one headed {reply.listing.theme!r}")
        if keys <= seen:
            if not theme.is_short and await _is_misdirected(theme, paging, values, index, seen):
                raise Unsuited
            return
        was_full = len(keys) >= len(theme.members)
        seen |= keys
        yield Batch(reply.listing, reply.page, hints.for_paging(paging))
        if paging.cursor and not reply.cursor:
            return
        values[CURSOR] = reply.cursor


async def _is_misdirected(
    theme: ScriptedTheme, paging: Paging, values: Mapping[str, str], index: int, seen: set[str]
) -> bool:
    """Whether an early end may mean that the request names this theme wrongly, or that its page number is ignored."""
    if index == 0:
        return not await leads_back(theme, paging, values)
    is_own_address = paging.url.startswith("<path>")
    is_repeat = bool(seen) and seen <= keys_of(theme.members)
    return is_own_address and is_repeat and theme.likelihood is Likelihood.CLEAR


async def ask(theme: ScriptedTheme, request: PagingRequest, paging: Paging | None = None) -> Reply:
    answer = await theme.ask(request)
    # Past its last page, a site may send us to its front page.
    if answer is None or (is_same_theme(theme.url, request.url) and not is_same_theme(theme.url, answer.url)):
        return Reply()
    reply = await theme.run(read_reply, answer, theme.url, paging, theme.parts.registry, theme.clues.link_styles)
    if reply.problem:
        raise Failure(request.url, reply.problem)
    return reply


def is_another_page(theme: ScriptedTheme, reply: Reply) -> bool:
    """Whether the answer is headed with another name than the theme's, as a site's "Just a moment" is."""
    name = (theme.listing.theme or "").casefold()
    is_page = reply.page is not None and is_same_theme(theme.url, reply.page.url)
    return is_page and name not in (reply.listing.theme or name).casefold()


async def leads_back(theme: ScriptedTheme, paging: Paging, values: Mapping[str, str]) -> bool:
    """Whether the request before the first gives the first page's members, which proves that it is this theme's."""
    if not paging.can_count_back:
        return False
    try:
        reply = await ask(theme, paging.request(theme.url, values, -1), paging)
    except Failure:
        return False
    return is_first_page(theme, reply)


def is_first_page(theme: ScriptedTheme, reply: Reply) -> bool:
    keys = keys_of(reply.listing.article_urls)
    embedded = theme.clues.embedded.article_urls if theme.clues.embedded else ()
    return len(keys & keys_of(theme.listing.article_urls + embedded)) > 0.6 * len(keys)
