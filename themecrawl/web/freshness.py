"""Keeps what is costly to compute for as long as the library stays the same."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Generic, TypeVar

T = TypeVar("T")

PATIENCE_SECONDS = 0.05


class BackgroundCache(Generic[T]):
    """A value that is computed anew whenever a marker moves. Nobody waits long for it: the last one stands in."""

    def __init__(self, compute: Callable[[], T], marker: Callable[[], object]) -> None:
        self._compute = compute
        self._current_marker = marker
        self._worker = ThreadPoolExecutor(1)
        self._lock = threading.Lock()
        self._marker: object = None
        self._work: Future[None] | None = None
        self._value: T | None = None

    def get(self, patience: float | None = PATIENCE_SECONDS) -> tuple[T | None, bool]:
        """The newest value, if there is one yet, and whether it is up to date."""
        marker = self._current_marker()
        with self._lock:
            if not self._work or (self._work.done() and marker != self._marker):
                self._marker = marker
                self._work = self._worker.submit(self._renew)
            work = self._work
            is_current = marker == self._marker
        is_done = bool(wait([work], patience).done)
        if is_done and work.exception():
            self._work = None  # The failure is told once, and the next caller tries again.
            work.result()
        return self._value, is_done and is_current

    def _renew(self) -> None:
        self._value = self._compute()

    def close(self) -> None:
        self._worker.shutdown()
