"""Assembles an article: field by field the site's plugin comes first, then what works on any site."""

from dataclasses import replace
from typing import Any

from themecrawl.ingest.addresses import without_tracking
from themecrawl.ingest.errors import NotAnArticle, Refusal
from themecrawl.ingest.extraction.blocks import legible, one_line
from themecrawl.ingest.extraction.body.model import BodyModel, shipped_model
from themecrawl.ingest.extraction.body.notices import is_player_notice
from themecrawl.ingest.extraction.body.reading import Body, read_body, scripted_body
from themecrawl.ingest.extraction.body.theme_boxes import without_theme_boxes
from themecrawl.ingest.extraction.body.verdict import Verdict
from themecrawl.ingest.extraction.content_types import is_html
from themecrawl.ingest.extraction.listings.theme_links import read_theme_links
from themecrawl.ingest.extraction.metadata.paywalls import is_cut_short, without_prompts
from themecrawl.ingest.extraction.metadata.reading import Metadata, read_metadata
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.extraction.pagination.next_pages import continuation
from themecrawl.ingest.extraction.refusals import refusal_of
from themecrawl.ingest.labels import fold
from themecrawl.ingest.records import Article, ArticleKind, Paragraph
from themecrawl.ingest.systems.made_pages import read_made_page
from themecrawl.ingest.wrappers.reading import Reading
from themecrawl.ingest.wrappers.registry import Registry

MAX_BLOCKS = 120_000

_DESCRIPTORS = ("title", "published", "summary", "authors", "topics", "paywalled")


def read_article(page: Page, registry: Registry | None = None, model: BodyModel | None = None) -> Article:
    """The page's article. Raises `NotAnArticle`, with the reason, if it has none."""
    if made := read_made_page(page):
        return made
    if not is_html(page):
        raise NotAnArticle(Refusal.NOT_HTML, page.url)
    reading = registry.read_article(page) if registry else Reading()
    metadata = read_metadata(page)
    described: dict[str, Any] = {name: getattr(reading, name) or getattr(metadata, name) for name in _DESCRIPTORS}
    body = _plugin_body(page, reading, metadata) or _generic_body(page, reading, metadata, model or shipped_model())
    content = without_prompts(body.content)
    summary = described["summary"]
    cut_short = reading.paywalled or is_cut_short(page.layout, content, summary, metadata.paywalled)
    has_lead = _is_shown(page, reading.summary) if reading.summary else bool(metadata.lead)
    # A stub behind a paywall and a video have a title and a summary, and may have nothing else.
    may_be_empty = (cut_short and summary) or (metadata.kind is not ArticleKind.ARTICLE and described["title"])
    if not content and not may_be_empty:
        if not has_lead:
            raise NotAnArticle(Refusal.NO_TEXT, page.url)
        # A single paragraph looks like a lead, but is the whole story.
        content = (Paragraph(summary),)
        body = Body(content, "lead")
        described["summary"] = ""
        has_lead = False
    next_url, single_page_url = continuation(page, metadata.canonical_url, metadata.headline)
    links: dict[str, Any] = {
        "next_url": reading.next_link(page, next_url),
        "single_page_url": reading.single_page_url or single_page_url,
    }
    sources = {name: "links" for name, url in links.items() if url} | dict(metadata.sources) | dict(reading.sources)
    article = Article(
        url=without_tracking(page.url),
        language=metadata.language,
        content=content,
        canonical_url=metadata.canonical_url,
        kind=metadata.kind,
        cut_short=cut_short,
        mining_reserved=metadata.mining_reserved,
        wrapper=reading.wrapper,
        sources=sources | {"content": body.source},
        unmatched=reading.unmatched,
        has_lead=has_lead,
        **described | links,
    )
    return _with_theme_links(page, article, keep_topics=bool(reading.topics))


def _with_theme_links(page: Page, article: Article, keep_topics: bool) -> Article:
    """The article with the themes that it links to. Their names follow its declared topics."""
    links = read_theme_links(page, article)
    if not links or keep_topics:
        return replace(article, theme_links=links)
    topics = {fold(topic): topic for topic in article.topics}
    for link in links:
        for name in (*link.parents, link.name):
            topics.setdefault(fold(name), name)
    sources = {"topics": "theme links", **article.sources}
    return replace(article, theme_links=links, topics=tuple(topics.values()), sources=sources)


def _plugin_body(page: Page, reading: Reading, metadata: Metadata) -> Body | None:
    if not reading.content:
        return None
    repeats = (metadata.title, metadata.summary if metadata.lead and not reading.summary else "")
    paragraphs = without_theme_boxes(reading.content, page.layout)
    kept = (paragraph for paragraph in paragraphs if not is_player_notice(paragraph.text))
    content = tuple(paragraph for paragraph in kept if one_line(paragraph.text) not in repeats)
    return Body(content, reading.sources["content"]) if content else None


def _generic_body(page: Page, reading: Reading, metadata: Metadata, model: BodyModel) -> Body:
    remainder = reading.remainder(page)
    if remainder is not page:
        page = remainder
        metadata = read_metadata(remainder)
    body = Body()
    refusal = None
    if len(page.layout.blocks) > MAX_BLOCKS:
        raise NotAnArticle(Refusal.TOO_LARGE, page.url)
    if page.layout.blocks:
        verdict = Verdict.on(page, metadata, model)
        # Behind a paywall that the plugin knows, the teasers around a stub do not make it a listing.
        refusal = None if reading.paywalled else refusal_of(page, metadata, verdict)
        body = body if refusal else read_body(page, metadata, verdict)
    if not reading.paywalled:
        body = scripted_body(page, metadata, body) or body
    if refusal and body.length < 500:
        raise NotAnArticle(refusal, page.url)
    repeats = (reading.title, reading.summary)
    if not any(repeats):
        return body
    return replace(
        body, content=tuple(paragraph for paragraph in body.content if one_line(paragraph.text) not in repeats)
    )


def _is_shown(page: Page, text: str) -> bool:
    return any(legible(block.text) == text for block in page.layout.blocks)
