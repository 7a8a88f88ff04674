"""Measures speed and memory, and writes the tables into docs/performance.md.

python -m benchmarks --corpora DIR [NAME…]

A table's place in the page is marked by a comment that holds its benchmark's name and arguments. A benchmark that
fails or takes too long leaves its tables as they were, and the others still run.
"""

import argparse
import compileall
import re
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

ROOT = Path(__file__).parent.parent
PAGE = ROOT / "docs" / "performance.md"
PLACE = re.compile(r"<!-- benchmarks\.(?P<name>\w+)(?P<arguments>.*?) -->\n(?s:.*?)(?=<!-- end -->)")


def measured(place: re.Match[str], corpora: Path, patience: float) -> str | None:
    """What the benchmark prints, or None if it fails."""
    arguments = [str(corpora) if word == "DIR" else word for word in place["arguments"].split()]
    command = [sys.executable, "-m", f"benchmarks.{place['name']}", *arguments]
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            tables, _ = process.communicate(timeout=patience)
        except subprocess.TimeoutExpired:
            for started in [*process.children(recursive=True), process]:
                with suppress(psutil.NoSuchProcess):
                    started.kill()
            print(f"Stopped after {patience:.0f} seconds.")
            return None
        print(tables, end="")
        return None if process.returncode else tables.strip()


def compile_sources() -> None:
    """An installed package has its bytecode. A checkout may not, and each command would then pay for compiling."""
    for folder in (ROOT / "themecrawl", *(ROOT / "themecrawl").glob("*/")):
        compileall.compile_dir(folder, quiet=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, required=True)
    parser.add_argument("--patience", type=float, default=240, help="the seconds that one benchmark may take")
    parser.add_argument("names", nargs="*", help="by default, all that the page names")
    options = parser.parse_args()
    places = list(PLACE.finditer(PAGE.read_text()))
    unknown = set(options.names) - {place["name"] for place in places}
    if unknown:
        parser.error(f"The page has no table for {', '.join(sorted(unknown))}.")
    compile_sources()
    failed = []
    for place in places:
        if options.names and place["name"] not in options.names:
            continue
        start = time.perf_counter()
        tables = measured(place, options.corpora, options.patience)
        print(f"{place['name']} took {time.perf_counter() - start:.0f} seconds.\n", flush=True)
        if tables is None:
            failed.append(place["name"])
        else:
            marker = place[0].splitlines()[0]
            PAGE.write_text(PAGE.read_text().replace(place[0], f"{marker}\n\n{tables}\n\n"))
    if failed:
        sys.exit(f"These failed, so their tables stay as they were: {' '.join(failed)}")


if __name__ == "__main__":
    main()
