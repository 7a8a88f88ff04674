import json
from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays

from themecrawl import Article, Library, Resource, Theme, export, import_files, merge_labels
from themecrawl.ingest.library.crawls.coverage import unknown_pairs
from themecrawl.ingest.library.crawls.frontier import enlist
from themecrawl.ingest.library.crawls.own_links import keep_links
from themecrawl.ingest.library.packing import Link
from themecrawl.ingest.library.schema.crawls import listings
from themecrawl.ingest.masks import UnknownPairs

LABELS = ["Sport", "Energy", "Imported"]
ARTICLES = {
    "a.example/covered": (date(2026, 3, 10), ["Energy"], []),
    "a.example/first-day": (date(2026, 3, 1), [], []),
    "a.example/too-old": (date(2026, 2, 28), ["Energy"], ["Sport"]),
    "a.example/too-old-but-listed": (date(2026, 2, 1), ["Sport"], []),
    "a.example/after-the-crawl": (date(2026, 4, 1), [], ["Sport", "Energy"]),
    "a.example/undated": (None, [], ["Sport"]),
    "b.example/no-such-theme": (date(2026, 3, 10), ["Sport"], ["Energy"]),
    "c.example/never-crawled": (date(2020, 1, 1), ["Imported"], []),
}
"""Each article's day, its labels, and those that are unknown for it."""


@pytest.fixture
def crawled(any_library):
    any_library.add(
        Resource(Article(f"https://{name}", name, day), tuple(labels)) for name, (day, labels, _) in ARTICLES.items()
    )
    themes = [("a.example", "Sport", False), ("a.example", "Energy", True), ("b.example", "Sport", False)]
    with any_library.writing() as connection:
        for site, label, exhausted in themes:
            days = {"covered_from": date(2026, 3, 1), "covered_until": date(2026, 3, 31), "exhausted": exhausted}
            folder = any_library.tree().lookup(label)
            connection.execute(listings.insert().values(url=site + label, site=site, folder_id=folder.id, **days))
    return any_library


def unknown(library, fewest_negatives=0, labels=LABELS):
    mask = unknown_pairs(library, library.numbers(), labels, fewest_negatives)
    return mask and [[label for label, is_set in zip(labels, row, strict=True) if is_set] for row in mask.toarray()]


def test_a_label_is_unknown_outside_its_days_and_sites(crawled):
    assert unknown(crawled) == [expected for *_, expected in ARTICLES.values()]


def test_a_label_with_too_few_known_negatives_is_not_masked(crawled):
    crawled.correct(2, add=["Sport"])
    assert {label for row in unknown(crawled, 4) for label in row} == {"Energy"}
    assert unknown(crawled, 20) is None


def test_what_a_person_rejected_is_known(crawled):
    crawled.correct(3, remove=["Sport"])
    assert unknown(crawled)[2] == []


def test_an_article_s_own_links_tell_where_a_site_s_articles_name_their_themes_in_full(crawled):
    with crawled.writing() as connection:
        [address] = enlist(connection, [Link.to("https://a.example/too-old")], local=False)
        keep_links(connection, {address.id: [Theme("Energy", "https://a.example/tag/energy")]})
        assert unknown(crawled)[2] == ["Sport"]
        connection.execute(listings.update().values(named_by_articles=True))
    assert (unknown(crawled)[2], unknown(crawled)[4]) == ([], ["Sport", "Energy"])


def test_without_listings_nothing_is_unknown(library):
    library.add([Resource(Article("https://a.example/1"), ("Sport",))])
    assert unknown(library) is None


def test_the_mask_travels_with_an_export_and_follows_edits(crawled, tmp_path):
    path = tmp_path / "a.jsonl"
    assert export(crawled, path).unknown_pairs == 5
    assert json.loads(path.read_text().splitlines()[2])["unknown_labels"] == ["Sport"]
    with Library(tmp_path / "other") as other:
        import_files(other, path)
        assert unknown(other) == unknown(crawled)
        merge_labels(other, "Sport", "Imported")
        assert unknown(other)[2] == ["Imported"]
    assert export(crawled, path, mask=False).unknown_pairs == 0


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=20)))
def test_packed_bits_behave_like_the_matrix(dense):
    mask = UnknownPairs.of(dense)
    assert (mask.shape, mask.count) == (dense.shape, dense.sum())
    assert np.array_equal(mask.take(slice(1, None)).toarray(), dense[1:])
    assert all(np.array_equal(mask.column(j), dense[:, j]) for j in np.arange(dense.shape[1]))
