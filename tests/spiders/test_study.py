from datetime import date

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests import manual
from tests.spiders.newsroom import crawl, labels, path_of
from themecrawl import Theme, ThemecrawlError, ThemeSource
from themecrawl.ingest.labels import split_label
from themecrawl.spiders.crawl.study import read_study, study_text

THEME = '[[themes]]\nurl = "https://a.example/t"\n'


@pytest.fixture
def study(tmp_path):
    def write(text):
        (path := tmp_path / "study.toml").write_bytes(text.encode())
        return path

    return write


def test_a_theme_inherits_from_its_site_and_the_study(study, tmp_path):
    found = read_study(
        study(
            'depth = 9\nsince = 2026-01-01\nplugins = "mine"\n[[sites]]\nurl = "a.example"\ndepth = 5\nmatch = "gas"\n'
            '[[sites.themes]]\nurl = "/t"\nlabel = ["A", "B"]\ndelay = 3\n'
        )
    )
    assert found.themes == (ThemeSource("https://a.example/t", "A > B", 5, date(2026, 1, 1), delay=3),)
    assert (found.sites[0].match, found.sites[0].limits.depth) == ("gas", 5)
    assert found.options["plugins"] == tmp_path / "mine"


@pytest.mark.parametrize(
    "text",
    [
        f"\ufeffsince = 2026-03-14\n\n{THEME}".replace("\n", "\r\n"),
        'Since = "14.03.2026"\n[[Theme]]\nURL = " https://a.example/t "',
        'since = "March 14, 2026"\nthemes = ["https://a.example/t"]',
        'since = 2026-03-14T08:00:00Z\n[theme]\nurl = "https://a.example/t"',
    ],
)
def test_a_study_reads_alike_however_it_is_saved(study, text):
    assert read_study(study(text)).themes == (ThemeSource("https://a.example/t", since=date(2026, 3, 14)),)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f'{THEME}lable = "A"', r"themes\[1\].lable is not a key here. Did you mean label"),
        (f'{THEME}purpose = "research"', "Move it to the top"),
        (f"{THEME}{THEME}depth = 0", r"themes\[2\].depth must be a number of pages"),
        (f'since = "01/02/2026"\n{THEME}', "since must be a day that can be read only one way"),
        (f"{THEME}since = 2026-02-01\nuntil = 2026-01-01", r"themes\[1\]: No day lies between"),
        (f"delay = -1\n{THEME}", "delay must be a number of seconds"),
        (f'purpose = "fun"\n{THEME}', "The purpose is 'fun'"),
        ('[[sites]]\nurl = "a.example"\n[[sites.themes]]\nlabel = "A"', r"sites\[1\].themes\[1\].url is missing"),
        ('[[themes]]\nurl = "ftp://a.example"', "no web address"),
        ("[[themes]]\nurl = https://a.example", "is not TOML.*line 2"),
        ("", "themes is missing"),
        pytest.param(f"depth = {'9' * 5000}", "is not TOML", id="endless number"),
        pytest.param("a.'b'." * 30 + "c = 1", "over 50 parts", id="endless key"),
        pytest.param(f'{THEME}delay = "{"9" * 400}"', "The delay is inf", id="endless delay"),
    ],
)
def test_errors_name_the_key(study, text, message):
    with pytest.raises(ThemecrawlError, match=f"study.toml.*{message}"):
        read_study(study(text))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(name=st.text(min_size=1).map(str.strip).filter(bool))
def test_any_theme_name_survives_being_written(study, name):
    [theme] = read_study(study(study_text([Theme(name, "https://a.example/t")]))).themes
    assert split_label(theme.label) == (name.replace("\xa0", " "),)


def test_a_text_file_lists_themes(library, site, tmp_path):
    energy, trade = site.theme("Energy", range(3)), site.theme("Trade", range(3, 6))
    (path := tmp_path / "Themes.TXT").write_bytes(f"\ufeff# Mine\r\n{energy} \r\n\r\n\t{trade} # new\r\n".encode())
    assert [theme.label for theme in crawl(library, path).themes] == ["Energy", "Trade"]
    for line, message in ((f"{trade}\tTrade", "more than an address"), ("a.example/t", "no web address")):
        path.write_text(f"{energy}\n{line}")
        with pytest.raises(ThemecrawlError, match=f"Themes.TXT: line 2.*{message}"):
            crawl(library, path)


def test_a_study_is_the_whole_job_and_arguments_override_it(library, site, study):
    site.theme("Energy", range(8))
    path = study(
        f'delay = 0\ndepth = 1\ncontact = "mailto:a@b.example"\n[[sites]]\nurl = "{site.url}"\n'
        '[[sites.themes]]\nurl = "/theme/energy/"\nlabel = "Politics > Power"'
    )
    assert crawl(library, path, delay=None).stored == 4
    assert crawl(library, path, depth=2).stored == 4
    assert labels(library)[path_of(0)] == ["Politics > Power"]
    assert "mailto:a@b.example" in site.visits[0].headers["User-Agent"]


def test_the_manuals_study_reads(study):
    [text] = manual.blocks("docs/crawling.md", "toml")
    found = read_study(study(text))
    assert (len(found.themes), len(found.sites)) == (3, 1)
