"""Why an address gave no page."""

from themecrawl.ingest.errors import ThemecrawlError

BREAKS_OFF = "the page breaks off"
STOPPED = "the crawl was stopped"


class Failure(ThemecrawlError):
    """The address gave no page this time. A later run may have more luck."""

    def __init__(self, url: str, reason: str) -> None:
        super().__init__(url, reason)
        self.url, self.reason = url, reason

    def __str__(self) -> str:
        return f"Cannot fetch {self.url}: {self.reason}."


class Interrupted(Failure):
    """The connection failed, and is worth another try at once."""


class Missing(Failure):
    """The server answered, but has no such page for us."""

    @property
    def status(self) -> int | None:
        """The HTTP status, if that was the reason."""
        code = self.reason.removeprefix("HTTP ")[:3]
        return int(code) if code.isdecimal() else None


class Disbelieved(Failure):
    """The server sent a page, but the evidence says that it is not the one asked for."""


class Declined(Failure):
    """A rule of ours, or of the site's, stands against fetching it."""


class Postponed(Failure):
    """The whole site is left alone for the rest of this run, so the address itself was not tried."""
