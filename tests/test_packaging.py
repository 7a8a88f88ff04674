import importlib
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
FOLDERS = ("classify", "ingest", "plugins", "spiders")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from a copy without the links, as on a machine that has none."""
    source = tmp_path_factory.mktemp("source")
    for folder in (*FOLDERS, "themecrawl"):
        shutil.copytree(ROOT / folder, source / folder, symlinks=True, ignore=shutil.ignore_patterns("__pycache__"))
    for folder in FOLDERS:
        (source / "themecrawl" / folder).unlink()
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation"], cwd=source, check=True, capture_output=True
    )
    return next(source.glob("dist/*.whl"))


def test_the_wheel_holds_every_file_under_one_name_and_runs_the_demo(wheel, tmp_path):
    source = wheel.parent.parent
    expected = {
        Path("" if folder == "themecrawl" else "themecrawl", file.relative_to(source)).as_posix()
        for folder in (*FOLDERS, "themecrawl")
        for file in (source / folder).rglob("*")
        if file.is_file()
    }
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected
        archive.extractall(tmp_path / "site")

    (tmp_path / "classify.py").write_text("raise SystemExit('the user’s own module was imported')")
    program = "import themecrawl.cli; print(themecrawl.cli.__file__); themecrawl.cli.main()"
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    done = subprocess.run(
        [sys.executable, "-c", program, "demo"], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith(str(tmp_path / "site"))
    assert "made up" in done.stdout + done.stderr


def test_the_command_line_starts_without_heavy_imports():
    program = "import sys, themecrawl.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], check=True, capture_output=True, text=True).stdout.split()
    assert not {"scrapy", "sklearn", "numpy", "sqlalchemy", "nltk", "fastapi", "pydantic"}.intersection(loaded)


@pytest.mark.parametrize("package", ["themecrawl", "themecrawl.ingest", "themecrawl.classify"])
def test_every_public_name_exists_and_is_documented(package):
    module = importlib.import_module(package)
    assert [name for name in module.__all__ if not getattr(module, name).__doc__] == []
