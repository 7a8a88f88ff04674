import json
import os
import pickle
import subprocess
import sys
import zipfile
from datetime import date

import pytest

from themecrawl import Page, ThemecrawlError, Wrapper, list_plugins, load_registry

MARKUP = "<h1>New</h1><h2>Old</h2><p class=new>Text</p>"


def source(name="Mine", domain="news.example", more=""):
    return f"""from themecrawl import Wrapper
{more}
class {name}(Wrapper):
    domains = ({domain!r},)
    title = "h1"
"""


def in_charge(registry, url, markup=MARKUP):
    return registry.read_article(Page(markup, url)).wrapper


class Whole(Wrapper):
    domains = "www.news.example"
    theme_index = "https://news.example/topics/"
    paragraphs = ".new"


class Earlier(Whole):
    until = date(2024, 1, 1)
    paragraphs = "p"


class Sport(Whole):
    paths = ("/sport/",)


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("http://NEWS.example:8080/a", "Whole"),
        ("https://blog.news.example/a", "Whole"),
        ("https://news.example/sport/a", "Sport"),
        ("https://news.example/sports-bar", "Whole"),
        ("https://fakenews.example/a", None),
        ("https://news.example.other.example/a", None),
        ("http://[broken", None),
        ("", None),
    ],
)
def test_the_wrapper_of_an_address(url, expected):
    assert in_charge(load_registry([Earlier, Whole, Sport]), url) == expected


def test_an_earlier_version_takes_the_pages_that_the_newest_does_not_fit():
    registry = load_registry([Earlier, Whole])
    assert in_charge(registry, "https://news.example/a", "<p>Text") == "Earlier"
    assert in_charge(registry, "https://news.example/a", "<div>Text") == "Whole"


def test_a_sites_theme_index():
    registry = load_registry([Whole])
    assert {registry.theme_index(site) for site in ("news", "www.news.example", "http://news.example/")} == {
        Whole.theme_index
    }
    assert registry.theme_index("spiegel.de") == "https://www.spiegel.de/thema/"
    assert registry.theme_index("other.example") is None


def test_a_users_plugin_wins_and_is_loaded_only_when_named(tmp_path, monkeypatch):
    (tmp_path / "plugins").mkdir()
    (tmp_path / "plugins" / "spiegel.py").write_text(source(domain="spiegel.de"))
    monkeypatch.chdir(tmp_path)
    url = "https://www.spiegel.de/a"
    assert in_charge(load_registry(folder="plugins"), url) == "Mine"
    assert (in_charge(load_registry(), url), in_charge(load_registry(False), url)) == ("Spiegel", None)


def test_loading_is_cached_until_a_file_changes(tmp_path):
    (tmp_path / "mine.py").write_text(source("Aaaa"))
    assert load_registry(folder=tmp_path) is load_registry(folder=tmp_path)
    (tmp_path / "mine.py").write_text(source("Bbbb"))
    assert in_charge(load_registry(folder=tmp_path), "https://news.example/") == "Bbbb"


@pytest.mark.parametrize(
    "code",
    [
        "def (",
        "import no_such_module",
        "raise SystemExit(3)",
        "x = 1",
        "\x00",
        source() + "    until = '2024'",
        source() + "    paths = ('sport',)",
    ],
)
def test_a_plugin_that_fails_is_named_and_the_rest_go_on(tmp_path, caplog, code):
    (tmp_path / "bad.py").write_text(code)
    (tmp_path / "json.py").write_bytes(source(more="import json; json.dumps").replace("\n", "\r\n").encode("utf-8-sig"))
    registry = load_registry(folder=tmp_path)
    assert [failure.location for failure in registry.failures] == [str(tmp_path / "bad.py")]
    assert "bad.py did not load" in caplog.text
    assert in_charge(registry, "https://news.example/") == "Mine"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"folder": "no/such"}, "not a folder"),
        ({"plugins": [Wrapper]}, "needs its hosts"),
        ({"plugins": [int]}, "not a subclass"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(ThemecrawlError, match=message):
        load_registry(**arguments)


def test_a_registry_works_in_another_process_without_its_files(tmp_path):
    class FromANotebook(Wrapper):
        domains = ("notebook.example",)

        def title(self, page):
            return page.select("h2")

    plugin, rules = tmp_path / "mine.py", tmp_path / "rules.example.txt"
    plugin.write_text(source(more="from lxml import etree\nUNPICKLABLE = etree.XPath('//h1')"))
    rules.write_text("title: //p")
    parcel = pickle.dumps(load_registry([FromANotebook], tmp_path, tmp_path))
    plugin.unlink()
    rules.unlink()
    code = f"""
import pickle, sys, themecrawl
registry = pickle.load(sys.stdin.buffer)
for site in ("notebook", "news", "rules"):
    print(registry.read_article(themecrawl.Page({MARKUP!r}, f"https://{{site}}.example/")).title)"""
    done = subprocess.run([sys.executable, "-c", code], input=parcel, capture_output=True, cwd=tmp_path)
    assert done.stdout.split() == [b"Old", b"New", b"Text"], done.stderr
    assert pickle.loads(parcel) is pickle.loads(parcel)


def test_the_list_tells_checked_selectors_from_the_others(cli):
    entries = {entry.name: entry for entry in list_plugins().plugins}
    assert (entries["Spiegel"].checked["members"], entries["Computerwoche"].checked) == ("2026-03", {})
    assert "themes" in entries["Spiegel"].unchecked
    assert "checked against a saved page (2026-03): theme, members, next_listing" in cli("plugins", "list").stdout


def test_plugins_of_an_installed_package(tmp_path):
    wheel, target = tmp_path / "mine-1-py3-none-any.whl", tmp_path / "site-packages"
    metadata = {
        "METADATA": "Metadata-Version: 2.1\nName: mine\nVersion: 1\n",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "RECORD": "",
        "entry_points.txt": "[themecrawl.plugins]\nbroken = my_wrappers:Missing\nmine = my_wrappers\n",
    }
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("my_wrappers.py", source(domain="spiegel.de"))
        for name, text in metadata.items():
            archive.writestr(f"mine-1.dist-info/{name}", text)
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--no-index", "--target", target, wheel], check=True)
    code = """
from themecrawl import cli, load_registry
assert [plugin.wrapper.__name__ for plugin in load_registry().plugins_for("https://spiegel.de/")] == ["Mine", "Spiegel"]
cli.main()"""
    environment = os.environ | {"PYTHONPATH": str(target)}
    done = subprocess.run(
        [sys.executable, "-c", code, "plugins", "list", "--json"], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert [entry["name"] for entry in json.loads(done.stdout)["plugins"] if entry["origin"] == "installed"] == ["Mine"]
    assert "my_wrappers:Missing did not load" in done.stderr
