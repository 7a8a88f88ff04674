"""Publishers' reservations against text and data mining, and the purpose that sets them aside."""

from enum import StrEnum

from themecrawl.ingest.errors import ThemecrawlError

RESERVED = "mining reserved"
"""The reason with which such an article is refused."""

HEADER = "tdm-reservation"


class Purpose(StrEnum):
    """What the user declares the texts to be for."""

    RESEARCH = "research"


def declared(purpose: str | None) -> Purpose | None:
    try:
        return Purpose(purpose.strip().lower()) if purpose else None
    except ValueError:
        raise ThemecrawlError(f'The purpose is {purpose!r}. The only one to declare is "research".') from None
