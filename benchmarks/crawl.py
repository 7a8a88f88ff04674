"""A crawl beside plain Scrapy with trafilatura and extruct: python -m benchmarks.crawl [--corpora DIR] [--articles N]

With --corpora the articles are saved news pages; without, small made-up ones.
"""

import argparse
import re
import sys
import tempfile
from pathlib import Path

from benchmarks.corpus import saved_pages
from benchmarks.measuring import measure, print_table, run
from benchmarks.newsroom import Newsroom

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
    with tempfile.TemporaryDirectory() as name:
        folder, arguments = Path(name), ("crawl", *site.themes, "--delay", 0, "--depth", 10_000)
        library, archive = folder / "library", folder / "all.warc.gz"
        plain = sys.executable, "-m", "benchmarks.plain_spider", folder / "plain.jsonl", *site.themes
        costs = {
            "Scrapy, trafilatura and extruct": measure(*plain),
            "crawl": run(library, *arguments),
            "crawl again, with nothing new": run(library, *arguments),
            "reextract": run(library, "reextract"),
            "export as WARC": run(library, "export", archive),
            "import that": run(folder / "imported", "import", archive),
            "crawl --replay": run(folder / "replayed", *arguments, "--replay", archive),
        }
    rows = ((job, cost.seconds, options.articles / cost.seconds, cost.megabytes) for job, cost in costs.items())
    print_table((f"{options.articles:,} articles", "Seconds", "Articles a second", "MB, largest process"), rows)


def news_pages(corpora: Path) -> list[bytes]:
    """Saved pages, without anything that could lead a crawler off loopback."""
    pages = (page for gold, page in saved_pages(corpora / "articles" / "train") if "text" in gold)
    return [_ABSOLUTE_LINK.sub(rb"\1/", _STEERING.sub(b"", page)) for page in pages]


if __name__ == "__main__":
    main()
