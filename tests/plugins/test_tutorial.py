import re
import shlex

from tests.manual import ROOT, blocks
from tests.plugins import gazette
from themecrawl import Library


def test_the_tutorial(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    steps = re.findall(r"^```(sh|python)\n(.*?)^```", (ROOT / "docs/tutorial.md").read_text(), re.MULTILINE | re.DOTALL)
    shown = {}
    with gazette.serving(gazette.pages()) as url:
        for language, text in steps:
            local = text.replace("https://news.example", url).replace("news.example", url.removeprefix("http://"))
            if language == "python":
                [plugin] = (tmp_path / "my-plugins").glob("*.py")
                plugin.write_text(local)
                continue
            for _, *arguments in map(shlex.split, local.replace("\\\n", " ").splitlines()):
                quickly = () if arguments[0] == "extract" else ("--delay", 0)
                shown[arguments[0]] = cli(*arguments, *quickly).output
    assert "NewsExample" in shown["extract"]
    assert "Building" in shown["themes"]
    with Library(tmp_path / "library") as library:
        stored = {(found.article.title, found.labels, *found.article.paragraphs) for found in library.resources()}
    assert stored == {
        (gazette.title(subject), ("Building",), *gazette.paragraphs(subject)) for subject in gazette.SUBJECTS[:8]
    }


def test_after_a_redesign_the_crawl_goes_on_and_names_the_selector(cli, tmp_path):
    site = gazette.pages()
    with gazette.serving(site) as url:
        cli("plugins", "new", url, "--plugins", tmp_path, "--article", url + gazette.path("harbour"), "--delay", 0)
        site.update({gazette.path(subject): gazette.article(subject, "renamed") for subject in gazette.SUBJECTS})
        told = cli("crawl", f"{url}/topics/building", "--plugins", tmp_path, "--delay", 0).stderr
    assert re.search(r"Site127001\d+.*paragraphs", told), told
    with Library(tmp_path / "library") as library:
        assert [len(found.article.content) for found in library.resources()] == [4] * 8


def test_the_example_of_the_reference():
    [example] = blocks("docs/plugins.md", "python")
    names = {}
    exec(example, names)
    assert names["article"].title == "Harbour reopens"
