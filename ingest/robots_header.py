"""Reads the X-Robots-Tag header of a response, whether live or archived."""

from collections.abc import Iterable

AGENT = "themecrawl"
"""The name by which sites address us."""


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
