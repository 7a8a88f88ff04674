import gzip
import json
from pathlib import Path

import pytest

import themecrawl
from tests import manual
from tests.spiders.newsroom import Newsroom, listing, paragraphs, path_of, story
from themecrawl.ingest.errors import Refusal

PLUGIN = """
from themecrawl import Wrapper

class Reports(Wrapper):
    domains = ("news.example",)
    title = "h1"
    paragraphs = ".renamed p"
"""


@pytest.fixture(autouse=True)
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"):
        monkeypatch.delenv(name, raising=False)
    Path("story.html").write_text(story(1))
    Path("story.html.gz").write_bytes(gzip.compress(story(2).encode()))
    Path("theme.html").write_text(listing("Wind", map(path_of, range(10))))
    Path("plugins").mkdir()
    Path("plugins/reports.py").write_text(PLUGIN)


def test_every_source_has_an_outcome():
    Path("bomb.gz").write_bytes(gzip.compress(b" " * 20_000_000, 1))
    first, second, theme, bomb, missing = themecrawl.extract(
        ["story.html", Path("story.html.gz"), "theme.html", "bomb.gz", "missing.html"]
    )
    assert (first.article.paragraphs, second.article.paragraphs) == (paragraphs(1), paragraphs(2))
    assert (theme.refusal, bomb.refusal) == (Refusal.LISTING, Refusal.TOO_LARGE)
    assert "missing.html does not exist" in missing.error


def test_addresses_are_fetched():
    with Newsroom() as site:
        site.pages[path_of(3)] = story(3)
        found, missing = themecrawl.extract([site.url + path_of(3), site.url + "/gone"])
    assert (found.article.url, found.article.paragraphs) == (site.url + path_of(3), paragraphs(3))
    assert "404" in missing.error


def test_a_files_canonical_address_chooses_its_plugin():
    Path("own.html").write_text(story(1, head='<link rel="canonical" href="https://news.example/one">'))
    [own] = themecrawl.extract("own.html", folder="plugins")
    assert (own.article.url, own.article.wrapper) == ("https://news.example/one", "Reports")


def test_the_command_explains_warns_and_sums_up(cli, tmp_path):
    options = ("--url", "https://news.example/one", "--plugins", "plugins", "--explain")
    result = cli("extract", "story.html", "theme.html", *options)
    assert "Report number 1  [plugin Reports.title]" in result.stdout
    assert paragraphs(1)[2] in result.stdout
    assert "plugin Reports did not match paragraphs" in result.stderr
    assert "theme.html is not an article: listing." in result.stderr
    assert "1 extracted, 1 refused (1 listing), 0 failed." in result.stderr
    assert not (tmp_path / "library").exists()


def test_json_has_a_line_for_each_source(cli):
    result = cli("extract", "story.html", "theme.html", "missing.html", "--json", exit_code=1)
    article, theme, missing = map(json.loads, result.stdout.splitlines())
    assert (article["paragraphs"], article["published"]) == (paragraphs(1), "2026-01-02")
    assert (theme["refusal"], bool(missing["error"])) == ("listing", True)


def test_nothing_but_refusals_is_a_failure(cli):
    assert not cli("extract", "theme.html", exit_code=1).stdout


def test_an_address_for_files_must_be_one():
    with pytest.raises(themecrawl.ThemecrawlError, match="not a web address"):
        themecrawl.extract("story.html", url="news.example")


def test_the_manuals_examples_work(cli, capsys):
    for arguments in manual.commands("docs/extraction.md"):
        assert paragraphs(1)[0] in cli(*arguments).stdout
    for code in manual.blocks("docs/extraction.md", "python"):
        exec(code, {})
    assert "Report number 1" in capsys.readouterr().out
