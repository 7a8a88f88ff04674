"""Judges what earlier runs have stored, so that this one fetches again what a bad hour has spoiled."""

from collections import Counter, defaultdict

from themecrawl.ingest.assembly.evidence import weigh
from themecrawl.ingest.extraction.listings.theme_links import read_theme_links
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.extraction.truncation import breaks_off
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.crawls import mending, own_links
from themecrawl.ingest.library.crawls.captures import packed_pages, unpacked
from themecrawl.ingest.library.crawls.mending import MANY, SUSPECT, SUSPECTED_WALL, StoredAddress
from themecrawl.ingest.library.database import batches
from themecrawl.ingest.records import Article, Collection
from themecrawl.spiders.crawl.belief.articles import GOOD_ECHO, POOR_FIT

_SHORTEST_WALL = 100
"""Briefs below this many characters may well be alike."""


def mark_suspects(library: Library, site: str) -> None:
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
    """Take the evidence from the stored pages, their own links included."""
    addresses_of = Counter(stored.resource_id for stored in unjudged)
    for batch in batches(unjudged, 50):
        articles = _articles(library, batch)
        pages = _pages(library, list(articles))
        digests = {}
        links = {}
        suspects = defaultdict(list)
        for stored in batch:
            article = articles[stored.resource_id]
            own_pages = pages.get(stored.resource_id, [])
            evidence = weigh(article, stored.url, stored.title)
            digests[stored.address_id] = evidence.body_digest if own_pages else ""
            is_misfit = evidence.fit is not None and evidence.fit < POOR_FIT
            if is_misfit and addresses_of[stored.resource_id] >= MANY:
                suspects[SUSPECTED_WALL].append(stored.address_id)
            elif is_misfit or addresses_of[stored.resource_id] > 1 or any(map(breaks_off, own_pages)):
                suspects[SUSPECT].append(stored.address_id)
            elif own_pages:
                links[stored.address_id] = read_theme_links(own_pages[0], article)
        with library.writing() as connection:
            mending.note_digests(connection, digests)
            own_links.keep_links(connection, links)
            for reason, address_ids in suspects.items():
                mending.suspect(connection, address_ids, reason)


def _articles(library: Library, addresses: list[StoredAddress]) -> dict[int, Article]:
    numbers = {stored.resource_id for stored in addresses}
    return (
        {resource.number: resource.article for resource in library.load(numbers, Collection.ARTICLES)}
        if numbers
        else {}
    )


def _pages(library: Library, numbers: list[int]) -> dict[int, list[Page]]:
    return {
        number: [Page(page.body, page.url, page.content_type) for page in unpacked(pages)]
        for number, pages in packed_pages(library, numbers).items()
    }


def _is_wall(article: Article) -> bool:
    return len(article.text) >= _SHORTEST_WALL and weigh(article, article.url, None).echo < GOOD_ECHO
