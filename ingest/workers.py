"""Where CPU work runs: in this machine's processes, or on a Dask cluster."""

import gc
import importlib
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import IO, Any, TypeVar

import cloudpickle

from themecrawl.ingest.errors import ThemecrawlError

T = TypeVar("T")
R = TypeVar("R")

# A worker never imports the caller's main module, so neither a notebook nor a script needs a guard.
_BOOTSTRAP = f"import sys; sys.path[:] = sys.argv[3:]; from {__name__} import serve; serve(*sys.argv[1:3])"
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class WorkerDied(ThemecrawlError):
    """A process ended in the middle of a task. Its other tasks are unharmed."""


def cores() -> int:
    """How many cores this process may use; $THEMECRAWL_WORKERS overrides it."""
    if (wanted := os.environ.get("THEMECRAWL_WORKERS", "")).isdecimal():
        return int(wanted)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def executor(
    cluster: str | None = None, *, workers: int | None = None, preload: Sequence[str] = (), time_limit: int = 0
) -> Iterator[Executor]:
    """An executor on the Dask scheduler at `cluster`, or else on one local process for each core.

    Processes start when they are first needed or, given modules to `preload`, at once. With `workers=0` there are
    none, and a thread does the work: the quickest way for a small job. A local process that spends over `time_limit`
    seconds on one task is ended.
    """
    if cluster:
        with _dask(cluster) as remote:
            yield remote
        return
    count = cores() if workers is None else workers
    pool = Processes(count, preload, time_limit) if count else ThreadPoolExecutor(1)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def ordered_map(
    pool: Executor, function: Callable[[T], R], items: Iterable[T], ahead: int | None = None
) -> Iterator[R]:
    """Like `map`, with at most `ahead` items under way, so that a long input is never held in memory."""
    ahead = ahead or 2 * getattr(pool, "width", 1) + 1
    under_way: deque[Future[R]] = deque()
    try:
        for item in items:
            under_way.append(pool.submit(function, item))
            if len(under_way) >= ahead:
                yield under_way.popleft().result()
        while under_way:
            yield under_way.popleft().result()
    finally:
        for future in under_way:
            future.cancel()


class Processes(Executor):
    """Worker processes that end with their parent. One that crashes fails a single task, and is replaced."""

    def __init__(self, width: int, preload: Sequence[str] = (), time_limit: int = 0) -> None:
        self.width = width
        self._workers = [_Worker(preload, time_limit) for _ in range(width)]
        self._idle: queue.LifoQueue[_Worker] = queue.LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)
        self._couriers = ThreadPoolExecutor(width)

    def submit(self, function: Callable[..., R], /, *arguments: Any, **options: Any) -> Future[R]:
        return self._couriers.submit(self._run, (function, arguments, options))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._couriers.shutdown(wait and not cancel_futures, cancel_futures=cancel_futures)
        for worker in self._workers:
            worker.dismiss()
        self._couriers.shutdown(wait)

    def _run(self, task: object) -> Any:
        worker = self._idle.get()
        try:
            return worker.run(task)
        finally:
            self._idle.put(worker)


class _Worker:
    def __init__(self, preload: Sequence[str], time_limit: int) -> None:
        self._command = [sys.executable, "-c", _BOOTSTRAP, " ".join(preload), str(time_limit), *map(str, sys.path)]
        self._lock, self._dismissed = threading.Lock(), False
        self._process = self._start() if preload else None

    def run(self, task: object) -> Any:
        message = cloudpickle.dumps(task)
        with self._lock:
            if self._dismissed:
                raise WorkerDied("The workers were shut down.")
            process = self._process = self._process or self._start()
        assert process.stdin is not None
        assert process.stdout is not None
        try:
            _send(process.stdin, message)
            reply = _receive(process.stdout)
        except (OSError, EOFError, ValueError):
            self._stop()
            raise WorkerDied("A worker process ran out of time or memory. Try THEMECRAWL_WORKERS=1.") from None
        result, error = pickle.loads(reply)
        if error:
            raise error
        return result

    def dismiss(self) -> None:
        self._dismissed = True
        self._stop()

    def _start(self) -> subprocess.Popen[bytes]:
        # With the worker in a group of its own, Ctrl-C reaches the parent alone.
        pipe, environment = subprocess.PIPE, _ONE_THREAD | dict(os.environ)
        return subprocess.Popen(self._command, stdin=pipe, stdout=pipe, env=environment, process_group=0)

    def _stop(self) -> None:
        with self._lock:
            process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()


def serve(preload: str, time_limit: str) -> None:
    """A worker's life: tasks arrive on standard input, and results leave on what was standard output."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A plugin's print() must not garble the replies.
    tasks: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(tasks,), daemon=True).start()
    for module in preload.split():
        with suppress(ImportError):  # The first task that needs the module reports it.
            importlib.import_module(module)
    gc.freeze()  # The collector need not walk the imported modules again and again.
    alarm = getattr(signal, "alarm", lambda _: 0)  # Unhandled, it ends the process even inside a C library.
    with suppress(BrokenPipeError):
        while True:
            task = tasks.get()
            alarm(int(time_limit))
            reply = _answer(task)
            alarm(0)
            _send(replies, reply)
    os._exit(0)


def _listen(tasks: queue.SimpleQueue[bytes]) -> None:
    """The pipe closes however the parent ends, and this ends the worker even in the middle of a task."""
    try:
        while True:
            tasks.put(_receive(sys.stdin.buffer))
    finally:
        os._exit(0)


def _answer(task: bytes) -> bytes:
    try:
        function, arguments, options = pickle.loads(task)
        return bytes(cloudpickle.dumps((function(*arguments, **options), None)))
    except Exception as error:
        if not isinstance(error, ThemecrawlError):
            error.add_note(f"In a worker process:\n{traceback.format_exc()}")
        try:
            return bytes(cloudpickle.dumps((None, error)))
        except Exception:
            return pickle.dumps((None, RuntimeError(repr(error))))


def _send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(8) + message)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> bytes:
    size = int.from_bytes(pipe.read(8))
    if not size or len(message := pipe.read(size)) < size:
        raise EOFError
    return message


@contextmanager
def _dask(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise ThemecrawlError("--cluster needs Dask. Install themecrawl with its cluster extra.") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError):
        raise ThemecrawlError(f"No Dask scheduler answers at {address}. Start one with `dask scheduler`.") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=60)
        except TimeoutError:
            raise ThemecrawlError(f"The cluster has no workers. Start some with `dask worker {address}`.") from None
        pool = client.get_executor(pure=False)
        pool.width = sum(client.nthreads().values())
        try:
            yield pool
        except (KilledWorker, CancelledError) as error:
            raise ThemecrawlError(f"The cluster gave up a task: {error}. See its logs, and run this again.") from error
