"""The errors that a user can act on. The command line shows them without a traceback."""

from enum import StrEnum


class ThemecrawlError(Exception):
    """Its message names the cause and the way out."""


class Refusal(StrEnum):
    """Why a page is no article."""

    LISTING = "listing"
    CONSENT_WALL = "consent wall"
    ERROR_PAGE = "error page"
    NO_TEXT = "no text"
    NOT_HTML = "not HTML"
    TOO_LARGE = "too large"


class NotAnArticle(ThemecrawlError):
    """The page holds no article, for the given reason."""

    def __init__(self, reason: Refusal, url: str = "") -> None:
        super().__init__(reason, url)
        self.reason, self.url = reason, url

    def __str__(self) -> str:
        return f"{self.url or 'The page'} is not an article: {self.reason}."


class BrokenPage(ThemecrawlError):
    """The markup ends in the middle of the page."""


def extraction_failed(error: Exception) -> str:
    """The reason to give for a page on which extraction itself broke. One such page never stops the rest."""
    return f"extraction failed ({type(error).__name__}: {error!s:.200})"
