"""How often each site is asked."""

from asyncio import Lock, sleep
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from time import monotonic

from themecrawl.spiders.download.failures import Postponed

LONGEST_WAIT = 300.0
"""A site that asks for a longer pause is left until the next run."""

_SHORTEST_BACKOFF, _LONGEST_BACKOFF = 0.02, 60.0
_SETBACKS_BORNE = 9


class Pace:
    """One site's turns: evenly spaced, and further apart after each error in a row."""

    def __init__(self) -> None:
        self._delay = 0.0
        self._queue = Lock()
        self._last_turn = self._last_setback = self._paused_until = float("-inf")
        self._setbacks = 0
        self._closed = ""

    async def turn(self, url: str, delay: float) -> float:
        """Wait until a request may be sent, and return that moment."""
        self._delay = delay
        async with self._queue:
            while not self._closed:
                wait = max(self._last_turn + delay, self._paused_until) - monotonic()
                if wait <= 0:
                    self._last_turn = monotonic()
                    return self._last_turn
                await sleep(wait)
            raise Postponed(url, self._closed)

    def recover(self) -> None:
        self._setbacks = 0

    def back_off(self, turn: float, retry_after: str = "") -> None:
        """Pause after the request sent at `turn` failed. Those that were under way together count as one error."""
        now = monotonic()
        if turn >= self._last_setback:
            self._setbacks += 1
            self._last_setback = now
        asked = seconds_asked(retry_after)
        backoff = min(max(self._delay, _SHORTEST_BACKOFF) * 2**self._setbacks, _LONGEST_BACKOFF)
        self._paused_until = max(self._paused_until, now + max(asked, backoff))
        if asked > LONGEST_WAIT:
            self._closed = "the site asks us to come back later"
        elif self._setbacks >= _SETBACKS_BORNE:
            self._closed = "the site keeps failing"


def seconds_asked(retry_after: str) -> float:
    """The wait that a Retry-After header names, in seconds or as a date."""
    if retry_after.strip().isdecimal():
        return float(retry_after)
    try:
        moment = parsedate_to_datetime(retry_after)
        return (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
    except (ValueError, OverflowError):
        return 0.0
