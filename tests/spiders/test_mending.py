"""What a crawler that believes every page has left in a library is mended by the next crawl."""

from contextlib import contextmanager

import pytest

from tests.spiders.gazette import Gazette, bad_hours
from tests.spiders.newsroom import labels
from themecrawl import check
from themecrawl.ingest.assembly import articles, listings
from themecrawl.ingest.library.schema import crawls
from themecrawl.spiders.crawl.belief import listings as listing_belief
from themecrawl.spiders.crawl.belief.articles import ArticleJudge
from themecrawl.spiders.crawl.sites.first_pages import FirstPages


@pytest.fixture
def site():
    with Gazette() as server:
        yield server


@contextmanager
def credulous(library):
    """Crawls believe everything, and leave no evidence, as in a library of format 0001."""

    async def no_doubt(*_):
        return None

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ArticleJudge, "doubt", lambda *_: None)
        patch.setattr(listing_belief, "doubt_first_page", lambda *_: None)
        patch.setattr(FirstPages, "_doubt_further", no_doubt)
        patch.setattr(articles, "breaks_off", lambda _: False)
        patch.setattr(listings, "without_sessions", list)
        patch.setattr("themecrawl.spiders.crawl.crawl.mark_suspects", lambda *_: None)
        yield
    with library.writing() as connection:
        connection.execute(crawls.listings.update().values(unverified=True, name=None, last_url=None, ordering=None))
        connection.execute(crawls.addresses.update().values(body_digest=None, title=None, attempts=0))


@pytest.mark.parametrize(
    "name",
    [
        "a wall",
        "a wall under each headline",
        "a redirect to a wall",
        "one story for all",
        "stories that break off",
        "one theme not found, with teasers",
        "session ids",
    ],
)
def test_the_next_crawl_mends_the_damage(library, site, name):
    with credulous(library):
        for _ in range(2):
            site.crawl(library, bad_hours(site)[name])
    assert site.wrong(library)
    site.crawl(library)
    assert (site.wrong(library), site.missing(library)) == ([], [])
    assert check(library).is_sound


def test_labels_from_the_front_page_are_taken_back(any_library, site):
    with credulous(any_library):
        site.crawl(any_library)
        site.crawl(any_library, bad_hours(site)["themes redirect to the front"])
    assert site.wrong(any_library)
    site.crawl(any_library)
    assert (site.wrong(any_library), site.missing(any_library)) == ([], [])


def test_a_sound_library_keeps_its_labels_and_costs_no_article_request(library, site):
    with credulous(library):
        site.crawl(library, label="Mine")
    before = labels(library)
    site.visits.clear()
    site.crawl(library)
    assert (labels(library), site.asked("/story")) == (before, [])
