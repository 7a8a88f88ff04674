"""Kills, interrupts, full disks, rival crawls and clusters, with real processes where it takes them."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from sqlalchemy import event

from tests.spiders.newsroom import crawl, labels, path_of, paths
from themecrawl import Library, ThemecrawlError, check, export, reextract
from themecrawl.api.crawl.archives import import_warc
from themecrawl.ingest.library.crawls.runs import sole_crawler
from themecrawl.ingest.workers import executor

BIN = Path(sys.executable).parent


@contextmanager
def running(*command, **environment):
    with subprocess.Popen(
        [*map(str, command)], env=os.environ | environment, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def stall(site, path):
    """The first request for the path sets the first event returned, and gets no answer before the second."""
    reached, released, page = threading.Event(), threading.Event(), site.pages[path]
    site.pages[path] = [lambda _: reached.set() or (released.wait(120) and page), page]
    return reached, released


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_crawl_ends_as_an_undisturbed_one(library, site, blow):
    themes = site.theme("Energy", range(24)), site.theme("Trade", range(20, 28))
    reached, released = stall(site, "/theme/energy/?p=4")
    command = BIN / "themecrawl", "crawl", *themes, "--delay", 0, "--library", library.path
    with running(*command, THEMECRAWL_WORKERS="1") as process:
        assert reached.wait(120)
        with pytest.raises(ThemecrawlError, match="Another crawl is running"):
            crawl(library, *themes)
        process.send_signal(blow)
        assert "Traceback" not in process.communicate(timeout=50)[1]
    released.set()
    crawl(library, *themes)
    assert labels(library) == {path_of(n): ["Energy"] * (n < 24) + ["Trade"] * (n >= 20) for n in range(28)}
    assert site.asked().count("/theme/energy/?p=2") == 1
    assert check(library).is_sound


def test_a_full_disk_stops_the_crawl_and_loses_nothing(library, site):
    theme = site.theme("Energy", range(40))

    def fill_up(connection, *_):
        [(pages,)] = connection.execute("PRAGMA page_count")
        connection.execute(f"PRAGMA max_page_count = {pages + 1}")

    library.close()
    event.listen(library.database.engine, "connect", fill_up)
    with pytest.raises(ThemecrawlError, match="disk is full"):
        crawl(library, theme)
    event.remove(library.database.engine, "connect", fill_up)
    library.close()
    crawl(library, theme)
    assert labels(library) == {path: ["Energy"] for path in paths(*range(40))}
    assert check(library).is_sound


def test_a_second_crawl_is_told_on_either_database(any_library, site):
    theme = site.theme("Energy", range(3))
    with sole_crawler(any_library), pytest.raises(ThemecrawlError, match="Another crawl is running"):
        crawl(any_library, theme)
    assert crawl(any_library, theme).stored == 3


def test_the_lock_is_free_the_moment_a_crawl_ends(any_library):
    with any_library.writing() as connection:
        for number in range(300):  # The server takes a while to end a session that has these.
            connection.exec_driver_sql(f"CREATE TEMPORARY TABLE ballast_{number} (words TEXT)")
    with Library(any_library.path, any_library.database_url) as other:
        with sole_crawler(any_library):
            pass
        with sole_crawler(other), pytest.raises(ThemecrawlError, match="Another crawl"), sole_crawler(any_library):
            pass


def test_a_cluster_needs_postgres(library, site):
    with pytest.raises(ThemecrawlError, match="--database"):
        crawl(library, site.theme("Energy", range(3)), cluster=site.url)


@pytest.fixture
def cluster(postgres, tmp_path):
    """A scheduler's address, and its two worker processes."""
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 0, "host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**options) as scheduler, ExitStack() as stack:
        command = BIN / "dask", "worker", scheduler.scheduler_address, "--host", "127.0.0.1", "--nthreads", 1
        command += "--no-nanny", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--local-directory", tmp_path
        quiet = {"DASK_LOGGING__DISTRIBUTED": "error"}
        workers = [stack.enter_context(running(*command, **quiet)) for _ in range(2)]
        scheduler.wait_for_workers(2, timeout=120)
        yield scheduler.scheduler_address, workers


def test_a_scheduler_that_goes_away_is_named():
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 1, "processes": False, "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}

    def work(scheduler):
        with executor(scheduler.scheduler_address) as pool:
            task = pool.submit(time.sleep, 1)
            scheduler.close()
            task.result()

    with (
        distributed.LocalCluster(host="127.0.0.1", **options) as scheduler,
        pytest.raises(ThemecrawlError, match=r"scheduler at .* is gone"),
    ):
        work(scheduler)


def test_a_cluster_loses_nothing_with_a_worker(postgres, cluster, site, other_site, tmp_path):
    address, workers = cluster
    themes = site.theme("Energy", range(16)), other_site.theme("Trade", range(16, 32))
    stalls = [stall(site, "/theme/energy/?p=3"), stall(other_site, "/theme/trade/?p=3")]

    def kill_one_once_both_are_busy():
        if all(reached.wait(120) for reached, _ in stalls):
            workers[0].kill()
            workers[0].wait()
        for _, released in stalls:
            released.set()

    threading.Thread(target=kill_one_once_both_are_busy).start()
    with Library(tmp_path / "shared", postgres) as library, Library(tmp_path / "copy") as copy:
        assert crawl(library, *themes, cluster=address).stored == 32
        assert workers[0].returncode == -signal.SIGKILL
        assert labels(library) == {path_of(n): ["Energy" if n < 16 else "Trade"] for n in range(32)}
        assert check(library).is_sound
        again = reextract(library, cluster=address)
        assert (again.read, again.changes) == (32, ())
        export(library, archive := tmp_path / "all.warc.gz")
        import_warc(copy, archive, cluster=address)
        assert labels(copy) == labels(library)
