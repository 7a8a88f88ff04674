"""The page itself, in the browser, for as long as its request for more is not known."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from themecrawl.ingest.extraction.scripted.signs import Evidence
from themecrawl.spiders.crawl.scripted.lesson import Lesson
from themecrawl.spiders.crawl.scripted.requests import follow
from themecrawl.spiders.crawl.scripted.theme import Batch, LoadsByScript, ScriptedTheme, Unsuited
from themecrawl.spiders.crawl.scripted.visit import Visit
from themecrawl.spiders.download.browser.chromium import BrowserUnavailable
from themecrawl.spiders.download.failures import Failure

# After so many themes of a family that asked for nothing, the others are taken to be like them.
_MOST_VAIN_VISITS = 2
_MOST_VAIN_VISITS_DESPITE_SIGNS = 10


async def by_browser(theme: ScriptedTheme) -> AsyncGenerator[Batch]:
    await theme.take_turn()
    family = theme.family
    has_signs = theme.is_capped or theme.signs.evidence is Evidence.CLEAR
    is_vain = family.vain_visits >= (_MOST_VAIN_VISITS_DESPITE_SIGNS if has_signs else _MOST_VAIN_VISITS)
    if not theme.is_worth_a_look or (is_vain and theme.members and not family.page_size and not theme.hint):
        return
    if family.obstacle and not family.page_size:
        raise LoadsByScript.because(theme.url, family.obstacle)
    try:
        async with aclosing(_browse(theme)) as batches:
            async for batch in batches:
                yield batch
    except BrowserUnavailable as unavailable:
        if theme.is_suspect:
            is_certain = theme.signs.evidence is Evidence.CLEAR
            raise LoadsByScript.because(theme.url, unavailable.reason, is_certain) from unavailable


async def _browse(theme: ScriptedTheme) -> AsyncGenerator[Batch]:
    paging = None
    async with theme.means.browser.open(theme.first) as tab:
        visit = Visit(theme, tab)
        lesson = Lesson(theme, visit)
        async with aclosing(visit.batches()) as batches:
            async for batch in batches:
                yield batch
                paging = await lesson.learn()
                if paging:
                    break
        if not paging:
            # The request that showed the end may be the second that it takes to learn, for the other themes.
            await lesson.learn()
            return
    theme.end_turn()
    try:
        async for batch in follow(theme, paging):
            yield batch
    except Unsuited:
        raise Failure(theme.url, "its request for more has stopped working") from None
