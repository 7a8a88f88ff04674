"""The contract of every built-in plugin."""

from functools import cache
from pathlib import Path

import pytest

import themecrawl.plugins.sites
from tests.manual import ROOT
from themecrawl import check_plugins, list_plugins
from themecrawl.ingest.wrappers.fixtures import Fixture

FIXTURES = sorted((Path(themecrawl.plugins.sites.__file__).parent / "fixtures").glob("*/*.json"))
BUILT_IN = [entry for entry in list_plugins().plugins if entry.origin == "built-in"]


@cache
def replayed():
    return {Path(page.page): page for page in check_plugins().pages}


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_fixture_gives_its_expected_values(path):
    fixture = Fixture.load(path)
    assert replayed()[path].found == fixture.expected != {}
    assert not replayed()[path].problems
    assert not fixture.live


@pytest.mark.parametrize("entry", BUILT_IN, ids=lambda entry: entry.name)
def test_a_version_has_a_fixture_for_its_main_selectors(entry):
    found = {name for page in replayed().values() if page.plugin == entry.name for name in page.found}
    assert {*entry.checked, *entry.unchecked} - found <= {"next_page", "next_listing", "paywall"}


def test_the_manual_names_each_site():
    sites = {entry.domains[0] for entry in BUILT_IN}
    assert len(sites) == 7
    assert all(site in (ROOT / "docs/plugins.md").read_text() for site in sites)
