"""Results go to standard output; progress and messages go to standard error."""

import re
import shlex
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from io import TextIOWrapper

import orjson

from themecrawl.ingest.workers.progress import OnProgress, unwatched

# Crawled text must not be able to steer the terminal.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")

named_library: ContextVar[str] = ContextVar("named_library", default="")
"""The running command's --library, unless the next command would take that one anyway."""


def write_utf8() -> None:
    """Redirected output would be in the system's code page, which on Windows lacks most of the world's letters."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")


def show(text: str = "") -> None:
    """Print a line of the result."""
    print(_CONTROL.sub("", text))


def say(message: str) -> None:
    """Print a message that is no part of the result."""
    print(_CONTROL.sub("", message), file=sys.stderr)


def hint(command: str) -> None:
    """Name the command that usually comes next, on the same library."""
    library = named_library.get()
    option = f" --library {shlex.quote(library)}" if library and "--library" not in command else ""
    say(f"Next: themecrawl {command}{option}")


def show_json(value: object) -> None:
    """Print dataclasses, dates, paths and arrays as one line of JSON."""
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS | orjson.OPT_APPEND_NEWLINE
    sys.stdout.write(orjson.dumps(value, default=str, option=options).decode())


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print aligned columns, numbers to the right. No cell is cut, so the output can be piped."""
    from rich.cells import cell_len

    body = list(rows)
    numeric = [any(isinstance(row[column], int | float) for row in body) for column in range(len(header))]
    lines = [header, *([_cell(value) for value in row] for row in body)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        gaps = (" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True))
        cells = (gap + cell if right else cell + gap for cell, gap, right in zip(line, gaps, numeric, strict=True))
        show("  ".join(cells).rstrip())


def _cell(value: object) -> str:
    match value:
        case None:
            return "–"
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}"
        case float():
            return f"{value:.3f}"
        case _:
            return " ".join(str(value).splitlines())


@contextmanager
def progress(description: str) -> Iterator[OnProgress]:
    """A progress bar, where standard error is a terminal."""
    if not sys.stderr.isatty():
        yield unwatched
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
