"""What a run learns from one theme for the others that are built like it."""

import asyncio
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count
from urllib.parse import parse_qs, urlsplit

from themecrawl.ingest.addresses import site_of
from themecrawl.ingest.wrappers.paging import Paging

_arrivals = count()


@dataclass(frozen=True, slots=True)
class AddressShape:
    """It tells /tag/oil from /category/oil, whose scripts may ask different questions with the same word."""

    site: str
    folder: str
    depth: int
    parameters: frozenset[str]


@lru_cache(maxsize=50_000)
def shape_of(url: str) -> AddressShape:
    address = urlsplit(url)
    segments = [segment for segment in address.path.split("/") if segment and not segment.startswith("index.")]
    folder = segments[0] if len(segments) > 1 else ""
    return AddressShape(site_of(url), folder, len(segments), frozenset(parse_qs(address.query)))


class Turns:
    """A lock that goes to the waiting theme with the most members, which is the likeliest to have more."""

    def __init__(self) -> None:
        self._waiting: list[tuple[int, int]] = []
        self._is_taken = False
        self._freed = asyncio.Event()

    async def take(self, members: int) -> None:
        place = -members, next(_arrivals)
        self._waiting.append(place)
        try:
            while self._is_taken or place != min(self._waiting):
                await self._freed.wait()
            self._is_taken = True
        finally:
            self._waiting.remove(place)
            self._wake()

    def give_back(self) -> None:
        self._is_taken = False
        self._wake()

    def _wake(self) -> None:
        if not self._is_taken:
            self._freed.set()
            self._freed = asyncio.Event()


@dataclass(slots=True)
class Family:
    """A site's themes whose addresses have one shape. One at a time tries what is unknown."""

    turns: Turns = field(default_factory=Turns)
    paging: Paging | None = None
    """The request that serves them all."""
    candidate: Paging | None = None
    """A request that served one theme. It serves all once a second theme's page is seen to make it."""
    page_size: int = 0
    """How many members the first page of a theme with more had."""
    has_address_chain: bool = False
    """Each answer names the next, so one that names none is the last."""
    embeds_other_stories: bool = False
    """The one list in its pages' JSON has turned out not to be the theme's."""
    failed_guesses: int = 0
    failed_lessons: int = 0
    vain_visits: int = 0
    """How many themes the browser opened and saw ask for nothing."""
    obstacle: str = ""
    """Why the browser could not read one of them."""
