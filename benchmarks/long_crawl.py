"""Whether a long crawl holds its rate and its memory: python -m benchmarks.long_crawl [--articles 50000]"""

import argparse
import subprocess
import tempfile
import time
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import psutil

from benchmarks.measuring import THEMECRAWL, print_table, run
from benchmarks.newsroom import Newsroom

PARTS = 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=50_000)
    site = Newsroom(parser.parse_args().articles)
    with site, tempfile.TemporaryDirectory() as folder:
        library, arguments = Path(folder), ["crawl", *site.themes, "--delay", "0", "--depth", "10000"]
        samples = watch([str(THEMECRAWL), *arguments, "--library", folder])
        bounds = [part * (len(site.served) - 1) // PARTS for part in range(PARTS + 1)]
        header = ("Articles", "Articles a second", "Articles a CPU second", "Peak MB, all processes")
        print_table(header, (part_row(site.served, first, last, samples) for first, last in pairwise(bounds)))
        rows = [
            ("crawl", samples[-1][0] - samples[0][0]),
            ("crawl again, with nothing new", run(library, *arguments).seconds),
        ]
        print_table(("Command", "Seconds"), rows)


def watch(command: list[str]) -> list[tuple[float, float, float]]:
    """The time, and the megabytes and CPU seconds of a process with its children, ten times a second until it ends."""
    samples = []
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as crawler:
        while crawler.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [crawler, *crawler.children()]
                megabytes = sum(process.memory_info().rss for process in family) / 2**20
                samples.append((time.perf_counter(), megabytes, sum(sum(p.cpu_times()[:2]) for p in family)))
            time.sleep(0.1)
        if crawler.returncode:
            raise SystemExit(f"the crawl exited with {crawler.returncode}")
    return samples


def part_row(served: list[float], first: int, last: int, samples: list[tuple[float, float, float]]) -> list[object]:
    during = [sample for sample in samples if served[first] - 0.1 <= sample[0] <= served[last]]
    rates = [(last - first) / max(time, 1e-3) for time in (served[last] - served[first], during[-1][2] - during[0][2])]
    return [f"{first + 1:,} to {last + 1:,}", *rates, max(megabytes for _, megabytes, _ in during)]


if __name__ == "__main__":
    main()
