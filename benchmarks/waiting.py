"""How long a polite crawl takes, for each way of reading a site: python -m benchmarks.waiting [--articles 1000]

The requests of a whole `crawl --site` are counted by the server. The hours follow from them at one request a second.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.measuring import print_table, run
from benchmarks.publisher import Offer, Publisher
from themecrawl import Library

WANTED_ARTICLES = 10_000


def measured(offer: Offer, articles: int, themes: int) -> tuple[object, ...]:
    with Publisher(offer, articles, themes) as site, tempfile.TemporaryDirectory() as folder:
        library = Path(folder)
        command = ("crawl", "--site", site.url, "--delay", 0)
        run(library, *command)
        first = len(site.log)
        run(library, *command)
        refresh = len(site.log) - first
        right = rightly_labelled(library, site)
    return offer.value, right, first / articles, first / articles * WANTED_ARTICLES / 3600, refresh


def rightly_labelled(folder: Path, site: Publisher) -> int:
    """A crawl that lost articles or labels would look fast."""
    with Library(folder) as library:
        stored = {resource.article.url: sorted(resource.labels) for resource in library.resources()}
    return sum(stored.get(site.article_url(number)) == tags for number, tags in enumerate(site.tags))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=1000)
    parser.add_argument("--themes", type=int, default=30)
    options = parser.parse_args()
    header = (
        "Read by",
        f"Right, of {options.articles:,}",
        "Requests an article",
        f"Hours to {WANTED_ARTICLES:,}",
        "Requests to refresh",
    )
    print_table(header, (measured(offer, options.articles, options.themes) for offer in Offer))


if __name__ == "__main__":
    main()
