"""Times the commands that need no model, on generated libraries: a usual size, and ten times that.

python -m benchmarks.commands [--articles 200000] [--labels 2000]
"""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

import numpy as np

from benchmarks.measuring import THEMECRAWL, Cost, measure, print_table, run
from benchmarks.stories import vocabulary, write_stories
from themecrawl import Library
from themecrawl.ingest.library.schema.crawls import listings

Step = tuple[str, Cost]

MASK = """
import sys
from themecrawl import Library
from themecrawl.ingest.library.coverage import unknown_pairs
library = Library(sys.argv[1])
unknown_pairs(library, library.numbers(), [folder.label for folder in library.tree()])
"""


def steps(scratch: Path, articles: int, labels: int) -> Iterator[Step]:
    library, query = scratch / "library", " ".join(vocabulary()[5:2000:700])
    corpus = write_stories(scratch / "corpus.jsonl", articles, labels)

    yield "`--help`", quickest(THEMECRAWL, "--help")
    yield "`import`, with the XML files", run(library, "import", corpus)
    yield "`status`", quickest(THEMECRAWL, "status", "--library", library)
    yield "`index`", run(library, "index")
    yield "`search`, the first", run(library, "search", query)
    yield "`search`", run(library, "search", query)
    yield "`report`", run(library, "report", scratch / "report.html")
    for extension in ("jsonl", "csv", "parquet"):
        yield f"`export` to .{extension}", run(library, "export", scratch / f"out.{extension}")
    yield "`export --release`, finding near-duplicates", run(library, "export", "--release", scratch / "release")
    yield "`check`", run(library, "check")
    pretend_crawl(library)
    yield "the mask of unknown labels", measure(sys.executable, "-c", MASK, library)
    yield "`labels list`", run(library, "labels", "list")
    yield "`labels rename`, of a section", run(library, "labels", "rename", "section 3", "Renamed")
    yield "`labels merge`, of two themes", run(library, "labels", "merge", "theme 100", "theme 101")
    yield "`remove`, one article", run(library, "remove", "https://site-1.example/0/1")


def quickest(*command: object) -> Cost:
    """The best of three, for what is so short that a cold disk cache would decide it."""
    return min((measure(*command) for _ in range(3)), key=lambda cost: cost.seconds)


def pretend_crawl(folder: Path) -> None:
    """Nine in ten themes are on each site, and half of those were paged to their end."""
    chance = np.random.default_rng(0)
    with Library(folder) as library, library.writing() as connection:
        rows = [
            {
                "url": f"https://site-{site}.example/{theme.id}",
                "site": f"site-{site}.example",
                "folder_id": theme.id,
                "covered_from": date(2026, 1, 1) + timedelta(int(chance.integers(365))),
                "exhausted": chance.random() < 0.5,
            }
            for theme in library.tree()
            for site in range(5)
            if theme.parent_id and chance.random() < 0.9
        ]
        connection.execute(listings.insert(), rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=200_000)
    parser.add_argument("--labels", type=int, default=2000)
    size = parser.parse_args()
    sizes = [(size.articles // 10, size.labels // 10), (size.articles, size.labels)]
    header = ["Command"]
    for articles, labels in sizes:
        header += [f"{articles:,} articles, {labels:,} labels: s", "MB"]
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        pairs = zip(steps(Path(small), *sizes[0]), steps(Path(large), *sizes[1]), strict=True)
        print_table(header, ((name, a.seconds, a.megabytes, b.seconds, b.megabytes) for (name, a), (_, b) in pairs))


if __name__ == "__main__":
    main()
