import os
import signal
import uuid
from pathlib import Path

import pytest
from hypothesis import settings
from sqlalchemy import create_engine, make_url
from typer.testing import CliRunner

from themecrawl import Library

ROOT = Path(__file__).parent.parent

# Test processes run side by side, and idle BLAS threads would spin on each other's cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# A shell's background job ignores Ctrl-C, and so would every process that a test starts and then interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


def pytest_make_parametrize_id(val, argname):
    """Keeps bytes out of test names: gzip and zip files hold the time, and all processes must agree on the names."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(scope="session")
def corpora():
    """Real pages and texts, which are kept outside the project."""
    folder = Path(os.environ.get("CORPORA", ROOT.parent / "shared" / "corpora"))
    if not folder.is_dir():
        pytest.skip("no corpora: set CORPORA to their folder")
    return folder


@pytest.fixture(scope="session")
def fixtures():
    return ROOT / "fixtures"


@pytest.fixture
def postgres():
    """The address of a new, empty PostgreSQL database."""
    if not (server := os.environ.get("THEMECRAWL_TEST_POSTGRES")):
        pytest.skip("no PostgreSQL: set THEMECRAWL_TEST_POSTGRES to a server's address")
    url, name = make_url(server), f"test_{uuid.uuid4().hex}"
    engine = create_engine(url.set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
        yield url.set(database=name).render_as_string(hide_password=False)
        connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
    engine.dispose()


@pytest.fixture
def library(tmp_path):
    """An empty library on SQLite."""
    with Library(tmp_path / "library") as opened:
        yield opened


@pytest.fixture(params=["sqlite", "postgres"])
def any_library(request, tmp_path):
    """An empty library, once on each database."""
    database = request.getfixturevalue("postgres") if request.param == "postgres" else None
    with Library(tmp_path / "library", database) as opened:
        yield opened


@pytest.fixture
def cli(tmp_path):
    """Runs a command in this process, on the folder of the `library` fixture. A ThemecrawlError is raised."""
    from themecrawl.cli import app

    def run(*arguments, stdin=None, exit_code=0):
        environment = {"THEMECRAWL_LIBRARY": str(tmp_path / "library")}
        result = CliRunner().invoke(app, [*map(str, arguments)], input=stdin, env=environment, catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        return result

    return run
