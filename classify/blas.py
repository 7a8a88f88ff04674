"""Keeps NumPy's linear algebra on one core where the matrices are small."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController


class _Limit:
    """It holds for the whole process, so the first thread to come sets it and the last to go lifts it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._holders = 0
        self._undoing = ExitStack()

    @contextmanager
    def held(self) -> Iterator[None]:
        with self._lock:
            if not self._holders:
                self._undoing.enter_context(_libraries().limit(limits=1))
            self._holders += 1
        try:
            yield
        finally:
            with self._lock:
                self._holders -= 1
                if not self._holders:
                    self._undoing.close()


@cache
def _libraries() -> Any:
    """Finding them takes as long as a whole suggestion."""
    return ThreadpoolController().select(user_api="blas")


one_core = _Limit().held
"""A context or a decorator. On a small product, BLAS's threads spend far longer waiting for each other than working."""
