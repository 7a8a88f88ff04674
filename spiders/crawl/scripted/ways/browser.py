"""The page itself, in the browser, for as long as its request for more is not known."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from themecrawl.ingest.extraction.scripted.clues import Likelihood
from themecrawl.ingest.records import Listing
from themecrawl.spiders.crawl.scripted import hints
from themecrawl.spiders.crawl.scripted.learning import RequestLearner
from themecrawl.spiders.crawl.scripted.requests import follow
from themecrawl.spiders.crawl.scripted.theme import Batch, LoadsByScript, ScriptedTheme, Unsuited
from themecrawl.spiders.crawl.scripted.visit import BrowserVisit
from themecrawl.spiders.download.browser.chromium import BrowserUnavailable
from themecrawl.spiders.download.failures import Failure

# After so many themes of a family that asked for nothing, the others are taken to be like them.
_MOST_VAIN_VISITS = 2
_MOST_VAIN_VISITS_DESPITE_CLUES = 10


async def by_browser(theme: ScriptedTheme) -> AsyncGenerator[Batch]:
    await theme.take_turn()
    family = theme.family
    has_clues = theme.is_capped or theme.likelihood is Likelihood.CLEAR
    most_visits = _MOST_VAIN_VISITS_DESPITE_CLUES if has_clues else _MOST_VAIN_VISITS
    is_known_to_load = family.page_size or theme.had_more or not theme.members
    if not theme.is_worth_a_look or (family.vain_visits >= most_visits and not is_known_to_load):
        return
    if family.has_address_chain and not theme.clues.more_address and theme.likelihood < Likelihood.CLEAR:
        return
    if family.obstacle and not family.page_size:
        raise LoadsByScript.because(theme.url, family.obstacle)
    try:
        async with aclosing(_browse(theme)) as batches:
            async for batch in batches:
                yield batch
    except BrowserUnavailable as unavailable:
        if theme.is_suspect:
            is_certain = theme.likelihood is Likelihood.CLEAR
            raise LoadsByScript.because(theme.url, unavailable.reason, is_certain) from unavailable


async def _browse(theme: ScriptedTheme) -> AsyncGenerator[Batch]:
    paging = None
    async with theme.parts.browser.open(theme.first) as tab:
        visit = BrowserVisit(theme, tab)
        learner = RequestLearner(theme, visit)
        async with aclosing(visit.batches()) as batches:
            async for batch in batches:
                yield batch
                paging = await learner.learn()
                if paging:
                    break
        if not paging:
            # The request that showed the end may be the second that it takes to learn, for the other themes.
            paging = await learner.learn()
            if paging:
                yield Batch(Listing(), None, hints.for_paging(paging))
            return
    theme.end_turn()
    try:
        async for batch in follow(theme, paging):
            yield batch
    except Unsuited:
        raise Failure(theme.url, "its request for more has stopped working") from None
