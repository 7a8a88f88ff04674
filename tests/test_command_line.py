import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest


def test_the_next_command_is_for_the_same_library(cli, tmp_path):
    (corpus := tmp_path / "a.csv").write_text("text,label\nWind turns turbines.,Energy\n")
    other = tmp_path / "my news"
    assert cli("import", corpus, "--library", other).stderr.endswith(f"Next: themecrawl train --library '{other}'\n")
    assert cli("import", corpus).stderr.endswith("Next: themecrawl train\n")


def test_no_summary_of_a_command_is_cut_off(cli):
    for group in ((), ("labels",), ("plugins",)):
        assert "..." not in cli(*group, "--help").stdout.partition("Commands:")[2]


def test_the_version_is_the_package_s(cli):
    assert cli("--version").stdout == f"themecrawl {version('themecrawl')}\n"


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_redirected_output_is_utf_8_under_any_code_page(tmp_path, options):
    text = "<p>The council of Łódź met on Monday, and said that the new tram line would be ready in the spring.</p>"
    (page := tmp_path / "page.html").write_text(f"<h1>Łódź</h1><article>{text * 3}</article>", encoding="utf-8")
    command = [Path(sys.executable).with_name("themecrawl"), "extract", page, *options]
    done = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True, check=True)
    assert "Łódź" in done.stdout.decode()
