import pytest
from hypothesis import given
from hypothesis import strategies as st

from themecrawl.ingest.addresses import address_key, site_of, without_sessions, without_tracking


@pytest.mark.parametrize(
    "spelling",
    [
        "http://www.News.example/über/?b=2&a=1",
        "https://news.example:443/%C3%BCber?a=1&b=2#comments",
        "https://news.example/%c3%bc%62er/?a=1&utm_source=feed&b=2&fbclid=x",
    ],
)
def test_spellings_share_a_key(spelling):
    assert address_key(spelling) == address_key("https://news.example/über?a=1&b=2")


@pytest.mark.parametrize("other", ["/A", "/a?p=2", "/a#/route", "/a%2Fb", ":8080/a"])
def test_other_pages_have_other_keys(other):
    assert address_key(f"https://news.example{other}") not in {
        address_key(f"https://news.example{p}") for p in ("/a", "/a/b")
    }


def test_only_tracking_is_dropped():
    assert (
        without_tracking("https://news.example/a/?id=7&wt_mc=rss&ref=main#top")
        == "https://news.example/a/?id=7&ref=main"
    )


def test_a_site_has_no_credentials():
    assert site_of("https://name:secret@www.news.example/a") == "news.example"
    assert site_of("javascript:void(0)") == ""


@given(st.text(alphabet="ab/?&=#%2F[]:@ .ü"))
def test_dropping_tracking_is_idempotent_and_keys_never_fail(tail):
    url = without_tracking(f"https://news.example{tail}")
    assert address_key(without_tracking(url)) == address_key(url)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("https://münchen.example/a", "https://www.xn--mnchen-3ya.example/a"),
        ("https://STRAßE.example:8080/a", "https://xn--strae-oqa.example:8080/a"),
        ("https://a.example/b?PHPSESSID=0a1b&id=4", "https://a.example/b?id=4"),
        ("https://a.example/b.html;jsessionid=0A1B.node2?id=4", "https://a.example/b.html?id=4"),
        ("https://a.example/(S(lit3py55t21z5v55vlm25s55))/b.aspx", "https://a.example/b.aspx"),
    ],
)
def test_neither_a_host_s_script_nor_a_session_id_makes_another_address(one, other):
    assert address_key(one) == address_key(other)


def test_a_session_id_of_any_name_is_known_by_standing_in_every_link():
    token = "9f86d081884c7d659a2feaa0c55ad015"
    links = [f"https://a.example/a;visit={token}?id=1", f"https://a.example/a;visit={token}?id=2"]
    assert without_sessions(links) == ["https://a.example/a?id=1", "https://a.example/a?id=2"]
    stories = [f"https://a.example/story?key={token}", f"https://a.example/story?key={token[::-1]}"]
    assert without_sessions(stories) == stories
