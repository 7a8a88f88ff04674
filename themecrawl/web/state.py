"""What the server keeps open between requests."""

import asyncio
import threading
from contextlib import suppress
from functools import partial
from typing import Annotated

from fastapi import Depends, Request
from fastapi.concurrency import run_in_threadpool

from themecrawl.api.bookmarks.suggester import Advice, Suggester
from themecrawl.api.models.files import CurrentModel
from themecrawl.api.models.review import load_suspects, scores_state
from themecrawl.classify.searching.index import update_search_index
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.browsing.commits import CommitWatcher
from themecrawl.ingest.library.browsing.lists import count_resources
from themecrawl.report.document import report_body
from themecrawl.web.freshness import BackgroundCache
from themecrawl.web.rendering import compile_templates


class ServerState:
    """One library with its model, its suggester, its counts, report and review queue. Threads share it."""

    def __init__(self, library: Library) -> None:
        self.library = library
        self.model = CurrentModel(library)
        self.suggester = Suggester(library)
        self._commits = CommitWatcher(library)
        self.counts = BackgroundCache(partial(count_resources, library), self._commits.marker)
        self.report = BackgroundCache(partial(report_body, library), self._commits.marker)
        self.suspects = BackgroundCache(partial(load_suspects, library, self._go_on), partial(scores_state, library))
        self._suggesting = asyncio.Lock()
        self._is_closing = False
        self._warming = threading.Thread(target=self._warm_up, daemon=True)
        self._warming.start()

    async def suggest(self, url: str, title: str, note: str, user: str) -> Advice:
        """A trip to a thread would add a tenth to the cost, so only a suggestion that has to wait makes it."""
        ask = partial(self.suggester.suggest, url, title, note, user)
        async with self._suggesting:
            try:
                return ask(wait=False)
            except BlockingIOError:
                return await run_in_threadpool(ask)

    def _warm_up(self) -> None:
        """Load now what the first visitor would wait for. A part that is missing says so when it is asked for."""
        self.counts.get(patience=0)
        compile_templates()
        with suppress(ThemecrawlError):
            self.model.get().classify(["news"])
        with suppress(ThemecrawlError):
            update_search_index(self.library, on_progress=self._go_on)
            self.report.get(patience=0)

    def _go_on(self, done: int, total: int | None) -> None:
        """Indexing or scoring a large library must not hold up Ctrl-C."""
        if self._is_closing:
            raise ThemecrawlError("The server is stopping.")

    def close(self) -> None:
        self._is_closing = True
        self._warming.join()
        for part in (self.counts, self.report, self.suspects, self._commits, self.suggester):
            part.close()


async def server_state(request: Request) -> ServerState:
    state: ServerState = request.app.state.server
    return state


State = Annotated[ServerState, Depends(server_state)]
