"""How long work tells its caller where it is."""

from collections.abc import Callable

OnProgress = Callable[[int, int | None], None]
"""Receives the steps done so far, and their total where that is known."""


def unwatched(done: int, total: int | None) -> None:
    """The default, for a caller that shows no progress."""
