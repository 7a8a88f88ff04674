"""Times import, export, label edits, the mask and near-duplicates on a generated library.

python -m benchmarks.datasets [--articles 200000] [--labels 2000]
"""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import orjson

from benchmarks.measuring import Cost, measure, print_table, run
from themecrawl import Library
from themecrawl.ingest.library.schema.crawls import listings

SITES, DAYS, WORDS = 7, 1000, 240
LAST_DAY = date(2026, 6, 30)
CALL = """
import sys
from themecrawl import Library
from themecrawl.ingest.library.{module} import {name}
library = Library(sys.argv[1])
numbers, labels = library.numbers(), [folder.label for folder in library.tree() if folder.parent_id]
{name}(library, {arguments})
"""


def label(number: int) -> str:
    return f"Section {number % 20} > Theme {number}"


def write_corpus(path: Path, articles: int, labels: int) -> None:
    """Words and labels follow Zipf's law, and one article in twenty is its predecessor with another beginning."""
    chance = np.random.default_rng(0)
    vocabulary = np.array(["".join(chance.choice(list("etaoinshrdlucmfw"), 3 + n % 6)) for n in range(50_000)], object)
    words: list[str] = []
    with path.open("wb") as file:
        for number in range(articles):
            fresh = vocabulary[(len(vocabulary) ** chance.random(WORDS)).astype(int)].tolist()
            words = fresh[:20] + words[20:] if number % 20 == 19 else fresh
            record = {
                "url": f"https://site{number % SITES}.example/story-{number}",
                "title": " ".join(words[:8]),
                "date": LAST_DAY - timedelta(number * DAYS // articles),
                "language": "en",
                "paragraphs": [" ".join(words[start : start + 58]) for start in range(8, WORDS, 58)],
                "labels": [label(n) for n in (number % labels, *(labels ** chance.random(2)).astype(int))],
            }
            file.write(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))


def pretend_crawl(folder: Path) -> None:
    """Nine in ten themes are on a site, and half of those were paged to their end."""
    chance = np.random.default_rng(0)
    with Library(folder) as library, library.writing() as connection:
        rows = [
            {
                "url": f"https://site{site}.example/{theme.id}",
                "site": f"site{site}.example",
                "folder_id": theme.id,
                "covered_from": LAST_DAY - timedelta(int(chance.integers(DAYS))),
                "exhausted": chance.random() < 0.5,
            }
            for theme in library.tree()
            for site in range(SITES)
            if theme.parent_id and chance.random() < 0.9
        ]
        connection.execute(listings.insert(), rows)


def call(library: Path, module: str, name: str, arguments: str) -> Cost:
    return measure(sys.executable, "-c", CALL.format(module=module, name=name, arguments=arguments), library)


def steps(scratch: Path) -> Iterator[tuple[str, Cost]]:
    library, corpus = scratch / "library", scratch / "corpus.jsonl"
    yield "import, with its XML files", run(library, "import", corpus)
    yield "the same import again", run(library, "import", corpus)
    for extension in ("jsonl", "csv", "parquet"):
        yield f"export .{extension}", run(library, "export", scratch / f"out.{extension}")
    for state in ("first time", "again"):
        yield f"near-duplicates, {state}", call(library, "duplicates", "duplicate_groups", "numbers")
    yield "export --release", run(library, "export", "--release", scratch / "release")
    pretend_crawl(library)
    yield "the mask", call(library, "coverage", "unknown_pairs", "numbers, labels")
    yield "export .parquet, a third of all pairs unknown", run(library, "export", scratch / "out.parquet")
    yield "labels list", run(library, "labels", "list")
    yield "labels rename, of a section", run(library, "labels", "rename", "Section 19", "Renamed")
    yield "labels merge, of two themes", run(library, "labels", "merge", label(30), label(31))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=200_000)
    parser.add_argument("--labels", type=int, default=2000)
    size = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        write_corpus(Path(scratch, "corpus.jsonl"), size.articles, size.labels)
        header = (f"{size.articles:,} articles, {size.labels:,} labels", "Seconds", "Peak MB")
        print_table(header, ((name, cost.seconds, cost.megabytes) for name, cost in steps(Path(scratch))))


if __name__ == "__main__":
    main()
