"""Learns a theme's request for more from a visit, so that plain HTTP can take over from the browser."""

from contextlib import aclosing
from dataclasses import replace

from themecrawl.ingest.extraction.scripted.answers import keys_of
from themecrawl.ingest.wrappers.induction.paging import induce_paging, is_made_by
from themecrawl.ingest.wrappers.paging import Paging
from themecrawl.spiders.crawl.scripted.requests import follow
from themecrawl.spiders.crawl.scripted.theme import ScriptedTheme, Unsuited
from themecrawl.spiders.crawl.scripted.visit import WATCHED_STEPS, BrowserVisit
from themecrawl.spiders.download.failures import Failure

_MOST_FAILED_INFERENCES = 3


class RequestLearner:
    def __init__(self, theme: ScriptedTheme, visit: BrowserVisit) -> None:
        self._theme = theme
        self._visit = visit
        self._is_over = theme.family.failed_inferences >= _MOST_FAILED_INFERENCES

    async def learn(self) -> Paging | None:
        """The theme's request, once enough has been seen and it works without the browser. The family is told."""
        theme = self._theme
        family = theme.family
        watched = self._visit.watched
        if self._is_over or not watched or self._visit.steps > WATCHED_STEPS:
            return None
        first = theme.first.page
        made = [each.request for each in watched]
        if candidate := family.candidate:
            is_confirmed = await theme.run(is_made_by, first, theme.listing.theme, candidate, made)
            if is_confirmed and await self._works(candidate):
                family.paging = candidate
                family.tells_slug_from_name |= not theme.is_named_as_slug
                return candidate
        paging = await theme.run(induce_paging, first, theme.listing.theme, watched, list(self._visit.members))
        if not paging:
            return None
        paging = replace(paging, embedded=not family.embeds_other_stories)
        if not await self._works(paging):
            self._is_over = True
            family.failed_inferences += 1
            return None
        family.candidate = paging
        if family.paging != paging:
            family.paging = None
        family.tells_slug_from_name = not theme.is_named_as_slug
        return paging

    async def _works(self, paging: Paging) -> bool:
        """Whether it gives the members that the browser has shown."""
        at_first = keys_of(self._visit.first_members)
        later = keys_of(self._visit.members) - at_first
        found = keys_of(self._theme.members)
        answers = 0
        try:
            async with aclosing(follow(self._theme, paging)) as batches:
                async for batch in batches:
                    found |= keys_of(batch.listing.article_urls)
                    answers += 1
                    # Scripts also add boxes of other stories to a page, and an advert to a list.
                    if len(found & at_first) >= 0.7 * len(at_first) and len(found & later) >= 0.9 * len(later):
                        return True
                    if answers > len(self._visit.watched):
                        break
        except (Unsuited, Failure):
            pass
        return False
