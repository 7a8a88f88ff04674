"""Full disks, read-only folders, killed commands and databases in other encodings."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from sqlalchemy import create_engine, make_url

import themecrawl
from tests.ingest.library.test_library import story
from themecrawl import Library, ThemecrawlError
from themecrawl.ingest.formats.files import replacing

# Permissions bind root only once it has given up the right to override them.
AS_ANY_USER = ("setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override") if os.getuid() == 0 else ()


def command(*arguments, prefix=(), **options):
    line = [*prefix, sys.executable, "-c", "from themecrawl.cli import main; main()", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True, check=False, **options)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="no /dev/full")
def test_a_change_is_reported_as_stored_when_the_disk_fills_during_the_files(library):
    library.add([story(1, "Soccer")])
    [file] = library.path.glob("xml/*/*")
    file.with_suffix(".part").symlink_to("/dev/full")
    done = command("labels", "rename", "Soccer", "Football", "--library", library.path)
    assert (done.returncode, done.stdout) == (0, "Soccer is now Football. Resources changed: 1.\n")
    assert "is stored in the database" in done.stderr
    assert "No space left on device" in done.stderr
    assert "Soccer" in file.read_text()
    library.add([story(2)])
    assert "Football" in file.read_text()
    assert themecrawl.check(library).is_sound


def test_an_export_that_finds_no_room_names_its_file_and_leaves_nothing(library, tmp_path):
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    library.add(story(number, summary=os.urandom(2000).hex()) for number in range(100))
    for name in ("all.csv", "all.parquet"):
        done = command("export", tmp_path / name, "--library", library.path, preexec_fn=limit)
        assert done.stderr == f"Cannot write {tmp_path / name}: File too large. It was left as it was.\n"
    assert [path.name for path in tmp_path.iterdir()] == ["library"]


def test_a_killed_command_s_draft_goes_with_the_next_write_but_a_running_one_s_stays(tmp_path):
    script = "import os, pathlib, sys; from themecrawl.ingest.formats.files import making_folder, replacing\n"
    script += "with replacing(pathlib.Path('a.csv')), making_folder(pathlib.Path('b')): os.kill(os.getpid(), 9)"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=False)
    assert len(list(tmp_path.glob(".part-*-*"))) == 2
    (tmp_path / ".part-of-my-notes").touch()
    with replacing(tmp_path / "c.csv"), replacing(tmp_path / "d.csv"):
        pass
    assert sorted(path.name for path in tmp_path.iterdir()) == [".part-of-my-notes", "c.csv", "d.csv"]


@pytest.mark.skipif(AS_ANY_USER and not shutil.which("setpriv"), reason="root needs setpriv to be bound by permissions")
@pytest.mark.parametrize("made_by", ["this release", "0.1.0"])
def test_a_read_only_library_can_be_read(tmp_path, fixtures, made_by):
    folder = tmp_path / "library #1?%20"
    if made_by == "0.1.0":
        shutil.unpack_archive(fixtures / "libraries/0.1.0.zip", folder)
    else:
        with Library(folder) as library:
            library.add(story(number, "Land", summary="Deep water") for number in range(10))
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o555)
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    def run(*arguments):
        return command(*arguments, "--library", folder, cwd=tmp_path, prefix=AS_ANY_USER)

    count = json.loads(run("status", "--json").stdout)["articles"]
    assert json.loads(run("export", "all.jsonl", "--json").stdout)["written"] == count > 0
    assert json.loads(run("export", "--release", "v1", "--json").stdout)["test"] > 0
    assert json.loads(run("search", "water", "--json").stdout.splitlines()[0])
    assert "is read-only" in run("labels", "rename", "Land", "Earth").stderr
    assert before == {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def encoded(postgres, request):
    """The address of an empty PostgreSQL database in another encoding."""
    url = make_url(postgres)
    name = f"{url.database}_encoded"
    engine = create_engine(url.set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name} ENCODING '{request.param}' LOCALE 'C' TEMPLATE template0")
        yield url.set(database=name).render_as_string(hide_password=False)
        connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
    engine.dispose()


@pytest.mark.parametrize("encoded", ["SQL_ASCII"], indirect=True)
def test_a_database_in_sql_ascii_holds_any_text(encoded, tmp_path):
    with Library(tmp_path, encoded) as library:
        library.add([story(1, "Łódź", title="東京", authors=("Żak",))])
        [stored] = library.resources()
    assert (stored.labels, stored.article.title, stored.article.authors) == (("Łódź",), "東京", ("Żak",))


@pytest.mark.parametrize("encoded", ["LATIN1"], indirect=True)
def test_a_database_that_cannot_hold_a_text_says_so(encoded, tmp_path):
    with Library(tmp_path, encoded) as library, pytest.raises(ThemecrawlError, match="ENCODING 'UTF8'"):
        library.add([story(1, title="東京")])
