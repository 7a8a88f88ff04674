import re
import shlex

import pytest

import themecrawl
from tests.manual import ROOT, blocks, commands

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def test_the_readme_s_examples_run(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "story.txt").write_text("The wind farm gets six new turbines.")
    link = '<DT><A HREF="https://mill.example/rye">Rye flour</A>'
    (tmp_path / "bookmarks.html").write_text(
        f"<!DOCTYPE NETSCAPE-Bookmark-file-1><DL><DT><H3>Bread</H3><DL>{link}</DL></DL>"
    )
    with themecrawl.demo_site() as site:
        printed = {
            arguments[0]: cli(*shlex.split(shlex.join(arguments).replace("http://127.0.0.1:8765", site.url))).stdout
            for arguments in commands("README.md")
            if arguments[0] not in ("demo", "serve")  # These two keep running, and have tests of their own.
        }
    assert "Energy" in printed["predict"]
    assert "Bread" in printed["suggest"]


def test_the_python_page_s_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for block in blocks("docs/python.md", "python"):
        exec(block, {})
    assert "('Land > Energy',)" in capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
