"""Times processes and prints tables."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

THEMECRAWL = Path(sys.executable).with_name("themecrawl")

_STARTER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
with open(sys.argv[1], "w") as figures:
    print(time.perf_counter() - start, usage.ru_maxrss, file=figures)
sys.exit(os.waitstatus_to_exitcode(status))
"""
"""A process inherits the peak memory of the one that starts it, so a tiny one does."""


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    """The peak resident memory of the process, or of its largest child."""
    output: str


def measure(*command: object) -> Cost:
    """Run a process to its end. If it fails, so does the benchmark."""
    with tempfile.NamedTemporaryFile("r") as figures:
        starter = (sys.executable, "-S", "-c", _STARTER, figures.name)
        done = subprocess.run([*starter, *map(str, command)], capture_output=True, text=True, check=False)
        if done.returncode:
            sys.exit(f"{done.stderr[-2000:]}\n{command} exited with {done.returncode}")
        seconds, kilobytes = map(float, figures.read().split())
    return Cost(seconds, kilobytes / 1024, done.stdout)


def run(library: Path, *arguments: object) -> Cost:
    """Measure one themecrawl command on a library."""
    return measure(THEMECRAWL, *arguments, "--library", library)


@contextmanager
def serving(library: Path) -> Iterator[tuple[str, int]]:
    """The address and the process id of a server for a library."""
    command = [THEMECRAWL, "serve", "--port", "0", "--json", "--library", library]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            yield json.loads(process.stdout.readline())["url"], process.pid
        finally:
            process.terminate()


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print Markdown, each row as soon as it is measured."""
    print("|", " | ".join(header), "|")
    print("|---" * len(header) + "|")
    for row in rows:
        print("|", " | ".join(map(_cell, row)), "|", flush=True)
    print()


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return f"{value:,}" if isinstance(value, int) else str(value)
