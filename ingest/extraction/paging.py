"""Where an article goes on."""

from themecrawl.ingest.extraction.page import Page


def continuation(page: Page) -> tuple[str | None, str | None]:
    """The addresses of the article's next page and of its single-page view."""
    return None, None
