"""Articles, their raw pages, and the resources that a library stores."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from enum import StrEnum

from themecrawl.ingest.records.listings import Theme

_UNSTORABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def storable(text: str) -> str:
    """The text with a space for each character that XML, UTF-8 or PostgreSQL cannot hold."""
    return text if text.isprintable() else _UNSTORABLE.sub(" ", text)


class Kind(StrEnum):
    """What a paragraph is."""

    PARAGRAPH = "paragraph"
    HEADING = "heading"
    QUOTE = "quote"
    ITEM = "item"


class ArticleKind(StrEnum):
    """What a page declares itself to be."""

    ARTICLE = "article"
    VIDEO = "video"
    GALLERY = "gallery"
    PODCAST = "podcast"
    LIVE_BLOG = "live-blog"


class Collection(StrEnum):
    """The two parts of a library. Each has its own tree."""

    ARTICLES = "articles"
    BOOKMARKS = "bookmarks"


class Split(StrEnum):
    """A part of a corpus."""

    TRAIN = "train"
    VALIDATION = "validation"
    TEST = "test"


@dataclass(frozen=True, slots=True)
class Paragraph:
    text: str
    kind: Kind = Kind.PARAGRAPH
    page: int = 1

    @property
    def marked(self) -> str:
        """The text behind Markdown's mark for its kind."""
        return {Kind.HEADING: "## ", Kind.QUOTE: "> ", Kind.ITEM: "- "}.get(self.kind, "") + self.text


@dataclass(frozen=True, slots=True)
class Article:
    """What one page, or a joined sequence of pages, says."""

    url: str = ""
    title: str = ""
    published: datetime | date | None = None
    summary: str = ""
    authors: tuple[str, ...] = ()
    topics: tuple[str, ...] = ()
    """The page's own section and keywords: never labels, and never trained on."""
    language: str | None = None
    content: tuple[Paragraph, ...] = ()
    canonical_url: str | None = None
    next_url: str | None = None
    single_page_url: str | None = None
    paywalled: bool = False
    """The publisher marks it as paid, whether or not the text is whole."""
    cut_short: bool = False
    """Only the beginning of the text is there."""
    mining_reserved: bool = False
    wrapper: str | None = None
    """The name of the plugin that was in charge."""
    sources: Mapping[str, str] = field(default_factory=dict)
    """Where each field's value came from."""
    unmatched: tuple[str, ...] = ()
    """The fields that the plugin declares and should have found, but left to the fallback."""
    has_lead: bool = False
    """The summary is the lead that stands above the paragraphs, and not only a description in the markup."""
    kind: ArticleKind = ArticleKind.ARTICLE
    theme_links: tuple[Theme, ...] = field(default=(), compare=False)
    """The themes to which the page itself links, as evidence for a crawl. A library does not read them back."""

    @property
    def paragraphs(self) -> list[str]:
        return [paragraph.text for paragraph in self.content]

    @property
    def text(self) -> str:
        """The running text as a reader meets it: the lead, if there is one, and then the paragraphs."""
        return "\n\n".join([self.summary, *self.paragraphs] if self.has_lead else self.paragraphs)

    @property
    def day(self) -> date | None:
        """The day of publication where the publisher is."""
        return self.published.date() if isinstance(self.published, datetime) else self.published


@dataclass(frozen=True, slots=True)
class RawPage:
    """A response as it arrived."""

    url: str
    body: bytes
    fetched: datetime
    content_type: str = "text/html"


@dataclass(frozen=True, slots=True)
class Resource:
    """An article with its labels: what a library stores. Its identity is its address, or else `source` and `id`."""

    article: Article
    labels: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    source: str = ""
    id: str = ""
    split: Split | None = None
    """The part that it came with."""
    stemmed: bool = False
    """The text came as stems, and is not stemmed again."""
    pages: tuple[RawPage, ...] = ()
    """Stored with the resource, but read back only by `Library.pages`."""
    number: int = 0
    """Its row in the library that it was read from."""
    background: bool = False
    """It is known to belong to no theme, and so is an example of "none of these"."""
