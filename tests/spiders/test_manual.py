from tests import manual
from tests.spiders.newsroom import labels
from themecrawl import Library
from themecrawl.spiders.download.manners import MannersMiddleware


def test_the_examples_of_crawling_and_scale_run(site, cli, tmp_path, monkeypatch, capsys):
    names = {"Economy": range(3), "Energy": range(1, 6), "Trade": range(6, 9)}
    links = "".join(f'<li><a href="{site.theme(name, numbers)}">{name}</a></li>' for name, numbers in names.items())
    site.pages["/themen/"] = f"<main><h1>Themes</h1><ul>{links}</ul></main>"
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(MannersMiddleware, "delay", lambda *_: 0)

    def local(text):
        return text.replace("https://news.example", site.url).replace("/topics/", "/theme/")

    for page in ("docs/crawling.md", "docs/scale.md"):
        for arguments in manual.commands(page):
            cli(*map(local, arguments))
        for code in manual.blocks(page, "python"):
            exec(local(code), {})
    assert capsys.readouterr().out.splitlines() == ["5 0 {} {}", "8"]
    with Library("copy") as copy, Library("replayed") as replayed:
        assert labels(copy).keys() == labels(replayed).keys() != set()
