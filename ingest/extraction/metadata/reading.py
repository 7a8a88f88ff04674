"""What a page says about its article, each field from its best source."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from itertools import islice
from typing import Any

from turbohtml import Element

from themecrawl.ingest.addresses import without_tracking
from themecrawl.ingest.extraction.metadata.bylines import author_candidates
from themecrawl.ingest.extraction.metadata.declared import Declared, is_page, plain, read_declared
from themecrawl.ingest.extraction.metadata.json_ld import Thing, listed, term, types_of
from themecrawl.ingest.extraction.metadata.kinds import declared_kind
from themecrawl.ingest.extraction.metadata.languages import declared_locale
from themecrawl.ingest.extraction.metadata.leads import find_summary
from themecrawl.ingest.extraction.metadata.microdata import with_microdata
from themecrawl.ingest.extraction.metadata.publication import date_candidates
from themecrawl.ingest.extraction.metadata.ranking import Candidate, best
from themecrawl.ingest.extraction.metadata.titles import site_keys, title_candidates
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.labels import fold
from themecrawl.ingest.records import ArticleKind

_KEYWORD_MARK = re.compile(r"[,;|、，]")
_MAX_TOPICS = 50


@dataclass(frozen=True, slots=True)
class Metadata:
    """The fields are named as in `Article`."""

    title: str = ""
    published: datetime | date | None = None
    summary: str = ""
    authors: tuple[str, ...] = ()
    topics: tuple[str, ...] = ()
    language: str | None = None
    canonical_url: str | None = None
    paywalled: bool = False
    mining_reserved: bool = False
    kind: ArticleKind = ArticleKind.ARTICLE
    sources: Mapping[str, str] = field(default_factory=dict)
    headline: Element | None = None
    """The element that shows the title."""
    lead: tuple[Element, ...] = ()
    """The elements that show the summary as a lead set apart from the body."""
    types: frozenset[str] = frozenset()
    """What the page declares itself to be: schema.org types and og:type, in lower case."""
    article_body: str = ""
    """The text that JSON-LD gives."""


def read_metadata(page: Page) -> Metadata:
    declared = with_microdata(read_declared(page), page)
    locale = declared_locale(page, declared)
    sites = site_keys(page, declared)
    title = best("title", title_candidates(page, declared, sites))
    start = starting_place(page, title)
    summary = find_summary(page, declared, title.value if title else "", start)
    found: dict[str, Candidate[Any] | None] = {
        "title": title,
        "published": best("published", date_candidates(page, declared, start, locale.value if locale else None)),
        "summary": Candidate(summary.value, summary.source) if summary else None,
        "authors": best("authors", author_candidates(page, declared, start, sites)),
        "topics": _topics(declared),
        "language": Candidate(locale.value[:2], locale.source) if locale else None,
        "canonical_url": _canonical(page, declared),
        "paywalled": _flag(_paywall_marks(declared)),
        "kind": declared_kind(page, declared, title.value if title else ""),
        "mining_reserved": _flag(_reservations(declared)),
    }
    chosen = {name: candidate for name, candidate in found.items() if candidate and candidate.value}
    body = declared.article.get("articleBody")
    kinds = [kind for thing in declared.things for kind in types_of(thing)]
    return Metadata(
        **{name: candidate.value for name, candidate in chosen.items()},
        sources={name: candidate.source for name, candidate in chosen.items()},
        headline=next(_showing(page, [title.place] if title and title.place is not None else []), None),
        lead=tuple(_showing(page, summary.places if summary else ())),
        types=frozenset((*kinds, *(kind.lower() for kind, _ in declared.tagged("og:type")))),
        article_body=body if isinstance(body, str) else "",
    )


def starting_place(page: Page, title: Candidate[str] | None) -> int:
    """The block where the article begins: its headline, or else the first long text."""
    if title and title.place is not None:
        return title.place
    blocks, boxes = page.layout.blocks, page.layout.boxes
    headings = (place for place, block in enumerate(blocks) if boxes[block.box].tag == "h1" and not block.linked)
    prose = (max(place - 3, 0) for place, block in enumerate(blocks) if len(block.text) - block.linked > 200)
    return next(headings, None) or next(prose, 0)


def _showing(page: Page, places: Iterable[int]) -> Iterator[Element]:
    """The element that holds each block, unless it holds the article's text too."""
    for place in places:
        block = page.layout.blocks[place]
        holders = (element for element in (page.layout.boxes[block.box], block.opener) if element is not None)
        yield from islice((box for box in holders if len(box.text.split()) < len(block.text.split()) + 10), 1)


def _topics(declared: Declared) -> Candidate[tuple[str, ...]] | None:
    """The section first, then the keywords."""
    stated = [*declared.stated("articleSection"), *declared.tagged("article:section", "parsely-section")]
    tags = [(plain(text), "meta article:tag") for text in declared.meta.get("article:tag", ())[:_MAX_TOPICS]]
    keywords = declared.tagged("news_keywords", "keywords", "dc.subject", "dcterms.subject", "parsely-tags")
    stated += [*declared.stated("keywords"), *tags] or list(keywords)[:1]
    topics: dict[str, str] = {}
    for text, _ in stated[:_MAX_TOPICS]:
        for topic in map(str.strip, _KEYWORD_MARK.split(text)[:_MAX_TOPICS]):
            if 0 < len(topic) < 80:
                topics.setdefault(fold(topic), topic)
    return Candidate(tuple(topics.values())[:_MAX_TOPICS], stated[0][1]) if stated else None


def _canonical(page: Page, declared: Declared) -> Candidate[str] | None:
    for href, source in ((declared.canonical, "link canonical"), (declared.meta.get("og:url", [""])[0], "meta og:url")):
        if url := page.absolute(href):
            return Candidate(without_tracking(url), source)
    return None


def _flag(sources: Iterable[str]) -> Candidate[bool] | None:
    return next((Candidate(True, source) for source in sources), None)


def _is_free(thing: Thing) -> bool | None:
    """None if the thing does not say."""
    for value in listed(thing.get("isAccessibleForFree")):
        stated = value.get("@value", value.get("@id")) if isinstance(value, dict) else value
        if stated is not None:
            return term(str(stated)) not in ("false", "0", "no")
    return None


def _parts(thing: Thing, declared: Declared) -> Iterator[Thing]:
    """What the thing has as parts, whether it describes them itself or refers to them."""
    for part in listed(thing.get("hasPart")):
        reference = part.get("@id") if isinstance(part, dict) else part
        if isinstance(part, dict):
            yield part
        if reference:
            yield from (other for other in declared.things if other.get("@id") == reference)


def _paywall_marks(declared: Declared) -> Iterator[str]:
    """The article's own flag decides. Without one, a paid part or a paid page counts."""
    free = _is_free(declared.article)
    if free is None:
        reference = declared.article.get("@id")
        wholes = [thing for thing in declared.things if is_page(thing) or (reference and thing.get("@id") == reference)]
        parts = [part for whole in (declared.article, *wholes) for part in _parts(whole, declared)]
        free = False not in map(_is_free, (*wholes, *parts))
    if not free:
        yield f"{declared.syntax} isAccessibleForFree"
    yield from (source for tier, source in declared.tagged("article:content_tier") if tier.lower() == "locked")


def _reservations(declared: Declared) -> Iterator[str]:
    """TDMRep's meta tag, where 1 reserves the rights, and `noai` among the directives for robots."""
    yield from (source for value, source in declared.tagged("tdm-reservation") if value == "1")
    for name in ("robots", "x-robots-tag", "themecrawl"):
        directives = " ".join(declared.meta.get(name, ())).lower()
        if "noai" in re.split(r"[\s,;]+", directives):
            yield f"meta {name}"
