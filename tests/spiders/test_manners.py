import asyncio
import json
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest
from sqlalchemy import select

from tests.spiders.newsroom import crawl, labels, path_of, paths, redirect, story
from themecrawl import CrawlFailed, ThemecrawlError
from themecrawl.ingest.library.schema.crawls import addresses, runs
from themecrawl.spiders.fetching import Failure, fetch_page, fetch_pages


def test_the_default_is_one_request_a_second(site, waits):
    site.pages |= {"/a": "a", "/b": "b"}
    assert [page.body for page in fetch_pages([f"{site.url}/a", f"{site.url}/b"])] == [b"a", b"b"]
    assert (site.asked()[0], waits) == ("/robots.txt", [1, 1])


def test_fetching_works_inside_a_running_event_loop(site):
    async def cell():
        return fetch_page(f"{site.url}/a", delay=0).body

    site.pages["/a"] = "a"
    assert [asyncio.run(cell()), asyncio.run(cell())] == [b"a", b"a"]


def test_robots_txt_and_its_crawl_delay_are_obeyed(library, site, waits):
    theme = site.theme("Energy", range(3))
    site.pages["/robots.txt"] = f"\ufeffUser-agent: themecrawl\nCrawl-delay: 4\nDisallow: {path_of(1)}\n"
    site.pages[path_of(2)] = redirect(path_of(1))
    assert crawl(library, theme).refused == {"forbidden by robots.txt": 2}
    assert path_of(1) not in site.asked()
    assert waits == [4] * (len(site.visits) - 1)


def test_a_site_whose_robots_txt_fails_is_left_alone(library, site, waits):
    site.pages["/robots.txt"] = (500, {}, "")
    with pytest.raises(CrawlFailed, match=r"HTTP 500 \(robots.txt\)"):
        crawl(library, site.theme("Energy", range(3)))
    assert set(site.asked()) == {"/robots.txt"}


@pytest.mark.parametrize("answer", [(401, {}, ""), (403, {}, ""), (204, {}, ""), redirect("/robots.txt")])
def test_a_robots_txt_that_is_unavailable_forbids_nothing(site, answer):
    site.pages |= {"/robots.txt": answer, "/a": "a"}
    assert fetch_page(f"{site.url}/a", delay=0).body == b"a"


def test_a_robots_txt_that_has_moved_to_another_host_holds_for_the_first(site, other_site):
    site.pages |= {"/robots.txt": redirect(f"{other_site.url}/rules"), "/a": "a"}
    other_site.pages["/rules"] = "User-agent: *\nDisallow: /a"
    with pytest.raises(Failure, match="forbidden"):
        fetch_page(f"{site.url}/a", delay=0)


def test_a_robots_txt_too_large_to_fetch_only_postpones_the_site(library, site):
    site.pages["/robots.txt"] = "#" * 20_000
    with pytest.raises(CrawlFailed, match=r"too large \(robots.txt\)"):
        crawl(library, site.theme("Energy", range(3)), settings={"DOWNLOAD_MAXSIZE": 10_000})


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_waited_for(site, waits, as_date):
    asked = format_datetime(datetime.now(UTC) + timedelta(seconds=200), usegmt=True) if as_date else 200
    site.pages["/a"] = [(429, {"Retry-After": asked}, ""), "a"]
    assert fetch_page(f"{site.url}/a", delay=0).body == b"a"
    assert 100 < sum(waits) <= 200


def test_errors_in_a_row_double_the_pause(site, waits):
    site.pages["/a"] = (503, {}, "")
    with pytest.raises(Failure, match="HTTP 503"):
        fetch_page(f"{site.url}/a")
    assert waits == [1, 2, 4]


@pytest.mark.parametrize("headers", [{"Retry-After": 86400}, {}])
def test_a_site_that_is_down_is_left_for_the_next_run(library, site, waits, headers):
    theme, good = site.theme("Energy", range(60), per_page=60), dict(site.pages)
    site.pages |= dict.fromkeys(paths(*range(60)), (503, headers, ""))
    with pytest.raises(CrawlFailed, match="the site"):
        crawl(library, theme, delay=1)
    with library.reading() as connection:
        assert connection.scalars(select(addresses.c.attempts)).all().count(0) > 40
    site.pages = good
    assert crawl(library, theme).stored == 60


def test_the_user_agent_is_honest_and_can_carry_a_contact(library, site):
    crawl(library, site.theme("Energy", range(3)), settings={"CONTACT": "mailto:a@b.example", "USER_AGENT": "Lab"})
    [agent] = {visit.headers["User-Agent"] for visit in site.visits}
    assert agent.startswith("Lab themecrawl/")
    assert agent.endswith("(+mailto:a@b.example)")


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("USER_AGENT", "Googlebot/2.1", "does not pose"),
        ("DEFAULT_REQUEST_HEADERS", '{"user-agent": "x"}', "must not hold"),
        ("ROBOTSTXT_OBEY", "False", "cannot be changed"),
        ("REDIRECT_MAX_TIMES", "0", "5 or more"),
        ("CONCURRENT_REQUESTS_PER_DOMAIN", "0", "1 or more"),
        ("DOWNLOAD_MAXSIZE", "-1", "cannot be '-1'"),
        ("RETRY_TIMES", "inf", "cannot be 'inf'"),
        ("PROXY", "nonsense", "must look like"),
        ("DOWNLOAD_TIMOUT", "5", "Did you mean DOWNLOAD_TIMEOUT"),
        ("DOWNLOAD_TIMEOUT", "soon", "cannot be 'soon'"),
    ],
)
def test_a_wrong_setting_is_refused_before_any_request(library, site, name, value, message):
    with pytest.raises(ThemecrawlError, match=message):
        crawl(library, site.theme("Energy", range(3)), settings={name: value})
    assert not site.visits


def test_reservations_hold_until_research_is_declared(library, site, cli):
    theme = site.theme("Energy", range(6), per_page=6)
    rules = [{"location": path_of(5), "tdm-reservation": 0}]
    rules += [{"location": f"/news/*{10000 + n}.html$", "tdm-reservation": 1} for n in (2, 3, 4, 5)]
    site.pages |= {
        "/.well-known/tdmrep.json": json.dumps(rules),
        path_of(0): story(0, '<meta name="tdm-reservation" content="1">'),
        path_of(1): (200, {"TDM-Reservation": "1"}, story(1)),
        path_of(3): (200, {"TDM-Reservation": "0"}, story(3)),
        path_of(4): story(4, '<meta name="tdm-reservation" content="0">'),
    }
    said = cli("crawl", theme, "--delay", 0).stderr
    assert "3 refused: mining reserved" in said
    assert 'purpose = "research"' in said
    assert set(labels(library)) == paths(3, 4, 5)
    assert crawl(library, theme, purpose="research").stored == 3
    assert sum(resource.article.mining_reserved for resource in library.resources()) == 3
    with library.reading() as connection:
        assert connection.scalars(select(runs.c.purpose).order_by(runs.c.id)).all() == [None, "research"]


def test_the_tdmrep_file_is_read_first_and_only_a_valid_value_overrules_it(library, site):
    theme = site.theme("Energy", range(4))
    site.pages |= {
        "/.well-known/tdmrep.json": '[{"location": "/news/", "tdm-reservation": 1}]',
        path_of(0): (200, {"TDM-Reservation": "no"}, story(0)),
        path_of(1): (203, {}, story(1)),
        path_of(2): story(2, '<meta name="TDM-Reservation" content=" 0 ">'),
        path_of(3): redirect("/free"),
        "/free": story(3),
    }
    assert crawl(library, theme).refused == {"mining reserved": 2}
    assert set(labels(library)) == {path_of(2), "/free"}
    assert site.asked()[:2] == ["/robots.txt", "/.well-known/tdmrep.json"]


def test_cookies_go_only_where_they_belong_and_are_never_stored(library, site, tmp_path):
    cookies = tmp_path / "cookies.txt"
    cookies.write_bytes(b"\xef\xbb\xbf#HttpOnly_127.0.0.1\tFALSE\t/news\tFALSE\t0\tsession\ts3cr3t\r\n\r\n")
    theme = site.theme("Energy", range(3))
    site.pages[path_of(1)] = redirect("/away")
    crawl(library, theme, cookies=cookies)
    assert {visit.path for visit in site.visits if visit.headers["Cookie"] == "session=s3cr3t"} == paths(0, 1, 2)
    assert "/away" in site.asked()
    assert not any(b"s3cr3t" in file.read_bytes() for file in library.path.rglob("*") if file.is_file())


def test_a_file_that_holds_no_cookies_is_refused_without_quoting_it(library, site, tmp_path):
    (cookies := tmp_path / "cookies.txt").write_text("session=s3cr3t")
    with pytest.raises(ThemecrawlError, match="line 1") as refusal:
        crawl(library, site.theme("Energy", range(3)), cookies=cookies)
    assert "s3cr3t" not in str(refusal.value)
