"""What a run learns from one theme for the others that are built like it."""

import asyncio
import heapq
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count
from urllib.parse import parse_qs, urlsplit

from themecrawl.ingest.addresses import site_of
from themecrawl.ingest.records import Listing
from themecrawl.ingest.wrappers.paging import Paging

_MOST_PEERS = 500
_arrivals = count()


@dataclass(frozen=True, slots=True)
class FamilyKey:
    """It tells /tag/oil from /category/oil, whose scripts may ask different questions with the same word."""

    site: str
    folder: str
    depth: int
    parameters: frozenset[str]


@lru_cache(maxsize=50_000)
def family_key(url: str) -> FamilyKey:
    address = urlsplit(url)
    segments = [segment for segment in address.path.split("/") if segment and not segment.startswith("index.")]
    folder = segments[0] if len(segments) > 1 else ""
    return FamilyKey(site_of(url), folder, len(segments), frozenset(parse_qs(address.query)))


@dataclass(frozen=True, slots=True)
class Peers:
    """The first pages of the other themes in a theme's folder of the site."""

    sizes: Counter[int]
    """How many of them show each number of members."""
    has_pager: bool

    @classmethod
    def among(cls, siblings: Sequence[Listing], listing: Listing) -> "Peers":
        folder = family_key(listing.url).folder
        # A sample says as much as thousands of themes, each of which would go through all the others.
        sample = siblings[:: len(siblings) // _MOST_PEERS + 1]
        peers = [other for other in sample if other.url != listing.url and family_key(other.url).folder == folder]
        return cls(Counter(len(peer.article_urls) for peer in peers), any(peer.next_url for peer in peers))


class PriorityLock:
    """A lock that goes to the waiting theme with the most members, which is the likeliest to have more."""

    def __init__(self) -> None:
        self._waiting: list[tuple[int, int, asyncio.Future[None]]] = []
        self._is_taken = False

    async def acquire(self, members: int) -> None:
        if not self._is_taken:
            self._is_taken = True
            return
        handed_over = asyncio.get_running_loop().create_future()
        heapq.heappush(self._waiting, (-members, next(_arrivals), handed_over))
        try:
            await handed_over
        except asyncio.CancelledError:
            if not handed_over.cancelled():
                self.release()
            raise

    def release(self) -> None:
        while self._waiting:
            *_, handed_over = heapq.heappop(self._waiting)
            if not handed_over.cancelled():
                handed_over.set_result(None)
                return
        self._is_taken = False


@dataclass(slots=True)
class Family:
    """A site's themes whose addresses have one shape. One at a time tries what is unknown."""

    lock: PriorityLock = field(default_factory=PriorityLock)
    paging: Paging | None = None
    """The request that serves them all."""
    candidate: Paging | None = None
    """A request that served one theme. It serves all once a second theme's page is seen to make it."""
    tells_slug_from_name: bool = False
    """Its request has worked for a theme whose name is not spelled as in its address."""
    page_size: int = 0
    """How many members the first page of a theme with more had."""
    has_address_chain: bool = False
    """Each answer names the next, so one that names none is the last."""
    embedded_lists: Counter[tuple[str, ...]] = field(default_factory=Counter)
    """How many of its pages that show no member have each list of stories in their JSON."""
    embeds_other_stories: bool = False
    """The one list in its pages' JSON has turned out not to be the theme's."""
    failed_guesses: int = 0
    failed_inferences: int = 0
    vain_visits: int = 0
    """How many themes the browser opened and saw ask for nothing."""
    obstacle: str = ""
    """Why the browser could not read one of them."""
