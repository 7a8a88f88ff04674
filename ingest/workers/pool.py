"""Local worker processes.

Neither ProcessPoolExecutor nor loky will do: their workers outlive a killed parent, one crash fails every task, and a
task has no time limit. Pebble 5.2 has the limit, but its busy workers outlive a killed parent too. Like the first,
it fails in a script without a main guard unless it forks, which a process with threads must not.
"""

import faulthandler
import gc
import importlib
import os
import pickle
import queue
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from typing import IO, Any, TypeVar

import cloudpickle

from themecrawl.ingest.errors import ThemecrawlError

R = TypeVar("R")

LONGEST_BRIEF_TASK = 120

# A worker never imports the caller's main module, so neither a notebook nor a script needs a guard.
_BOOTSTRAP = f"import sys; sys.path[:] = sys.argv[3:]; from {__name__} import serve; serve(*sys.argv[1:3])"
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# Else glibc returns each large page's memory to the system, and fetches it anew for the next.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**24), "MALLOC_TRIM_THRESHOLD_": str(2**25)}
_OBJECTS_BETWEEN_COLLECTIONS = 20_000  # A page makes thousands, and they end with it.
_nowhere: list[int] = []
"""In a worker, the file that takes the traceback of a task that ran out of time."""


class WorkerDied(ThemecrawlError):
    """A process ended in the middle of a task. Its other tasks are unharmed."""


class Processes(Executor):
    """Worker processes that end with their parent. One that crashes fails a single task, and is replaced."""

    def __init__(self, width: int, preload: Sequence[str] = (), brief_tasks: bool = False) -> None:
        self.width = width
        self._workers = [_Worker(preload, LONGEST_BRIEF_TASK * brief_tasks) for _ in range(width)]
        self._loads = dict.fromkeys(self._workers, 0)
        self._choosing = threading.Lock()
        self._threads = ThreadPoolExecutor(2 * width if brief_tasks else width)

    def submit(self, function: Callable[..., R], /, *arguments: Any, **options: Any) -> Future[R]:
        return self._threads.submit(self._run, (function, arguments, options))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._threads.shutdown(wait and not cancel_futures, cancel_futures=cancel_futures)
        for worker in self._workers:
            worker.dismiss()
        self._threads.shutdown(wait)

    def _run(self, task: object) -> Any:
        with self._choosing:
            worker = min(self._workers, key=self._loads.__getitem__)
            self._loads[worker] += 1
        try:
            result, error = pickle.loads(worker.ask(cloudpickle.dumps(task)))
        finally:
            with self._choosing:
                self._loads[worker] -= 1
        if error:
            raise error
        return result


class _Worker:
    def __init__(self, preload: Sequence[str], time_limit: int) -> None:
        self._command = [sys.executable, "-c", _BOOTSTRAP, " ".join(preload), str(time_limit), *map(str, sys.path)]
        self._lock = threading.Lock()
        self._sending = threading.Lock()
        self._receiving = threading.Lock()
        self._dismissed = False
        self._process = self._start() if preload else None

    def ask(self, task: bytes) -> bytes:
        """Send a task, even while the one before is being worked on. Replies are taken in the same order."""
        with self._sending:
            process = self._running()
            assert process.stdin is not None
            assert process.stdout is not None
            with suppress(OSError, ValueError):  # A dead process shows when its reply is read.
                _send(process.stdin, task)
            self._receiving.acquire()
        try:
            if process is self._process:
                return _receive(process.stdout)
        except (OSError, EOFError, ValueError):
            self._stop()
            raise WorkerDied("A worker process ran out of time or memory. Try THEMECRAWL_WORKERS=1.") from None
        finally:
            self._receiving.release()
        return self.ask(task)  # The process died of the task before this one.

    def dismiss(self) -> None:
        self._dismissed = True
        self._stop()

    def _running(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._dismissed:
                raise WorkerDied("The workers were shut down.")
            self._process = self._process or self._start()
            return self._process

    def _start(self) -> subprocess.Popen[bytes]:
        # With the worker in a group of its own, Ctrl-C reaches the parent alone.
        pipe = subprocess.PIPE
        environment = _ONE_THREAD | _KEEP_MEMORY | dict(os.environ)
        return subprocess.Popen(self._command, stdin=pipe, stdout=pipe, env=environment, process_group=0)

    def _stop(self) -> None:
        with self._lock:
            process = self._process
            self._process = None
        if process:
            with suppress(OSError), process:
                process.kill()


def serve(preload: str, time_limit: str) -> None:
    """A worker's life: tasks arrive on standard input, and results leave on what was standard output."""
    replies = os.fdopen(os.dup(1), "wb")
    _nowhere.append(os.open(os.devnull, os.O_WRONLY))
    os.dup2(2, 1)  # A plugin's print() must not garble the replies.
    tasks: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(tasks,), daemon=True).start()
    _widen_pipe()
    gc.disable()  # Importing makes no garbage, and what it makes need never be searched for any.
    for module in preload.split():
        with suppress(Exception):  # The first task that needs the module reports it.
            importlib.import_module(module)
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    gc.enable()
    with suppress(BrokenPipeError):
        while True:
            task = tasks.get()
            if int(time_limit):
                limit_time(int(time_limit))
            reply = _answer(task)
            faulthandler.cancel_dump_traceback_later()
            _send(replies, reply)
    os._exit(0)


def limit_time(seconds: float) -> None:
    """End this worker, even inside a C library, unless its task is done or the limit is set anew within the time.

    Any other process, such as Dask's or the user's own, is left alone.
    """
    if _nowhere:
        faulthandler.dump_traceback_later(seconds, exit=True, file=_nowhere[0])


def _widen_pipe() -> None:
    """Where the system allows it, a whole web page then passes in one write."""
    with suppress(ImportError, AttributeError, OSError):
        import fcntl

        fcntl.fcntl(sys.stdin, fcntl.F_SETPIPE_SZ, 2**20)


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
    message = pipe.read(size)
    if not size or len(message) < size:
        raise EOFError
    return message
