"""Times the crawl of a site with a sitemap, and of one ten times as large: python -m benchmarks.whole_site"""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measuring import Cost, print_table, run
from benchmarks.publisher import Offer, Publisher
from benchmarks.waiting import rightly_labelled


def crawls(articles: int, themes: int) -> Iterator[tuple[str, Cost]]:
    with Publisher(Offer.SITEMAP, articles, themes) as site, tempfile.TemporaryDirectory() as folder:
        library = Path(folder) / "whole"
        command = ("crawl", "--site", site.url, "--delay", 0)
        yield "`crawl --site`", run(library, *command)
        if rightly_labelled(library, site) < articles:
            sys.exit(f"The crawl of {articles:,} articles lost some, or their labels.")
        yield "Again, nothing new", run(library, *command)
        yield "`--recheck`", run(library, *command, "--recheck")
        one_theme = ("crawl", site.theme_url(site.names[-1]), "--delay", 0, "--background", articles // 10)
        yield "`--background`, a tenth", run(Path(folder) / "theme", *one_theme)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=500, help="of the usual size")
    parser.add_argument("--themes", type=int, default=30)
    options = parser.parse_args()
    sizes = [(factor * options.articles, factor * options.themes) for factor in (1, 10)]
    header = ("Command", *(f"{articles:,} articles, {themes:,} themes: s" for articles, themes in sizes), "MB")
    steps = zip(*(crawls(*size) for size in sizes), strict=True)
    print_table(header, ((name, usual.seconds, large.seconds, large.megabytes) for (name, usual), (_, large) in steps))


if __name__ == "__main__":
    main()
