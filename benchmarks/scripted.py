"""Requests and seconds for each way of loading more, beside a plain pager's.

python -m benchmarks.scripted [--themes 10] [--members 30] [STYLE…]

Each row is a whole `themecrawl crawl --delay 0` of a made-up site on loopback, and the same command again.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import print_table, run
from benchmarks.portal import STYLES, Portal
from themecrawl import Library

DESCRIPTIONS = {
    "links": ("a plain pager", "links"),
    "embedded": ("all members in Next.js state", "embedded JSON"),
    "parameter": ("buttons that go to `?page=N`", "page parameter"),
    "data_url": ("a button with `data-url`", "address in the markup"),
    "button": ("a button, JSON by offset", "learned request"),
    "icon": ("an icon, a posted form", "learned request"),
    "graphql": ("scrolling, GraphQL by cursor", "learned request"),
    "shell": ("an empty page, scrolling in a box", "learned request"),
    "virtual": ("a virtualised list, signed requests", "browser"),
}


def measured(style: str, themes: int, members: int) -> tuple[object, ...]:
    sizes = {f"district{chr(97 + number % 26) * (1 + number // 26)}": members for number in range(themes)}
    with Portal(STYLES[style], sizes) as portal, tempfile.TemporaryDirectory() as folder:
        library = Path(folder) / "library"
        command = ("crawl", "--delay", 0, *map(portal.theme_url, sizes))
        figures: list[object] = []
        for _ in ("first", "again"):
            portal.log.clear()
            seconds = run(library, *command).seconds
            figures += [sum(not path.startswith("/news/") for path in portal.log), seconds]
        with Library(library) as opened:
            stored = sum(1 for _ in opened.resources())
    if stored != themes * members:
        sys.exit(f"{style}: {stored} articles of {themes * members} were stored")
    return (*DESCRIPTIONS[style], *figures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--themes", type=int, default=10)
    parser.add_argument("--members", type=int, default=30)
    parser.add_argument("styles", nargs="*", default=list(STYLES))
    options = parser.parse_args()
    print(f"{options.themes} themes of {options.members} articles, 6 a page. Requests for articles are not counted.\n")
    header = ("The site has", "Read by", "Requests", "Seconds", "Refresh: requests", "Refresh: seconds")
    print_table(header, (measured(style, options.themes, options.members) for style in options.styles))


if __name__ == "__main__":
    main()
