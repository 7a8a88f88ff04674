"""Judges what earlier runs have stored, so that this one fetches again what a bad hour has spoiled."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from themecrawl.ingest.assembly.evidence import Evidence, weigh
from themecrawl.ingest.extraction.listings.theme_links import read_theme_links
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.extraction.truncation import breaks_off
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.crawls import mending, own_links
from themecrawl.ingest.library.crawls.captures import packed_pages, unpacked
from themecrawl.ingest.library.crawls.mending import MANY, SUSPECT, SUSPECTED_WALL, StoredAddress
from themecrawl.ingest.library.database import batches
from themecrawl.ingest.records import Article, ArticleKind, Collection, Theme
from themecrawl.spiders.crawl.belief.articles import GOOD_ECHO, PLAIN_FIT, POOR_FIT, SHORTEST_WALL

_PAGES_IN_MEMORY = 50


@dataclass(frozen=True, slots=True)
class _Examined:
    stored: StoredAddress
    evidence: Evidence
    breaks_off: bool
    theme_links: tuple[Theme, ...] | None
    """None if it has no stored page."""


def mark_suspects(library: Library, site: str) -> None:
    """Judge once what was stored without evidence, and look on every run for one text under many headlines."""
    with library.writing() as connection:
        unjudged = mending.unjudged(connection, site)
        if unjudged:
            mending.merge_session_twins(connection, site)
            _judge(library, mending.unjudged(connection, site))
        repeated = mending.repeated_texts(connection, site)
        articles = _articles(library, repeated)
        walls = [stored.address_id for stored in repeated if _is_wall(articles[stored.resource_id])]
        mending.suspect(connection, walls, SUSPECTED_WALL)


def _judge(library: Library, unjudged: list[StoredAddress]) -> None:
    findings = [finding for batch in batches(unjudged, _PAGES_IN_MEMORY) for finding in _examine(library, batch)]
    distinct = {finding.stored.url: finding for finding in findings}.values()
    addresses_of = Counter(finding.stored.resource_id for finding in distinct)
    copies = Counter(finding.evidence.body_digest for finding in distinct)
    suspects = defaultdict(list)
    links = {}
    digests = {}
    for finding in findings:
        stored = finding.stored
        is_crawled = finding.theme_links is not None
        digests[stored.address_id] = finding.evidence.body_digest if is_crawled else ""
        fit = 1.0 if finding.evidence.fit is None else finding.evidence.fit
        is_loose_copy = fit < PLAIN_FIT and copies[finding.evidence.body_digest] > 1
        if fit < POOR_FIT and addresses_of[stored.resource_id] >= MANY:
            suspects[SUSPECTED_WALL].append(stored.address_id)
        elif fit < POOR_FIT or is_loose_copy or addresses_of[stored.resource_id] > 1 or finding.breaks_off:
            suspects[SUSPECT].append(stored.address_id)
        else:
            links[stored.address_id] = finding.theme_links or ()
    with library.writing() as connection:
        mending.note_digests(connection, digests)
        for batch in batches(links.items()):
            own_links.keep_links(connection, dict(batch))
        for reason, address_ids in suspects.items():
            mending.suspect(connection, address_ids, reason)


def _examine(library: Library, batch: list[StoredAddress]) -> Iterator[_Examined]:
    articles = _articles(library, batch)
    pages = _pages(library, list(articles))
    for stored in batch:
        article = articles[stored.resource_id]
        own_pages = pages.get(stored.resource_id, [])
        links = read_theme_links(own_pages[0], article) if own_pages else None
        yield _Examined(stored, weigh(article, stored.url, stored.title), any(map(breaks_off, own_pages)), links)


def _articles(library: Library, addresses: list[StoredAddress]) -> dict[int, Article]:
    numbers = {stored.resource_id for stored in addresses}
    if not numbers:
        return {}
    return {resource.number: resource.article for resource in library.load(numbers, Collection.ARTICLES)}


def _pages(library: Library, numbers: list[int]) -> dict[int, list[Page]]:
    return {
        number: [Page(page.body, page.url, page.content_type) for page in unpacked(pages)]
        for number, pages in packed_pages(library, numbers).items()
    }


def _is_wall(article: Article) -> bool:
    echo = weigh(article, article.url, None).echo or 0
    return article.kind is ArticleKind.ARTICLE and len(article.text) >= SHORTEST_WALL and echo < GOOD_ECHO
