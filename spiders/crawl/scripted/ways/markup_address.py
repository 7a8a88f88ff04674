"""An address that the page keeps in an attribute or in JSON, such as a button's data-url."""

import re
from collections.abc import AsyncGenerator

from themecrawl.ingest.extraction.scripted.answers import keys_of
from themecrawl.ingest.extraction.scripted.more_addresses import MoreAddress
from themecrawl.ingest.wrappers.paging import Paging, PagingRequest
from themecrawl.spiders.crawl.scripted import hints
from themecrawl.spiders.crawl.scripted.requests import ask, follow, is_first_page, leads_back
from themecrawl.spiders.crawl.scripted.theme import Batch, ScriptedTheme, Unsuited
from themecrawl.spiders.download.failures import Failure

_PAGE_NUMBER = re.compile(r"(?:[?&/](?:\w*page\w*|p|pg|seite|pagina)[=/-]?)(2)(?!\w)", re.IGNORECASE)
_OFFSET = re.compile(r"[?&/](?:offset|start|from|skip)[=/](\d{1,3})(?!\w)", re.IGNORECASE)


async def by_markup_address(theme: ScriptedTheme) -> AsyncGenerator[Batch]:
    address = theme.clues.more_address
    if not address or theme.hint == hints.BROWSER or theme.peers.has_pager:
        raise Unsuited
    if not await _is_for_theme(theme, address):
        raise Unsuited
    try:
        reply = await ask(theme, _request(theme, address.url))
    except Failure:
        raise Unsuited from None
    if not reply.listing.article_urls or is_first_page(theme, reply):
        raise Unsuited
    yield Batch(reply.listing, reply.page)
    if not reply.more_url:
        is_shorter = len(reply.listing.article_urls) < 0.7 * len(theme.members)
        counted = _counted(address.url, len(reply.listing.article_urls))
        if counted:
            async for batch in follow(theme, counted, start=1):
                yield batch
        elif not (address.is_complete or is_shorter or theme.family.has_address_chain):
            raise Unsuited
        return
    theme.family.has_address_chain = True
    seen = keys_of(reply.listing.article_urls)
    while reply.more_url:
        reply = await ask(theme, _request(theme, reply.more_url))
        if keys_of(reply.listing.article_urls) <= seen:
            return
        seen |= keys_of(reply.listing.article_urls)
        yield Batch(reply.listing, reply.page)


def _request(theme: ScriptedTheme, url: str) -> PagingRequest:
    return PagingRequest(url, headers={"Referer": theme.url, "X-Requested-With": "XMLHttpRequest"})


def _counted(url: str, size: int) -> Paging | None:
    """The addresses that follow from one with a page number or an offset, if an answer has so many members."""
    number = _PAGE_NUMBER.search(url) or _OFFSET.search(url)
    if not number or "<" in url or not int(number[1]):
        return None
    first = int(number[1])
    second = first + (1 if number.re is _PAGE_NUMBER else min(size, first))
    template = f"{url[: number.start(1)]}<{first}, {second}, ...>{url[number.end(1) :]}"
    return Paging(template, headers={"X-Requested-With": "XMLHttpRequest"})


async def _is_for_theme(theme: ScriptedTheme, address: MoreAddress) -> bool:
    """An address to which a script would add the theme gives the whole site's stories without it."""
    if address.is_complete or PagingRequest(address.url).mentions(theme.url):
        return True
    counted = _counted(address.url, len(theme.members) or 1)
    return counted is not None and await leads_back(theme, counted, {})
