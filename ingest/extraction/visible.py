"""The text of a page that need not be an article, such as a bookmarked tool's home page."""

from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.records import Paragraph


def visible_text(page: Page) -> tuple[Paragraph, ...]:
    """Everything that a reader sees but menus, controls and footers, each text once."""
    paragraphs = map(page.layout.paragraph, page.layout.blocks)
    return tuple({paragraph.text: paragraph for paragraph in paragraphs if paragraph.text}.values())
