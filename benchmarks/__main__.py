"""Measures speed and memory, and writes the tables into docs/performance.md.

python -m benchmarks --corpora DIR [NAME…]

A table's place in the page is marked by a comment that holds its benchmark's name and arguments.
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path

PAGE = Path(__file__).parent.parent / "docs" / "performance.md"
PLACE = re.compile(r"<!-- benchmarks\.(?P<name>\w+)(?P<arguments>.*?) -->\n(?s:.*?)(?=<!-- end -->)")


def measured(place: re.Match[str], corpora: Path) -> str:
    arguments = [str(corpora) if word == "DIR" else word for word in place["arguments"].split()]
    command = [sys.executable, "-m", f"benchmarks.{place['name']}", *arguments]
    lines = []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        for line in process.stdout:
            print(line, end="", flush=True)
            lines.append(line)
    if process.returncode:
        sys.exit(f"benchmarks.{place['name']} failed, so its tables stay as they were.")
    return f"{place[0].splitlines()[0]}\n\n{''.join(lines).strip()}\n\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, required=True)
    parser.add_argument("names", nargs="*", help="by default, all that the page names")
    options = parser.parse_args()
    for place in PLACE.finditer(PAGE.read_text()):
        if not options.names or place["name"] in options.names:
            tables = measured(place, options.corpora)
            PAGE.write_text(PAGE.read_text().replace(place[0], tables))


if __name__ == "__main__":
    main()
