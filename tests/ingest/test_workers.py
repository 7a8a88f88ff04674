import os
import subprocess
import sys
import time
from itertools import count, islice

import psutil
import pytest

from themecrawl.ingest.workers import executor, ordered_map
from themecrawl.ingest.workers.pool import WorkerDied


@pytest.fixture(scope="module", params=[False, True])
def pool(request):
    with executor(workers=2, brief_tasks=request.param) as started:
        yield started


def test_results_keep_their_order_and_an_endless_input_is_read_as_needed(pool):
    numbers = count()
    assert list(islice(ordered_map(pool, lambda n: n * n, numbers, ahead=3), 5)) == [0, 1, 4, 9, 16]
    assert next(numbers) == 7


def test_an_error_reaches_the_caller(pool):
    with pytest.raises(ValueError, match="invalid literal"):
        pool.submit(int, "x").result()


def test_a_crash_fails_one_task_only(pool):
    crash, others = pool.submit(os._exit, 1), [pool.submit(abs, -n) for n in range(5)]
    with pytest.raises(WorkerDied):
        crash.result()
    assert [future.result() for future in others] == [0, 1, 2, 3, 4]


def test_a_task_that_never_ends_is_ended(monkeypatch):
    monkeypatch.setattr("themecrawl.ingest.workers.pool.LONGEST_BRIEF_TASK", 1)
    with executor(workers=1, brief_tasks=True) as limited, pytest.raises(WorkerDied):
        limited.submit(time.sleep, 600).result()


def test_printing_does_not_garble_the_results(pool):
    assert pool.submit(lambda: print("noise", flush=True) or 7).result() == 7


def test_a_script_needs_no_guard_and_its_busy_workers_die_with_it(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import os, time\n"
        "from themecrawl.ingest.workers import executor\n"
        "def whose(): return os.getpid()\n"
        "with executor(workers=1) as pool:\n"
        "    print(pool.submit(whose).result(), flush=True)\n"
        "    pool.submit(time.sleep, 600).result()\n"
    )
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as parent:
        worker = int(parent.stdout.readline())
        assert psutil.Process(worker).ppid() == parent.pid
        parent.kill()
        # The worker shares this pipe, which therefore ends only when the worker does.
        assert parent.communicate(timeout=60)[1] == b""
