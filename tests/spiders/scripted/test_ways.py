"""Each way of loading more is read to the theme's end, by the cheapest means."""

import base64
import json
import sys

import pytest

from benchmarks import portal as styles
from benchmarks.portal import STEP, TRAP, Portal, Story, cards, data, items, markup, page, trap
from tests.spiders.scripted.reading import needs_chromium, read_themes, whole
from themecrawl import Paging, Wrapper
from themecrawl.spiders.crawl.scripted.theme import LoadsByScript

THREE = {"harbour": 20, "railway": 14, "orchard": 13}
ONE = {"harbour": 20}


def plugin(portal, paging):
    return type("Portal", (Wrapper,), {"domains": (portal.url.removeprefix("http://"),), "paging": paging})


def api_requests(portal):
    return [path for path in portal.log if path.startswith("/api/")]


@pytest.mark.parametrize("style", [styles.parameter, styles.data_url, styles.embedded])
def test_a_page_that_gives_enough_away_needs_no_browser(style):
    with Portal(style, {"harbour": 26, "railway": 19, "theatre": 8, "windmill": 2}) as portal:
        outcome = read_themes(portal, allowed=False)
    assert outcome.members == whole(portal)
    assert outcome.dates[portal.members("harbour")[-1]] == Story("harbour", 25).day
    # Nothing says that the embedded list is the whole theme.
    assert style is styles.embedded or not outcome.failures


def test_pages_that_count_from_zero_lose_none():
    def from_zero(asked):
        return page(asked, cards(asked.part(int(asked.values.get("page", 0)) * STEP)), "<button>Load more</button>")

    with Portal(from_zero, THREE) as portal:
        outcome = read_themes(portal, allowed=False)
    assert (outcome.members, outcome.failures) == (whole(portal), {})


def test_a_theme_that_ignores_the_page_parameter_of_the_others_is_not_called_complete():
    with Portal(
        lambda asked: (styles.button if asked.theme == "orchard" else styles.parameter)(asked), THREE
    ) as portal:
        outcome = read_themes(portal, allowed=False)
    assert list(outcome.failures) == ["orchard"]


def test_an_offset_in_the_markup_goes_on_by_the_size_of_the_answers():
    def offset(asked):
        button = f'<button data-url="/api/more?tag={asked.theme}&amp;offset=9">Load more</button>'
        return (
            data(items(asked.part(asked.values["offset"])))
            if asked.is_api
            else page(asked, cards(asked.stories[:9]), button)
        )

    with Portal(offset, {"harbour": 30}) as portal:
        outcome = read_themes(portal, allowed=False)
    assert (outcome.members, outcome.failures) == (whole(portal), {})


def test_an_address_that_gives_the_whole_sites_stories_is_not_believed():
    def lacks_theme(asked):
        return page(asked, cards(asked.part()), '<button data-url="/latest?page=2">Load more</button>')

    with Portal(lacks_theme, ONE) as portal:
        portal.fixed["/latest"] = markup(cards([Story("weather", number) for number in range(10, 16)]))
        outcome = read_themes(portal, allowed=False)
    assert outcome.members["harbour"] == portal.members("harbour")[:STEP]
    assert isinstance(outcome.failures["harbour"], LoadsByScript)


@needs_chromium
@pytest.mark.parametrize("style", [styles.button, styles.icon, styles.graphql, styles.shell])
def test_a_request_seen_on_two_themes_serves_the_others_and_the_next_run(style):
    with Portal(style, THREE) as portal:
        outcome = read_themes(portal)
        again = read_themes(portal, allowed=False, hints=outcome.hints)
    assert (outcome.members, outcome.failures, outcome.pages_opened) == (whole(portal), {}, 2)
    assert not [path for path in portal.log if TRAP in path]
    assert len(portal.agents) == 1
    assert not again.failures
    assert again.members == whole(portal)


@needs_chromium
def test_a_list_that_draws_only_what_is_in_view():
    with Portal(styles.virtual, ONE) as portal:
        outcome = read_themes(portal)
    assert sorted(outcome.members["harbour"]) == portal.members("harbour")
    assert not [path for path in portal.log if TRAP in path]


@needs_chromium
def test_numbered_buttons_that_replace_the_list_in_a_session():
    def session(asked):
        if asked.is_api:
            is_known = asked.values["cookie"] == "visit=1"
            return markup(cards(asked.part((int(asked.values["n"]) - 1) * STEP))) if is_known else (403, {}, "")
        numbers = "".join(f'<span style="cursor:pointer">{number}</span>' for number in range(1, 5))
        script = """$('#p').onclick = async ({target}) =>
            list.innerHTML = await (await fetch(`/api/more?tag=${theme}&n=${target.textContent}`)).text()"""
        status, headers, text = page(asked, cards(asked.part()), f'<div id="p">{numbers}</div>', script)
        return status, headers | {"Set-Cookie": "visit=1; Path=/; HttpOnly"}, text

    with Portal(session, ONE) as portal:
        outcome = read_themes(portal)
    assert (outcome.members, outcome.failures) == (whole(portal), {})


@needs_chromium
def test_buttons_that_go_to_another_address_from_an_external_script():
    def navigating(asked):
        if "go" in asked.values:
            return 302, {"Location": f"?s={asked.values['go']}"}, ""
        start = int(asked.values.get("s", 0))
        onward = f'<button id="m" value="{start + STEP}">次へ</button>' * (start + STEP < len(asked.stories))
        return page(asked, cards(asked.part(start)), f'{onward}<script src="/app.js"></script>', language="ja")

    with Portal(navigating, THREE) as portal:
        code = "document.getElementById('m')?.addEventListener('click', e => location.search = 'go=' + e.target.value)"
        portal.fixed["/app.js"] = 200, {"Content-Type": "text/javascript"}, code
        outcome = read_themes(portal)
    assert (outcome.members, outcome.failures) == (whole(portal), {})
    assert portal.log.count("/app.js") == 1


@needs_chromium
def test_members_in_a_shadow_tree():
    def component(asked):
        if asked.is_api:
            return data(items(asked.part(asked.values["n"])))
        script = """const root = list.attachShadow({mode: 'closed'}); let n = 0;
            root.innerHTML = '<div></div><button>Cargar más</button>';
            const more = async () => { root.firstChild.innerHTML += (await get(`n=${n}`)).map(card).join(''); n += 6 };
            root.lastChild.onclick = more; more()"""
        return page(asked, "", "", script, "es")

    with Portal(component, ONE) as portal:
        assert read_themes(portal).members == whole(portal)


@needs_chromium
def test_no_consent_login_or_purchase_control_is_pressed():
    labels = ("Accept and load more", "Mehr lesen mit Abo", "Sign in to see more", "同意してもっと見る")
    after = "".join(trap("offer", label) for label in labels)
    after += f"<div style='position:fixed;bottom:0'>{trap('floating', 'Continue')}</div>"
    with Portal(lambda asked: page(asked, cards(asked.part()), after), {"harbour": 6}) as portal:
        outcome = read_themes(portal)
    assert outcome.pages_opened == 1
    assert not [path for path in portal.log if TRAP in path]


def test_a_list_that_every_theme_embeds_is_no_themes():
    with Portal(styles.shell, THREE) as portal:
        outcome = read_themes(portal, allowed=False)
    assert outcome.members == {theme: [] for theme in THREE}
    assert outcome.failures.keys() == THREE.keys()


def test_ordinary_and_short_themes_cost_no_browser_and_no_request():
    with Portal(styles.links) as portal:
        outcome = read_themes(portal)
    assert (outcome.failures, outcome.pages_opened) == ({}, 0)
    assert len(portal.log) == 1 + len(portal.themes)


@needs_chromium
def test_a_theme_found_to_have_one_page_is_not_opened_again_until_that_has_turned_over():
    with Portal(lambda asked: page(asked, cards(asked.stories)), {"harbour": 12}) as portal:
        first = read_themes(portal)
        portal.themes["harbour"].insert(0, Story("harbour", 50))
        second = read_themes(portal, hints=first.hints)
        portal.themes["harbour"] = [Story("harbour", number) for number in range(60, 72)]
        third = read_themes(portal, hints=second.hints)
    assert [outcome.pages_opened for outcome in (first, second, third)] == [1, 0, 1]


def test_without_a_browser_the_way_out_is_named(monkeypatch):
    with Portal(styles.button, ONE) as portal:
        forbidden = read_themes(portal, allowed=False).failures["harbour"]
        monkeypatch.setitem(sys.modules, "playwright.async_api", None)
        missing = read_themes(portal).failures["harbour"]
    for failure, way_out in ((forbidden, "--no-browser"), (missing, 'pip install ".[browser]"')):
        assert isinstance(failure, LoadsByScript)
        assert all(words in failure.reason for words in ("loads more by script", way_out, "--site"))


@needs_chromium
@pytest.mark.parametrize("style", [styles.button, styles.shell])
def test_an_endpoint_that_robots_txt_forbids_is_not_requested(style):
    with Portal(style, THREE) as portal:
        portal.fixed["/robots.txt"] = 200, {}, "User-agent: *\nDisallow: /api/"
        outcome = read_themes(portal)
    assert (api_requests(portal), outcome.pages_opened) == ([], 1)
    assert outcome.failures.keys() == THREE.keys()
    assert all("forbidden by robots.txt" in failure.reason for failure in outcome.failures.values())
    assert not any("weather" in url for urls in outcome.members.values() for url in urls)


@needs_chromium
def test_a_request_that_fails_in_the_browser_is_no_end():
    def failing(asked):
        return (403, {}, "") if asked.values.get("offset") == "12" else styles.button(asked)

    with Portal(failing, ONE) as portal:
        outcome = read_themes(portal)
    assert (len(outcome.members["harbour"]), outcome.failures["harbour"].reason) == (12, "HTTP 403")


@pytest.mark.parametrize(
    "answer", [(403, {}, ""), data({"errors": ["busy"]}), markup('{"data": {"res'), markup("<html>")]
)
def test_a_bad_answer_in_the_middle_is_no_end(answer):
    paging = Paging("/api/more?tag=<slug>&offset=<6, 12, ...>", items="data.results", link="url")
    with Portal(lambda asked: answer if asked.values.get("offset") == "12" else styles.button(asked), ONE) as portal:
        outcome = read_themes(portal, allowed=False, plugins=[plugin(portal, paging)])
    assert len(outcome.members["harbour"]) == 12
    assert not isinstance(outcome.failures["harbour"], LoadsByScript)


def test_a_declared_cursor_in_markup():
    paging = Paging("<cursor>", values={"cursor": "button::attr(data-url)"}, cursor="button::attr(data-url)")
    with Portal(styles.data_url, THREE) as portal:
        outcome = read_themes(portal, allowed=False, plugins=[plugin(portal, paging)])
    assert (outcome.members, outcome.failures) == (whole(portal), {})
    assert json.loads(outcome.hints["harbour"])["url"] == "<cursor>"
    assert api_requests(portal)[0].endswith(base64.b64encode(b"at:6?").decode())


def test_a_declaration_that_has_stopped_working_leaves_the_theme_to_the_other_ways():
    with Portal(styles.parameter, THREE) as portal:
        outcome = read_themes(portal, allowed=False, plugins=[plugin(portal, Paging("/gone/<slug>/<2, 3, ...>"))])
    assert (outcome.members, outcome.failures) == (whole(portal), {})


@pytest.mark.parametrize(
    ("past_the_end", "fails"),
    [((302, {"Location": "/topics/railway/"}, ""), False), (markup("<html><h1>Just a moment</h1></html>"), True)],
)
def test_another_page_in_the_place_of_the_next(past_the_end, fails):
    with Portal(styles.parameter, {"harbour": 18, "railway": 6}) as portal:
        portal.fixed["/topics/harbour/?page=4"] = past_the_end
        outcome = read_themes(portal, ["harbour"], allowed=False)
    assert (outcome.members, bool(outcome.failures)) == (whole(portal, ["harbour"]), fails)


@needs_chromium
def test_a_page_that_is_locked_under_a_notice_and_looks_at_an_interval():
    def locked(asked):
        if asked.is_api:
            return data(items(asked.part(asked.values["n"])))
        script = """let n = 0, busy; setInterval(async () => {
            if (busy || scrollY < list.offsetHeight - innerHeight) return;
            busy = true; const found = await get(`n=${n += 6}`); add(found); busy = !found.length }, 900)"""
        return page(asked, cards(asked.part()), "<style>html,body{height:100%;overflow:hidden}</style>", script)

    with Portal(locked, ONE) as portal:
        assert read_themes(portal).members == whole(portal)


@needs_chromium
def test_a_request_that_wants_the_name_is_not_sent_the_slug():
    def by_name(asked):
        if asked.is_api:
            is_known = asked.values["name"] == asked.theme.replace("-", " ")
            return data(items(asked.part(asked.values["n"]) if is_known else [Story("weather", 9)]))
        script = """let n = 0; $('#m').onclick = async () => add(await (await fetch(
            `/api/more?name=${$('h1').textContent}&n=${n += 6}&term=${$('#m').dataset.id}`)).json())"""
        button = f'<button id="m" data-id="{styles.theme_number(asked.theme)}">More</button>'
        status, headers, text = page(asked, cards(asked.part()), button, script)
        return status, headers, text.replace(asked.theme.title(), asked.theme.replace("-", " "))

    with Portal(by_name, {"harbour": 14, "railway": 14, "town-hall": 14}) as portal:
        assert read_themes(portal).members == whole(portal)
