"""A crawl beside plain Scrapy with trafilatura and extruct: python -m benchmarks.crawl [--corpora DIR] [--articles N]

With --corpora the articles are saved news pages; without, small made-up ones.
"""

import argparse
import json
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.corpus import saved_pages
from benchmarks.measuring import Cost, measure, print_table, run
from benchmarks.newsroom import Newsroom, SavedPage
from themecrawl import status

_STEERING = re.compile(
    rb"<(?:base\s|link[^>]*canonical|meta[^>]*(?:og:url|tdm-reservation|refresh))[^>]*>", re.IGNORECASE
)
_ABSOLUTE_LINK = re.compile(rb"""(?<=href=)(["']?)(?:https?:)?//""", re.IGNORECASE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path)
    parser.add_argument("--articles", type=int, default=1000)
    options = parser.parse_args()
    site = Newsroom(options.articles, news_pages(options.corpora) if options.corpora else ())
    with site, tempfile.TemporaryDirectory() as folder:
        print_table(
            ("Job", f"Articles, of {options.articles:,}", "Seconds", "MB"),
            ((job, articles, cost.seconds, cost.megabytes) for job, articles, cost in jobs(site, Path(folder))),
        )


def jobs(site: Newsroom, folder: Path) -> Iterator[tuple[str, int, Cost]]:
    """Each with the articles that it leaves, since a job that lost some would look fast."""
    cost = measure(sys.executable, "-m", "benchmarks.plain_spider", records := folder / "plain.jsonl", *site.themes)
    with records.open("rb") as lines:
        yield "Scrapy, trafilatura and extruct", sum(bool(json.loads(line)["text"]) for line in lines), cost
    crawl = ("crawl", *site.themes, "--delay", 0, "--depth", 10_000)
    for job, arguments in (("`crawl`", crawl), ("Again, nothing new", crawl), ("`reextract`", ["reextract"])):
        cost = run(folder / "library", *arguments)
        yield job, status(folder / "library").articles, cost


def news_pages(corpora: Path) -> list[SavedPage]:
    """Saved pages of sites that no model has seen, without anything that could lead a crawler off loopback."""
    return [
        SavedPage(gold["title"], _ABSOLUTE_LINK.sub(rb"\1/", _STEERING.sub(b"", page)))
        for gold, page in saved_pages(corpora / "articles" / "check")
        if "text" in gold and gold.get("title")
    ]


if __name__ == "__main__":
    main()
