"""Compares a post's real page with what its API or feed gave. Worker processes run `read_real_page`."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from themecrawl.ingest.assembly.articles import read_page
from themecrawl.ingest.errors import NotAnArticle
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.records import Article, Paragraph, RawPage
from themecrawl.ingest.systems.texts import LINK_BACK, PostText
from themecrawl.ingest.wrappers.registry import Registry

_NO_LETTER = re.compile(r"[\W_]+")
# A little text may differ: an e-mail address that the site disguises, or a box that changes with each request.
_MOST_WITHHELD = 0.1
_MOST_LACKING = 0.25


@dataclass(frozen=True, slots=True)
class RealPage:
    raw: RawPage
    article: Article | None
    shown: str
    """The letters of all its visible text."""
    is_reserved: bool


def read_real_page(raw: RawPage, registry: Registry, reserved: bool) -> RealPage:
    try:
        article = read_page(raw, registry, reserved)
    except NotAnArticle:
        article = None
    blocks = Page(raw.body, raw.url, raw.content_type).layout.blocks
    shown = _letters("".join(block.text for block in blocks))
    return RealPage(raw, article, shown, article.mining_reserved if article else reserved)


def conflict(text: PostText, pages: Sequence[RealPage], article: Article | None) -> str | None:
    """What these pages of a post say against taking any text of this site from the API or feed."""
    if any(page.is_reserved for page in pages):
        return "is reserved against mining"
    if article and (article.paywalled or article.cut_short):
        return "has a paywall"
    own = (paragraph for paragraph, style in zip(text.content, text.styles, strict=True) if style != LINK_BACK)
    if _share_missing(own, "".join(page.shown for page in pages)) > _MOST_WITHHELD:
        return "withholds some of the text"
    given = _letters("".join(paragraph.text for paragraph in text.content))
    has_more_pages = len(pages) > text.content[-1].page
    if article and (has_more_pages or _share_missing(article.content, given) > _MOST_LACKING):
        return "has more text"
    return None


def is_same_record(expected: Article | None, real: Article | None) -> bool:
    return expected is not None and real is not None and _record(expected) == _record(real)


def _record(article: Article) -> tuple[object, ...]:
    """The order of topics does not count, since each theme of a system has its own."""
    published = article.published.isoformat() if article.published else None
    described = (article.title, published, article.summary, article.has_lead, article.authors, set(article.topics))
    return (*described, article.language, article.kind, article.canonical_url, article.content)


def _share_missing(paragraphs: Iterable[Paragraph], letters: str) -> float:
    texts = [_letters(paragraph.text) for paragraph in paragraphs]
    return sum(len(text) for text in texts if text not in letters) / max(sum(map(len, texts)), 1)


def _letters(text: str) -> str:
    return _NO_LETTER.sub("", text)
