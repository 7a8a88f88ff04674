import pytest
from hypothesis import given
from hypothesis import strategies as st

from themecrawl import Page
from themecrawl.ingest.extraction.truncation import breaks_off

TOP = '<!doctype html><title>Tides</title><body><div id="page"><h1>Tides</h1>'
STORY = '<div class="text"><p>The tide rose at <a href="/noon">noon</a>.</p><p>Nobody had seen it so high.</p></div>'
FOOTER = "<footer>Harbour News</footer>"


@given(st.integers(0, len(STORY) - 1))
def test_a_page_cut_anywhere_in_its_story_breaks_off(place):
    assert breaks_off(Page(TOP + STORY[:place]))


@pytest.mark.parametrize(
    "markup",
    [
        "<h1>Tides</h1><p>The tide rose.</p><p>Nobody had",
        "<h1>Tides</h1><p>The tide rose.<p>Nobody in the village, not even the harbour master, had ever seen it so",
        "<head><title>Tides</title>",
        "<title>Tides</title><main><h1>Tides</h1><p>The tide rose.</p>",
        "<head><title>Tides</title><main><h2>Tides</h2>",
        "<title>Tides</title><script>let tide = ",
        f"{TOP}<article>{STORY}<footer>By Ada</footer>",
    ],
)
def test_other_endings_that_break_off(markup):
    assert breaks_off(Page(markup))


@pytest.mark.parametrize(
    "markup",
    [
        "",
        "<title>Tides</title><main><h1>Tides</h1><p>The tide rose.</p></main>",
        f"{TOP}{STORY}</body></html><!-- cached",
        f"{TOP}{STORY}</div>",
        f"{TOP}{STORY}</div><script>count()</script>",
        f"{TOP}{STORY}{FOOTER}<script>count()</script>",
        "<h1>Tides</h1><p>The tide rose.<p>Harbour News",
    ],
)
def test_a_whole_page_may_omit_end_tags(markup):
    assert not breaks_off(Page(markup))


@pytest.mark.parametrize("head", ["", "<title>Tides</title>", "<html><head><title>Tides</title>", "<head></head>"])
@pytest.mark.parametrize(
    "body",
    [
        STORY,
        '<main><h2>Tides</h2><ul><li><a href="/noon">High at noon</a><li><a href="/dusk">Low at dusk</a></ul></main>',
        "<article><h2>Tides</h2>The tide rose.</article>",
        '<tide-table></tide-table><script src="/table.js"></script>',
    ],
)
def test_a_whole_page_may_have_no_body_tag(head, body):
    assert not breaks_off(Page(head + body))


def test_a_page_that_only_redirects_is_whole():
    assert not breaks_off(Page('<meta http-equiv="refresh" content="0; url=/tides">'))
