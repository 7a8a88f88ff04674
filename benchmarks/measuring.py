"""Times processes and prints tables."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

THEMECRAWL = Path(sys.executable).with_name("themecrawl")


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    """The peak resident memory of the process, or of its largest child."""
    output: str


def measure(*command: object) -> Cost:
    """Run a process to its end. If it fails, so does the benchmark."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen([*map(str, command)], stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            sys.exit(f"{errors.read()[-2000:]}\n{command} exited with {process.returncode}")
        return Cost(seconds, usage.ru_maxrss / 1024, output.read())


def run(library: Path, *arguments: object) -> Cost:
    """Measure one themecrawl command on a library."""
    return measure(THEMECRAWL, *arguments, "--library", library)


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
