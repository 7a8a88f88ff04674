from datetime import date

import pytest

from tests.classify.themed import resource
from themecrawl import Selection, ThemecrawlError, search, update_index
from themecrawl.classify.indexing.counts import stem_counts


@pytest.fixture
def shelf(any_library):
    first = {"url": "https://a.example/1", "title": "Turbines", "published": date(2026, 1, 1), "language": "en"}
    second = {"url": "https://b.example/2", "published": date(2026, 2, 1), "language": "en"}
    any_library.add(
        [
            resource("A turbine turns.", ["Energy > Wind"], **first),
            resource("The harbour and one turbine are in the plan.", ["Ports"], **second),
            resource("Die Häuser in der Stadt sind mit dem Hafen verbunden.", ["Ports"], url="https://b.example/3"),
        ]
    )
    return any_library


def found(library, query, **conditions):
    return [hit.url[-1] for hit in search(library, query, Selection(**conditions)).hits]


def test_only_what_is_new_or_changed_is_indexed(shelf):
    assert [update_index(shelf).indexed for _ in range(2)] == [3, 0]
    shelf.add([resource("Ferries, ferries.", url="https://b.example/2")])
    assert update_index(shelf).indexed == 1
    stems, counts = stem_counts(shelf, shelf.numbers()[1:2])
    assert (stems, counts.toarray().tolist()) == (["ferri"], [[2]])


def test_search_ranks_filters_and_pages(shelf):
    assert found(shelf, "turbines") == ["1", "2"]
    assert found(shelf, "turbine harbours") == ["2", "1"]
    assert found(shelf, "Häusern") == ["3"]
    assert found(shelf, "turbine", labels=["Energy"]) == ["1"]
    assert found(shelf, "turbine", sites=["b.example"]) == found(shelf, "turbine", since=date(2026, 1, 2)) == ["2"]
    assert found(shelf, "") == found(shelf, "zeppelin '; --") == []
    page = search(shelf, "turbine", limit=1, offset=1)
    assert (page.total, [hit.labels for hit in page.hits]) == (2, [("Ports",)])


def test_search_follows_every_change(shelf):
    assert found(shelf, "harbour") == ["2"]
    shelf.add([resource("A harbour.", url="https://a.example/4"), resource("Gone.", url="https://b.example/2")])
    assert found(shelf, "harbour") == ["4"]
    shelf.delete(shelf.numbers()[-1:])
    assert search(shelf, "harbour").total == 0
    (shelf.path / "cache" / "articles.postings").write_text("damaged")
    assert found(shelf, "gone") == ["2"]


def test_a_small_change_leaves_the_bulk_alone_and_scores_as_a_rebuild_does(shelf):
    shelf.add([resource(f"A harbour{' wall' * n}.", url=f"https://c.example/{n}") for n in range(100)])
    update_index(shelf)
    bulk = shelf.path / "cache" / "articles.postings"
    before = bulk.read_bytes()
    shelf.add([resource("A new harbour.", url="https://a.example/4"), resource("Gone.", url="https://b.example/2")])
    shelf.delete(shelf.numbers()[5:6])
    patched = search(shelf, "harbour walls", limit=200)
    assert (patched.total, bulk.read_bytes()) == (100, before)
    bulk.unlink()
    assert search(shelf, "harbour walls", limit=200) == patched


def test_an_empty_library_and_an_endless_query(library):
    assert search(library, "anything").total == 0
    with pytest.raises(ThemecrawlError, match="at most 64"):
        search(library, " ".join(f"w{n}" for n in range(65)))
