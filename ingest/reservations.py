"""Publishers' reservations against text and data mining, and the purpose that sets them aside."""

from collections.abc import Iterable
from enum import StrEnum

from themecrawl.ingest.errors import ThemecrawlError

RESERVED = "mining reserved"
"""The reason with which such an article is refused."""

HEADER = "tdm-reservation"

AGENT = "themecrawl"
"""The name by which sites address us."""


class Purpose(StrEnum):
    """What the user declares the texts to be for."""

    RESEARCH = "research"


def declared(purpose: str | None) -> Purpose | None:
    try:
        return Purpose(purpose.strip().lower()) if purpose else None
    except ValueError:
        raise ThemecrawlError(f'The purpose is {purpose!r}. The only one to declare is "research".') from None


def says_no_ai(robots_headers: Iterable[bytes]) -> bool:
    """Whether an X-Robots-Tag header, for us or for all, has `noai`."""
    for header in robots_headers:
        addressee = AGENT
        for directive in header.decode("latin-1").lower().split(","):
            name, colon, value = (part.strip() for part in directive.partition(":"))
            if colon and not name.startswith(("max-", "unavailable_after")) and " " not in name:
                addressee = name
            if addressee in (AGENT, "*") and "noai" in (value or name).split():
                return True
    return False
