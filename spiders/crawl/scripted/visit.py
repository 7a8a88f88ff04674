"""Works a theme's page in the browser as a reader would: presses what loads more, scrolls, and sees what comes."""

import re
from collections.abc import AsyncGenerator, Sequence
from dataclasses import replace
from urllib.parse import urlsplit

from themecrawl.ingest.addresses import site_of
from themecrawl.ingest.extraction.scripted.answers import keys_of
from themecrawl.ingest.extraction.scripted.clues import Likelihood
from themecrawl.ingest.extraction.scripted.controls import Certainty
from themecrawl.ingest.extraction.scripted.replies import Pressable, View, read_snapshot
from themecrawl.ingest.extraction.scripted.story_lists import is_same_publisher
from themecrawl.ingest.records import Listing
from themecrawl.ingest.wrappers.induction.paging import Watched
from themecrawl.spiders.crawl.scripted import hints
from themecrawl.spiders.crawl.scripted.theme import Batch, LoadsByScript, ScriptedTheme
from themecrawl.spiders.download.browser.tab import Tab
from themecrawl.spiders.download.browser.traffic import Exchange
from themecrawl.spiders.download.failures import Declined, Failure, Missing

WATCHED_STEPS = 5
"""For how many steps the page's requests are kept, to learn from."""

_MOST_VAIN_SCROLLS = 20


class BrowserVisit:
    def __init__(self, theme: ScriptedTheme, tab: Tab) -> None:
        self._theme = theme
        self._tab = tab
        self._view = View(Listing(), (), ())
        self._keys: set[str] = set()
        self._page_number = 1
        self._prefers_scrolling = False
        self._latest: dict[str, Exchange] = {}
        """The last exchange with each endpoint that has answered in a step that brought members."""
        self.first_members: tuple[str, ...] = ()
        self.members: dict[str, None] = {}
        self.watched: list[Watched] = []
        self.steps = 0

    async def batches(self) -> AsyncGenerator[Batch]:
        """What the page shows at first, and after each step. Raises if a failed request may have hidden the rest."""
        batch = await self._look()
        self.first_members = tuple(self.members)
        while_loading = self._take_exchanges(were_fruitful=bool(batch) and not self._theme.members)
        if batch or any(exchange.is_data for exchange in while_loading):
            self._theme.compare_embedded(self.first_members)
        if batch:
            yield batch
        while batch := await self._step():
            self.steps += 1
            self._take_exchanges(were_fruitful=True)
            self._theme.family.page_size = self._theme.family.page_size or len(self.first_members)
            yield batch
        self._check_end(while_loading, self._take_exchanges(were_fruitful=False))

    async def _step(self) -> Batch | None:
        """New members, from the first action that brings any. What worked last time is tried first."""
        spent: set[str] = set()
        batch = None if self._prefers_scrolling else await self._press(Certainty.NUMBER, spent)
        batch = batch or await self._scroll(screens_above=0)
        batch = batch or await self._press(Certainty.PLACE, spent)
        # Some lists load more only when their end comes into view anew.
        batch = batch or await self._scroll(screens_above=2)
        # A button may ignore a press that comes too soon after the last.
        may_be_ignored = self._page_number > 1 and not self._tab.traffic.exchanges
        return batch or (await self._press(Certainty.PLACE, set()) if may_be_ignored else None)

    async def _press(self, least: Certainty, spent: set[str]) -> Batch | None:
        while control := self._control(least, spent):
            spent.add(control.description)
            await self._tab.press(control.number)
            if batch := await self._outcome(self._page_number + 1):
                self._page_number += 1
                self._prefers_scrolling = False
                return batch
        return None

    def _control(self, least: Certainty, spent: set[str]) -> Pressable | None:
        fresh = (control for control in self._view.controls if control.description not in spent)
        return next((control for control in fresh if control.certainty >= least), None)

    async def _scroll(self, screens_above: int) -> Batch | None:
        earlier = keys_of(self._view.listing.article_urls)
        await self._tab.aim(self._view.last_links, screens_above)
        for _ in range(_MOST_VAIN_SCROLLS):
            is_at_bottom = await self._tab.scroll()
            if batch := await self._outcome(self._page_number):
                self._prefers_scrolling = True
                may_have_skipped = earlier and earlier.isdisjoint(keys_of(batch.listing.article_urls))
                return await self._with_skipped(batch) if may_have_skipped else batch
            if is_at_bottom:
                break
        return None

    async def _with_skipped(self, batch: Batch) -> Batch:
        """A list that draws only what is in view may have grown behind us, while we were at the page's bottom."""
        await self._tab.scroll_back()
        skipped = await self._outcome(self._page_number)
        if not skipped:
            return batch
        first = skipped.listing
        second = batch.listing
        urls = tuple(dict.fromkeys(first.article_urls + second.article_urls))
        both = replace(
            second, article_urls=urls, dates={**first.dates, **second.dates}, titles={**first.titles, **second.titles}
        )
        return replace(batch, listing=both)

    async def _outcome(self, page_number: int) -> Batch | None:
        is_at_rest = await self._tab.wait(until_change=True)
        batch = await self._look(page_number)
        if batch or is_at_rest:
            return batch
        await self._tab.wait()
        return await self._look(page_number)

    async def _look(self, page_number: int = 1) -> Batch | None:
        snapshot = await self._tab.snapshot()
        self._view = await self._theme.run(read_snapshot, snapshot, self._theme.parts.registry, page_number)
        shown = self._view.listing.article_urls
        if keys_of(shown) <= self._keys:
            return None
        self._keys |= keys_of(shown)
        self.members |= dict.fromkeys(shown)
        return Batch(self._view.listing, snapshot, hints.BROWSER)

    def _take_exchanges(self, were_fruitful: bool) -> list[Exchange]:
        exchanges = list(self._tab.traffic.exchanges)
        self._tab.traffic.exchanges.clear()
        answered = [exchange for exchange in exchanges if exchange.answer and were_fruitful]
        endpoints = {*self._latest, *map(_endpoint, list(filter(self._is_own, answered)) or answered)}
        self._latest |= {_endpoint(exchange): exchange for exchange in exchanges if _endpoint(exchange) in endpoints}
        if self.steps <= WATCHED_STEPS:
            self.watched += [Watched(each.request, each.answer) for each in exchanges if each.is_data and each.answer]
        return exchanges

    def _check_end(self, while_loading: Sequence[Exchange], at_last: Sequence[Exchange]) -> None:
        """Raise unless the lack of further members is the theme's end."""
        theme = self._theme
        decisive = list(self._latest.values())
        if not self.steps:
            decisive += self._attempts(while_loading, at_last)
        for failure in (exchange.failure for exchange in decisive):
            if isinstance(failure, Declined):
                self._give_up(f"its request for {failure.url.partition('?')[0]} is refused: {failure.reason}")
            if failure and not isinstance(failure, Missing):
                raise Failure(failure.url, failure.reason)
        if self.steps or any(exchange.is_data for exchange in decisive):
            return
        if theme.likelihood is Likelihood.CLEAR and self._tab.has_tried_socket:
            self._give_up("it opens a WebSocket, which the browser is not allowed")
        if theme.likelihood is Likelihood.CLEAR and self.members and not self._view.last_links:
            self._give_up("it hides its list, perhaps until consent is given")
        theme.family.vain_visits += 1

    def _attempts(self, while_loading: Sequence[Exchange], at_last: Sequence[Exchange]) -> list[Exchange]:
        """The exchanges on which more members would have depended, told from those of adverts and accounts."""
        theme = self._theme
        for_theme = [each for each in while_loading if self._is_own(each) and each.request.mentions(theme.url)]
        early = for_theme if self.members else while_loading
        asked = [exchange for exchange in (*early, *at_last) if exchange.is_data]
        attempts = list(filter(self._is_own, asked)) or (asked if theme.likelihood is Likelihood.CLEAR else [])
        if attempts or not theme.is_suspect:
            return attempts
        scripts = (each for each in while_loading if not each.is_data and ".css" not in each.request.url)
        return [script for script in scripts if self._is_own(script) or not self.members]

    def _is_own(self, exchange: Exchange) -> bool:
        return is_same_publisher(exchange.request.url, self._theme.url)

    def _give_up(self, obstacle: str) -> None:
        self._theme.family.obstacle = obstacle
        raise LoadsByScript.because(self._theme.url, obstacle)


def _endpoint(exchange: Exchange) -> str:
    url = exchange.request.url
    return site_of(url) + re.sub(r"\d+", "", urlsplit(url).path)
