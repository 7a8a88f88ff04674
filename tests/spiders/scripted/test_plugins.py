"""Watch once, then do without."""

import pytest

from benchmarks import portal as styles
from benchmarks.portal import Portal, cards, data, items, page, theme_number
from tests.spiders.scripted.reading import needs_chromium, read_themes, whole
from themecrawl import check_plugins, load_registry, new_plugin

SIZES = {"harbour": 20, "railway": 14, "theatre": 8}


@needs_chromium
@pytest.mark.parametrize("style", [styles.parameter, styles.icon, styles.graphql, styles.shell])
def test_a_watched_theme_gives_a_plugin_that_reads_the_others_without_a_browser(style, tmp_path):
    with Portal(style, SIZES) as portal:
        made = new_plugin(portal.url, tmp_path, listing=portal.theme_url("harbour"), delay=0)
        outcome = read_themes(portal, allowed=False, plugins=load_registry(False, tmp_path).plugins)
        working = check_plugins(folder=tmp_path, live=True, delay=0)
        portal.fixed |= {"/api/more": data({}), "/topics/harbour/?page=2": data({})}
        broken = check_plugins(folder=tmp_path, live=True, delay=0)
    assert (outcome.members, outcome.failures) == (whole(portal), {})
    assert len(made.path.read_text().splitlines()) < 25
    assert working.passed
    assert any("paging" in checked.problems for checked in broken.pages)


@needs_chromium
def test_a_request_that_would_give_every_theme_the_same_members_is_not_declared(tmp_path):
    def hidden_number(asked):
        if asked.is_api:
            return data(items(asked.part(asked.values["n"])))
        number = theme_number(asked.theme)
        script = f"""let n = 0; $('#m').onclick = async () =>
            add(await (await fetch(`/api/more?n=${{n += 6}}&term=${{{number - 1} + 1}}`)).json())"""
        return page(asked, cards(asked.part()), '<button id="m">More</button>', script)

    with Portal(hidden_number, SIZES) as portal:
        made = new_plugin(portal.url, tmp_path, listing=portal.theme_url("harbour"), delay=0)
        assert read_themes(portal, ["harbour", "railway"]).members == whole(portal, ["harbour", "railway"])
    assert made.paging is None
    assert "complete it by hand" in made.paging_note


def test_without_a_browser_the_plugin_is_written_and_the_gap_is_named(tmp_path, cli):
    with Portal(styles.button, SIZES) as portal:
        listing = portal.theme_url("harbour")
        told = cli(
            "plugins", "new", portal.url, "--plugins", tmp_path, "--listing", listing, "--no-browser", "--delay", 0
        )
    assert "members = " in told.stdout
    assert "loads more by script" in " ".join(told.stderr.split())
