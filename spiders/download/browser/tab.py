"""One page in the browser: what can be done to it, and seen of it."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from themecrawl.ingest.records import RawPage
from themecrawl.spiders.download.browser.traffic import Traffic
from themecrawl.spiders.download.failures import Failure

if TYPE_CHECKING:
    from playwright.async_api import Page

# Waiting is counted in polls, so neither a site's pace nor a busy machine uses it up.
_POLL_SECONDS = 0.05
_QUIET_POLLS = 6
_MOST_POLLS = 80


class Tab:
    """Each method raises `Failure` if the page hangs or crashes."""

    def __init__(self, page: "Page", first: RawPage, traffic: Traffic, patience: float) -> None:
        self._page = page
        self._first = first
        self._patience = patience
        self._addresses = 0
        self.traffic = traffic
        self.has_tried_socket = False
        page.on("websocket", self._note_socket)

    async def load(self) -> None:
        await self._page.goto(self._first.url, wait_until="commit", timeout=self._patience * 1000)
        await self.wait()

    async def snapshot(self, *, is_marked: bool = True) -> RawPage:
        """The page as it is now. Marks number the controls and links, for `press` and `aim`."""
        self._addresses = (await self._call("state"))["addresses"]
        markup: str = await self._call("snapshot", is_marked)
        return replace(self._first, url=self._page.url, body=markup.encode(), content_type="text/html; charset=utf-8")

    async def press(self, number: int) -> None:
        self.traffic.begin_step()
        await self._call("press", number, may_repeat=False)

    async def aim(self, links: Sequence[int], screens_above: int) -> None:
        """Go to where scrolling is to start: the lowest of these links, or some way above it."""
        self.traffic.begin_step()
        await self._call("aim", {"numbers": list(links), "screensAbove": screens_above}, may_repeat=False)

    async def scroll(self) -> bool:
        """Go down until new links appear. True if the bottom was reached first."""
        return bool(await self._call("scroll", may_repeat=False))

    async def scroll_back(self) -> None:
        """Return to the link that was aimed at."""
        await self._call("back")

    async def wait(self, *, until_change: bool = False) -> bool:
        """Wait until the page has come to rest, which gives True, or until it has new links, if that is enough."""
        quiet = 0
        polls = 0
        previous = None
        while quiet < _QUIET_POLLS and polls < _MOST_POLLS:
            await asyncio.sleep(_POLL_SECONDS)
            state = await self._call("state")
            is_steady = state["addresses"] == previous
            previous = state["addresses"]
            if until_change and is_steady and previous > self._addresses:
                return False
            if not self.traffic.pending:
                polls += 1
            is_quiet = is_steady and not state["isBusy"] and not self.traffic.pending
            quiet = quiet + 1 if is_quiet else 0
        return True

    async def _call(self, method: str, argument: object = None, *, may_repeat: bool = True) -> Any:
        """Call a method of page.js. A call that the loading of another page cuts off is made again, if it may be."""
        from playwright.async_api import Error

        try:
            async with asyncio.timeout(self._patience):
                while True:
                    try:
                        return await self._page.evaluate(f"argument => __themecrawl.{method}(argument)", argument)
                    except Error as error:
                        if "navigation" not in error.message:
                            raise
                        if not may_repeat:
                            return None
        except TimeoutError:
            raise Failure(self._first.url, "the page hangs in the browser") from None

    def _note_socket(self, _: object) -> None:
        self.has_tried_socket = True
