"""Starts Chromium when the first page needs it, and opens pages in it, each in a context of its own."""

import asyncio
import os
import re
import shutil
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Self

from themecrawl.ingest.extraction.scripted.story_lists import is_same_publisher
from themecrawl.ingest.records import RawPage
from themecrawl.spiders.download.browser.tab import Tab
from themecrawl.spiders.download.browser.traffic import Assets, Traffic
from themecrawl.spiders.download.failures import Declined, Failure
from themecrawl.spiders.download.fetcher import Download, Fetcher

if TYPE_CHECKING:
    from playwright.async_api import Browser as Chromium
    from playwright.async_api import CDPSession, Playwright

PATIENCE = 30.0
"""Seconds for which a page may keep its browser from answering."""
MAX_MEMORY = 1_500_000_000
"""Bytes for one page."""

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_NO_NETWORK = (
    # No host resolves, not even a numeric one, so whatever is not routed to the fetcher goes nowhere.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)
_INSTALL_CHROMIUM = "playwright install chromium"
_INSTALL = f'pip install ".[browser]" in themecrawl\'s folder, then {_INSTALL_CHROMIUM}'
_LASTING = re.compile(r"HTTP 4(?!08|29)")
_MOST_RENDERED_AT_ONCE = 2


class BrowserUnavailable(Failure):
    """The reason says why, and how to get one."""


class Browser:
    """One for a crawl, as an async context manager. It costs nothing until a page is opened."""

    def __init__(
        self, fetcher: Fetcher, allowed: bool = True, *, patience: float = PATIENCE, max_memory: int = MAX_MEMORY
    ) -> None:
        self._fetcher = fetcher
        self._patience = patience
        self._max_memory = max_memory
        self._obstacle = "" if allowed else "--no-browser forbids the browser; crawl without that option"
        self._playwright: Playwright | None = None
        self._chromium: Chromium | None = None
        self._starting = asyncio.Lock()
        self._rendering = asyncio.Semaphore(_MOST_RENDERED_AT_ONCE)
        self._running = AsyncExitStack()
        self._assets: Assets = {}
        self.pages_opened = 0

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._running.aclose()

    async def render(self, download: Download) -> RawPage:
        """A page as it is after its scripts have run. Raises if a request of theirs has failed for the moment."""
        async with self._rendering, self.open(download) as tab:
            for exchange in tab.traffic.exchanges:
                failure = exchange.failure
                is_passing = failure and not isinstance(failure, Declined) and not _LASTING.match(failure.reason)
                if failure and is_passing and is_same_publisher(failure.url, download.page.url):
                    raise Failure(download.page.url, f"{failure.reason} ({failure.url})")
            return await tab.snapshot(is_marked=False)

    @asynccontextmanager
    async def open(self, download: Download) -> AsyncIterator[Tab]:
        """A tab in which the page has loaded. Its cookies and storage end with it."""
        url = download.page.url
        chromium = await self._started(url)
        from playwright.async_api import Error

        self.pages_opened += 1
        try:
            async with AsyncExitStack() as opened:
                context = await chromium.new_context(
                    user_agent=self._fetcher.user_agent, service_workers="block", accept_downloads=False
                )
                opened.push_async_callback(context.close)
                await context.add_init_script(path=Path(__file__).with_name("page.js"))
                page = await context.new_page()
                traffic = Traffic(self._fetcher, download, self._assets, page.main_frame)
                opened.callback(traffic.close)
                await context.route("**/*", traffic.answer)
                tab = Tab(page, download.page, traffic, self._patience)
                await tab.load()
                yield tab
        except Error as error:
            reason = "the page crashed" if "crash" in error.message else error.message.splitlines()[0]
            raise Failure(url, f"in the browser, {reason}") from error

    async def _started(self, url: str) -> "Chromium":
        async with self._starting:
            if not self._obstacle and not (self._chromium and self._chromium.is_connected()):
                self._obstacle = await self._start()
            if self._obstacle or not self._chromium:
                raise BrowserUnavailable(url, self._obstacle)
            return self._chromium

    async def _start(self) -> str:
        """What stands against it, if anything."""
        try:
            import psutil  # noqa: F401
            from playwright.async_api import Error, async_playwright
        except ImportError:
            return f"no browser is installed; run {_INSTALL}"
        if not self._playwright:
            self._playwright = await self._running.enter_async_context(async_playwright())
        try:
            self._chromium = await self._playwright.chromium.launch(
                executable_path=next(filter(None, map(shutil.which, _PROGRAMS)), None),
                args=_NO_NETWORK,
                # Chromium refuses to start as root with its sandbox.
                chromium_sandbox=not (hasattr(os, "geteuid") and os.geteuid() == 0),
            )
        except Error as error:
            if "doesn't exist" in error.message:
                return f"no browser is installed; run {_INSTALL_CHROMIUM}"
            cause = "it has no sandbox here" if "sandboxing failed" in error.message else error.message.splitlines()[0]
            return f"Chromium does not start ({cause}); install it from your system's packages"
        self._running.push_async_callback(self._chromium.close)
        session = await self._chromium.new_browser_cdp_session()
        self._running.callback(asyncio.create_task(self._limit_memory(session)).cancel)
        return ""

    async def _limit_memory(self, session: "CDPSession") -> None:
        """End the process of a page that has outgrown the limit. Chromium's own limit covers only scripts' objects."""
        import psutil
        from playwright.async_api import Error

        with suppress(Error):
            while True:
                processes = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
                for process_id in (process["id"] for process in processes if process["type"] == "renderer"):
                    with suppress(psutil.Error):
                        renderer = psutil.Process(process_id)
                        # In a container of its own, Chromium's numbers would be those of other processes.
                        if renderer.memory_info().rss > self._max_memory and psutil.Process() in renderer.parents():
                            renderer.kill()
                await asyncio.sleep(0.5)
