import threading
import time

import httpx
import pytest

import themecrawl
from themecrawl import Article, Page, Paragraph, Resource, Selection
from themecrawl.ingest.library.browsing.commits import CommitWatcher
from themecrawl.ingest.library.browsing.lists import count_resources
from themecrawl.ingest.library.storing import Origin
from themecrawl.web.freshness import BackgroundCache
from themecrawl.web.side_tree import MOST_SIBLINGS

MARKUP = '"><img src=x onerror=alert(1)><script>alert(1)</script>'


def texts(response, selector):
    return [" ".join(node.text_content().split()) for node in Page(response.text).select(selector)]


def test_paging_a_folder_shows_each_of_its_articles_once_and_the_newest_first(client, demo):
    url, seen = "/?label=Land", []
    while url:
        page = Page(client.get(url).text)
        seen += page.select("//a[@data-entry]/@href")
        url = next(iter(page.select("//a[@rel='next']/@href")), None)
    expected = sorted(demo.resources(Selection(labels=["Land"])), key=lambda r: (r.article.day, r.number), reverse=True)
    assert seen == [f"/resources/{resource.number}" for resource in expected]


def test_a_mistyped_label_is_made_only_on_request(client, demo):
    asked = client.post("/resources/1/labels", data={"add": "Land > Wether"})
    assert "There is no label “Land › Wether”" in texts(asked, "[role=alert]")[0]
    assert not demo.tree().named("Wether")
    client.post("/resources/1/labels", data={"create": "Land > Weather"})
    assert "Land > Weather" in next(demo.load([1])).labels


@pytest.mark.parametrize(("origin", "wording"), [(Origin.ARTICLE, "the article itself"), (Origin.API, "site's API")])
def test_a_label_says_how_the_crawl_learned_of_it(client, demo, origin, wording):
    [number] = demo.add([Resource(Article(title="A story"), labels=("Land > Water",))], origin=origin).numbers
    assert wording in texts(client.get(f"/resources/{number}"), "#labels li small")[0]
    assert client.get("/api/labels", params={"number": number}).json()["labels"][0]["origin"] == origin


def test_mistakes_get_a_page_that_explains(client):
    for path, status in [
        ("/resources/99999", 404),
        ("/resources/99999999999999999999", 422),
        ("/nowhere", 404),
        ("/?label=Nowhere", 404),
        ("/?label=%00", 404),
        ("/?page=0", 422),
        ("/bookmarks/new?url=no+address", 400),
    ]:
        response = client.get(path)
        assert response.status_code == status, path
        assert texts(response, "[role=alert]")[0]


def test_stored_markup_and_scripts_stay_text(any_library):
    article = Article(f"https://news.example/{MARKUP}", MARKUP, None, MARKUP, (MARKUP,), content=(Paragraph(MARKUP),))
    [number] = any_library.add([Resource(article, labels=(MARKUP,), tags=(MARKUP,))]).numbers
    bookmark = themecrawl.add_bookmark(any_library, "javascript:alert(1)", MARKUP, MARKUP, folders=[MARKUP]).number
    with themecrawl.serve(any_library, port=0) as server, httpx.Client(base_url=server.url, trust_env=False) as client:
        for path, query in [
            ("/", {}),
            ("/", {"q": MARKUP, "label": MARKUP}),
            ("/", {"collection": "bookmarks"}),
            ("/labels", {"name": MARKUP}),
            (f"/resources/{number}", {}),
            ("/labels/edit", {"label": MARKUP}),
            ("/", {"tag": MARKUP}),
            (f"/bookmarks/{bookmark}/saved", {}),
            ("/bookmarks/new", {"url": "javascript:alert(1)", "title": MARKUP, "note": MARKUP}),
        ]:
            page = Page(client.get(path, params=query, timeout=60).raise_for_status().text)
            assert MARKUP in page.tree.text_content(), path
            assert not page.select("body script, [onerror], [href^=javascript]"), path


def test_an_empty_library_says_what_to_do(library):
    with themecrawl.serve(library, port=0) as server, httpx.Client(base_url=server.url, trust_env=False) as client:
        assert "themecrawl crawl" in client.get("/").text
        assert "train" in texts(client.get("/classify"), "[role=alert]")[0]
        assert "train" in client.post("/api/predict", json={"text": "rain"}).json()["detail"]
        assert "Crawl" in client.get("/api/review", timeout=60).json()["detail"]
        assert "Nothing matches" in client.get("/?q=rain", timeout=60).text


def test_a_crowded_tree_shows_a_part_and_lists_the_rest(library):
    library.add(Resource(Article(title=f"Story {n}"), labels=(f"Theme {n}",)) for n in range(250))
    with themecrawl.serve(library, port=0) as server, httpx.Client(base_url=server.url, trust_env=False) as client:
        shown = texts(client.get("/?label=Theme 249"), ".tree li span")
        assert (len(shown), "Theme 249" in shown) == (MOST_SIBLINGS, True)
        assert len({name for n in (1, 2) for name in texts(client.get(f"/labels?page={n}"), "td [data-entry]")}) == 250


def test_counts_follow_another_writer_and_are_otherwise_kept(any_library):
    changes = CommitWatcher(any_library)
    counts = BackgroundCache(lambda: count_resources(any_library), changes.marker)
    assert counts.get(None)[0].by_collection == {}
    with themecrawl.Library(any_library.path, any_library.database_url) as other:
        other.add([Resource(Article(title="Twice"), labels=("Land > Water", "Land > Energy"))])
    counted, _ = counts.get(None)
    assert counted.by_folder[any_library.tree().lookup("Land").id] == counted.by_collection["articles"] == 1
    if any_library.database.is_sqlite:  # PostgreSQL's marker also moves with the server's other databases.
        assert counts.get(None)[0] is counted
    counts.close()
    changes.close()


def test_slow_work_holds_nobody_up_and_failed_work_is_tried_again(library):
    go, divisors = threading.Event(), iter([0, 1])
    changes = CommitWatcher(library)
    kept = BackgroundCache(lambda: go.wait() / next(divisors), changes.marker)
    assert kept.get(0) == (None, False)
    go.set()
    time.sleep(0.2)  # It fails while nobody waits.
    with pytest.raises(ZeroDivisionError):
        kept.get(None)
    assert kept.get(None) == (1, True)
    kept.close()
    changes.close()


def test_the_dialog_without_an_address_leads_to_the_bookmarklet(client):
    assert client.get("/bookmarks/new").url.path == "/bookmarklet"
