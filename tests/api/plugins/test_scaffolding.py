import ast
import json

import pytest

from tests.plugins import gazette
from themecrawl import ThemecrawlError, check_plugins, extract_article, load_registry, new_plugin


@pytest.fixture
def samples(tmp_path):
    for subject in ("harbour", "railway"):
        (tmp_path / f"{subject}.html").write_text(gazette.article(subject))
    return sorted(tmp_path.glob("*.html"))


@pytest.fixture
def made(tmp_path, samples):
    return new_plugin("https://www.news.example/", tmp_path / "mine", samples)


def test_saved_pages_make_a_working_plugin_with_fixtures(made):
    registry = load_registry(folder=made.path.parent)
    article = extract_article(gazette.article("orchard"), "https://news.example/a", registry)
    assert (made.path.name, article.wrapper, article.unmatched) == ("news_example.py", "NewsExample", ())
    assert article.paragraphs == gazette.paragraphs("orchard")
    assert made.samples[1].found["paragraphs"] == gazette.paragraphs("railway")
    checked = check_plugins(folder=made.path.parent, live=True)
    assert checked.passed
    # The files state no address, so there is nothing to request.
    assert [page.page for page in checked.pages] == [str(sample.fixture) for sample in made.samples]


def test_a_sample_in_another_encoding_is_replayed_as_it_was_read(tmp_path):
    markup = gazette.article("harbour").replace("utf-8", "iso-8859-1").replace("harbour", "Mühle")
    (tmp_path / "a.html").write_bytes(markup.encode("latin-1"))
    made = new_plugin("mühle.example", tmp_path, [tmp_path / "a.html"])
    assert made.samples[0].found["title"] == gazette.title("Mühle")
    assert check_plugins(folder=tmp_path).passed


@pytest.mark.parametrize("site", ["../up", "/etc/x", "a/../../b", "..", "", "a b", 'x"""', "a\nb", "a" * 300, "C:\\x"])
def test_a_site_chooses_no_path(tmp_path, samples, site):
    with pytest.raises(ThemecrawlError, match="host"):
        new_plugin(site, tmp_path / "mine", samples)
    assert sorted(tmp_path.iterdir()) == samples


def test_text_from_pages_stays_text(tmp_path):
    hostile = "x&quot;;print(1);&quot;\\ ');print(1)#"
    for subject in ("harbour", "railway"):
        markup = gazette.article(subject, body_class=hostile).replace("<h1", f'<h1 itemprop="{hostile}"')
        (tmp_path / f"{subject}.html").write_text(markup)
    made = new_plugin("1.example", tmp_path, sorted(tmp_path.glob("*.html")))
    assert not any(isinstance(node, ast.Call) for node in ast.walk(ast.parse(made.path.read_text())))
    assert check_plugins(folder=tmp_path).passed


def test_nothing_is_overwritten(made, samples):
    made.path.write_text("# Mine")
    with pytest.raises(ThemecrawlError, match="exists already"):
        new_plugin("news.example", made.path.parent, samples)
    assert made.path.read_text() == "# Mine"


def test_bad_samples_are_named_and_nothing_is_written(tmp_path):
    (tmp_path / "empty.html").write_text("")
    with gazette.serving(gazette.pages()) as url:
        for site, articles, message in (
            (url, [], "Name two articles"),
            (url, [tmp_path / "missing.html"], "neither a file nor"),
            (url, [tmp_path / "empty.html"], r"empty\.html is not an article"),
            (url, [f"{url}/gone"], "Cannot fetch"),
            ("news.example", [url + gazette.path("harbour")], r"is not on news\.example"),
        ):
            with pytest.raises(ThemecrawlError, match=message):
                new_plugin(site, tmp_path / "mine", articles, delay=0)
    assert not (tmp_path / "mine").exists()


def test_check_shows_a_diff_for_each_field_until_it_is_accepted(made, cli):
    made.path.write_text(made.path.read_text() + "    title = 'time'\n    strip = '.story-body p:last-child'\n")
    command = ("plugins", "check", "--plugins", made.path.parent)
    shown = cli(*command, exit_code=1).stdout
    assert f"  title\n    - {gazette.title('harbour')}\n    + 2026-03-01\n" in shown
    assert f"  paragraphs\n    - {gazette.paragraphs('harbour')[-1]}\n" in shown
    cli(*command, "--update")
    assert json.loads(cli(*command, "news.example", "--json").stdout)["passed"]


@pytest.mark.parametrize("damage", ["plugin", "selector", "json", "html"])
def test_check_fails_on_any_damage_and_update_accepts_none(made, damage):
    fixture = made.samples[0].fixture
    match damage:
        case "plugin":
            made.path.write_text("def (")
        case "selector":
            made.path.write_text(made.path.read_text() + "    paywall = 'p[['\n")
        case "json":
            fixture.write_text("[]")
        case "html":
            fixture.with_suffix(".html").unlink()
    assert not check_plugins(folder=made.path.parent, update=True).passed


def test_check_refuses_an_unknown_name_and_an_update_of_ours():
    with pytest.raises(ThemecrawlError, match="No plugin is called nope"):
        check_plugins(["nope"])
    with pytest.raises(ThemecrawlError, match="your own fixtures only"):
        check_plugins(update=True)


def test_a_live_check_walks_from_the_index_to_an_article_and_notices_a_redesign(tmp_path):
    site = gazette.pages()
    with gazette.serving(site) as url:
        made = new_plugin(url, tmp_path, [url + gazette.path("railway")], f"{url}/topics/building", delay=0)
        made.path.write_text(made.path.read_text() + f"    theme_index = '{url}/topics/'\n")
        before = check_plugins(folder=tmp_path, live=True, delay=0)
        site[gazette.path("harbour")] = gazette.article("harbour", body_class="renamed")
        after = check_plugins(folder=tmp_path, live=True, delay=0)
    assert [page.page for page in before.pages[2:]] == [
        f"{url}/topics/",
        f"{url}/topics/building",
        url + gazette.path("harbour"),
    ]
    assert (before.passed, after.passed) == (True, False)
    assert after.pages[-1].problems == {"paragraphs": ["matches nothing"]}
