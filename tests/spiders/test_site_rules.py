import json

import pytest

from themecrawl.ingest.reservations import says_no_ai
from themecrawl.spiders.download.site_rules import MAX_LOCATIONS, MAX_SIZE, Reservations, RobotsRules

SITE = "https://news.example"


def allows(robots, path="/a"):
    return RobotsRules(robots.encode()).allows(SITE + path)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("token", "is_ours"),
    [("ThemeCrawl", True), ("themecrawl/1.0", True), ("theme", False), ("themecrawler", False), ("crawl", False)],
)
def test_a_group_is_ours_by_its_whole_product_token(token, is_ours, line_end):
    assert allows(f"User-agent: {token}\nAllow: /\n\nUser-agent: *\nDisallow: /".replace("\n", line_end)) == is_ours


def test_our_groups_are_combined_and_the_longest_rule_wins():
    robots = "User-agent: themecrawl\nUser-agent: other\nDisallow: /a\n\nUser-agent: THEMECRAWL/2\nAllow: /a/b"
    assert (allows(robots, "/a/c"), allows(robots, "/a/b")) == (False, True)


def test_a_group_of_very_many_agents_is_read_once():
    agents = "".join(f"User-agent: {number}\n" for number in range(15_000))
    assert not allows(f"{agents}User-agent: * # all\n" + "Disallow: /a\n" * 15_000)


@pytest.mark.parametrize("excess", [0, 1])
def test_locations_past_the_limit_count_as_reserved(excess):
    free = [{"location": f"/{number}/", "tdm-reservation": 0} for number in range(MAX_LOCATIONS + excess)]
    reservations = Reservations(json.dumps(free).encode())
    assert (f"{SITE}/7/a" in reservations, f"{SITE}/a" in reservations) == (False, bool(excess))


def test_a_rule_that_the_size_limit_cuts_is_left_out():
    start, half = "User-agent: *\nDisallow: /a\n", "\nAllow: /a"
    assert not allows(start + "#" * (MAX_SIZE - len(start + half)) + half + "/open\n")


@pytest.mark.parametrize(
    ("pattern", "path", "matches"),
    [
        ("/münchen/", "/m%C3%BCnchen/a", True),
        ("/m%c3%bcnchen/", "/m%C3%BCnchen/a", True),
        ("/~a", "/%7Ea", True),
        ("/a-%24", "/a-$", True),
        ("/a%2Fb", "/a/b", False),
        ("/*.html$", "/a/b.html", True),
        ("/*.html$", "/a/b.html?page=2", False),
        ("/a?id=1&b", "/a?id=1&b=2", True),
        ("/News", "/news", False),
    ],
)
def test_both_files_match_paths_alike(pattern, path, matches):
    assert allows(f"User-agent: *\nDisallow: {pattern}", path) != matches
    assert (SITE + path in Reservations(json.dumps([{"location": pattern, "tdm-reservation": 1}]).encode())) == matches


@pytest.mark.parametrize(
    ("robots", "is_reserved"),
    [
        ("User-agent: *\nContent-Signal: search=yes, ai-train=no\nAllow: /", True),
        ("content-signal: AI-Train = No\n\nUser-agent: *\nDisallow:", True),
        ("User-agent: *\nContent-Signal: ai-train=yes, ai-input=no", False),
        ("User-agent: *\nContent-Signal: /news/ ai-train=no", True),
        ("User-agent: *\nContent-Signal: /shop/ ai-train=no", False),
        ("User-agent: *\nDisallow: /news/\nUser-agent: other\nContent-Signal: ai-train=no", False),
        ("User-agent: *\nContent-Signal: ai-train=no\nUser-agent: themecrawl\nContent-Signal: ai-train=yes", False),
        ("User-agent: *\n# Content-Signal: ai-train=no", False),
    ],
)
def test_a_content_signal_reserves_what_its_group_and_path_name(robots, is_reserved):
    assert RobotsRules(robots.encode()).forbids_training(f"{SITE}/news/a") == is_reserved


@pytest.mark.parametrize(
    ("header", "is_reserved"),
    [
        (b"noai, noimageai", True),
        (b"max-snippet: 20, NoAI", True),
        (b"themecrawl: noai", True),
        (b"otherbot: noindex, noai", False),
        (b"noimageai", False),
    ],
)
def test_noai_in_a_robots_header_is_a_reservation(header, is_reserved):
    assert says_no_ai([header]) == is_reserved
