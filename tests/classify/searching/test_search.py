from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.classify.themed import resource
from themecrawl import Article, Resource, Selection, ThemecrawlError, search
from themecrawl.classify.searching.index import drop_search_index
from themecrawl.ingest.records import Collection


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


def test_search_ranks_filters_and_pages(shelf):
    assert found(shelf, "turbines") == ["1", "2"]
    assert found(shelf, "turbine harbours") == ["2", "1"]
    assert found(shelf, "Häusern") == ["3"]
    assert found(shelf, "turbine", labels=["Energy"]) == ["1"]
    assert found(shelf, "turbine", sites=["b.example"]) == found(shelf, "turbine", since=date(2026, 1, 2)) == ["2"]
    assert found(shelf, "") == found(shelf, "zeppelin '; --") == []
    page = search(shelf, "turbine", limit=1, offset=1)
    assert (page.total, [hit.labels for hit in page.hits]) == (2, [("Ports",)])


TEXTS = {
    "a": "Coffee prices fell in Brazil, and the U.S. bought more.",
    "b": "Coffee from Colombia was served at the G-7 summit.",
    "c": "Brazil exports tea. Prices of coffee are of no interest to us.",
    "d": "Die Flüchtlinge sind in der Straße bei dem Café und mit dem Zug aus Zürich gekommen.",
    "e": "東京の猫は雨が好きです。",
    "f": "The G7 met the Fluechtlinge of Łódź in 京東.",
}


@pytest.fixture
def texts(library):
    library.add(resource(text, url=f"https://a.example/{name}") for name, text in TEXTS.items())
    return library


def test_the_query_language(texts):
    for query, expected in {
        "coffee brazil": "abc",
        "coffee AND brazil": "ac",
        "+coffee +brazil": "ac",
        "coffee -brazil": "b",
        "coffee AND NOT brazil": "b",
        '"coffee prices"': "a",
        "„coffee prices“ tea": "a",
        '"prices of coffee"': "c",
        '"coffee prices" OR "g7 summit"': "ab",
        'coffee -"coffee prices"': "bc",
        "coffee AND tea OR colombia": "bc",
        "(tea AND brazil) OR summit": "bc",
        "coffee -(tea OR summit)": "a",
        "-coffee": "def",
        "the summit": "b",
        "to": "c",
        'summit) AND "coffee': "b",
        "AND": "",
    }.items():
        assert "".join(sorted(found(texts, query))) == expected, query


def test_short_words_and_other_spellings(texts):
    for queries, expected in {
        "U.S. u.s": "a",
        "G-7 G7 Ｇ７": "bf",
        "猫 雨 東京": "e",
        "Fluechtlinge Flüchtlinge": "df",
        "Zurich Zuerich strasse cafe Fluchtlinge": "d",
        "lodz": "f",
    }.items():
        for query in queries.split():
            assert "".join(sorted(found(texts, query))) == expected, query
    assert found(texts, '"die Fluechtlinge sind"') == ["d"]


def test_a_hit_shows_the_words_that_matched(library):
    filler = "Nothing happened here at all. " * 30
    library.add([resource(f"A harbour. {filler}The U.S. built harbours for Flüchtlinge. {filler}", title="Harbour")])
    [hit] = search(library, "harbour U.S. fluechtlinge -zeppelin").hits
    assert hit.matches == ("Harbour", "harbour", "U.S", "harbours", "Flüchtlinge")
    assert hit.excerpt.startswith("… ")
    assert "The U.S. built harbours for Flüchtlinge." in hit.excerpt
    assert len(hit.excerpt) < 230


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.sampled_from([*'"()+- ', " AND ", " OR ", " NOT ", "coffee ", "tea"]) | st.text(max_size=2), max_size=8)
)
def test_any_query_has_an_answer_that_exclusion_only_narrows(texts, parts):
    query = "".join(parts)
    assert set(found(texts, f"-brazil {query}")) <= set("bdef")


def test_a_bookmark_is_found_by_its_tags_and_address(any_library):
    def tag(*tags):
        any_library.add([Resource(Article("https://bakehouse.example/1", "Rye"), tags=tags)], Collection.BOOKMARKS)

    tag("bread")
    assert found(any_library, "bread") == found(any_library, "bakehouse") == ["1"]
    tag("bread", "weekend")
    assert search(any_library, "weekend").hits[0].matches == ("weekend",)


def test_search_follows_every_change_and_indexes_only_that(shelf):
    assert found(shelf, "harbour") == ["2"]
    shelf.add([resource("A harbour.", url="https://a.example/4"), resource("Gone.", url="https://b.example/2")])
    steps = []
    assert search(shelf, "harbour", on_progress=lambda *step: steps.append(step)).total == 1
    assert steps == [(2, 2)]
    shelf.delete(shelf.numbers()[-1:])
    assert search(shelf, "harbour").total == 0


@pytest.mark.parametrize("pattern", ["contents.json", "meta.json", "*.term", "*.idx"])
def test_a_damaged_index_is_built_anew(texts, pattern):
    assert found(texts, "summit") == ["b"]
    [file] = texts.path.glob(f"cache/*/{pattern}")
    file.write_text("damaged")
    assert found(texts, "summit") == ["b"]


def test_a_dropped_index_leaves_no_word_behind(texts):
    search(texts, "summit")
    drop_search_index(texts, Collection.ARTICLES)
    assert not any(file.is_file() and file.stat().st_size for file in texts.path.glob("cache/**/*"))


def test_a_library_whose_cache_cannot_be_made_is_searched(texts):
    (texts.path / "cache").symlink_to("nowhere")
    assert found(texts, "summit") == ["b"]


def test_searches_at_once_share_one_index(texts):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: found(texts, "summit"), range(8))) == [["b"]] * 8


def test_an_empty_library_and_an_endless_query(library):
    assert search(library, "anything").total == 0
    with pytest.raises(ThemecrawlError, match="at most 64"):
        search(library, " ".join(["word"] * 65))
    with pytest.raises(ThemecrawlError, match="brackets"):
        search(library, "(" * 5000)


def test_the_command_takes_an_excluded_word_and_shows_the_matches(texts, cli):
    _, row = cli("search", "coffees", "-brazil", "--limit", 5).stdout.splitlines()
    assert row.split()[-2:] == ["coffee", "https://a.example/b"]
    assert "no option --lable" in cli("search", "coffee", "--lable", "Food", exit_code=2).stderr
