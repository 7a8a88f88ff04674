"""The page that is stored in place of a real one, for an article whose text came from an API or a feed."""

from datetime import datetime
from html import escape
from itertools import groupby

from themecrawl.ingest.dates import parse_date
from themecrawl.ingest.extraction.dom import children, xpath_texts
from themecrawl.ingest.extraction.page import Page, text_of
from themecrawl.ingest.records import Article, Kind, Paragraph, RawPage, storable

MADE_FROM = "themecrawl-made-from"
"""The meta tag that marks such a page, and names its source."""

_OPENING = b"<!DOCTYPE html>\n<!-- themecrawl made this page from the site's API or feed. The site did not send it. -->"
_TAGS = {Kind.PARAGRAPH: "p", Kind.HEADING: "h2", Kind.QUOTE: "blockquote", Kind.ITEM: "li"}
_KINDS = {tag: kind for kind, tag in _TAGS.items()}


def make_page(article: Article, source: str, fetched: datetime) -> RawPage:
    """A page that reads back as this article. `source` is such as "WordPress API"."""
    tags = [
        (MADE_FROM, source),
        ("description", article.summary),
        ("article:published_time", article.published.isoformat() if article.published else ""),
        *(("author", name) for name in article.authors),
        *(("article:tag", topic) for topic in article.topics),
    ]
    lines = ["", f'<html lang="{escape(article.language or "")}">', '<head><meta charset="utf-8">']
    lines.append(f"<title>{escape(article.title)}</title>")
    lines += [f'<meta name="{name}" content="{escape(value)}">' for name, value in tags if value]
    if article.canonical_url:
        lines.append(f'<link rel="canonical" href="{escape(article.canonical_url)}">')
    lines.append(f"</head><body><article><h1>{escape(article.title)}</h1>")
    if article.has_lead:
        lines.append(f'<p class="lead">{escape(article.summary)}</p>')
    for _, paragraphs in groupby(article.content, key=lambda paragraph: paragraph.page):
        lines += ["<section>", *map(_markup, paragraphs), "</section>"]
    lines.append("</article></body></html>")
    body = _OPENING + storable("\n".join(lines)).encode()
    return RawPage(article.url, body, fetched, "text/html; charset=utf-8")


def is_made(body: bytes) -> bool:
    return body.startswith(_OPENING)


def read_made_page(page: Page) -> Article | None:
    """The article from which `make_page` made the page; None for any other page."""
    if not is_made(page.utf8):
        return None

    def stated(name: str) -> tuple[str, ...]:
        return tuple(map(text_of, xpath_texts(page.dom, f"//meta[@name='{name}']/@content")))

    content = [
        Paragraph(block.text, _KINDS.get(block.tag, Kind.PARAGRAPH), number)
        for number, section in enumerate(page.dom.iter_elements("section"), 1)
        for block in children(section)
    ]
    canonical = page.dom.select_one("head > link")
    title = page.dom.select_one("h1")
    fields = ("title", "published", "summary", "authors", "topics", "language", "content")
    return Article(
        url=page.url,
        title=title.text if title else "",
        published=next(map(parse_date, stated("article:published_time")), None),
        summary="".join(stated("description")),
        authors=stated("author"),
        topics=stated("article:tag"),
        language=page.dom.attr("lang") or None,
        content=tuple(content),
        canonical_url=None if canonical is None else canonical.attr("href"),
        sources=dict.fromkeys(fields, "".join(stated(MADE_FROM))),
        has_lead=bool(page.dom.select_one("p.lead")),
    )


def _markup(paragraph: Paragraph) -> str:
    tag = _TAGS[paragraph.kind]
    return f"<{tag}>{escape(paragraph.text, quote=False)}</{tag}>"
