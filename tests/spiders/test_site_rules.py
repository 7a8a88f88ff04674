import json

import pytest

from themecrawl.spiders.download.site_rules import AGENT, MAX_LOCATIONS, MAX_SIZE, Reservations, robots_rules

SITE = "https://news.example"


def allows(robots, path="/a"):
    return robots_rules(robots.encode()).can_fetch(SITE + path, AGENT)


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
