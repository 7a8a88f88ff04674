"""Times the bookmark commands, each from a cold start, and a running suggester, on a generated tree.

usage: python -m benchmarks.bookmarks [--bookmarks 10000] [--folders 300]
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from benchmarks.folksonomy import generate
from benchmarks.measuring import print_table, run
from themecrawl import Bookmark, Library, Suggester
from themecrawl.classify import Post
from themecrawl.ingest.formats.bookmarks.netscape import netscape_lines


def tree_of(posts: list[tuple[int, Post]]) -> Iterator[Bookmark]:
    opened = set()
    for topic, post in sorted(posts, key=lambda pair: pair[0]):
        path = (f"Area {topic // 12}", f"Subject {topic}")
        yield from (Bookmark(folder=folder) for folder in (path[:1], path) if folder not in opened)
        opened.update((path[:1], path))
        yield Bookmark(post.url, post.title, path, post.labels, added=post.time)


def commands(folder: Path, post: Post) -> Iterator[tuple[str, float, float]]:
    page = (post.url, "--title", post.title)
    for name, arguments in (
        ("import, with learning", ("import", folder / "bookmarks.html")),
        ("import again", ("import", folder / "bookmarks.html")),
        ("suggest", ("suggest", *page)),
        ("add", ("add", *page, "--folder", "Subject 0", "--tag", "new")),
        ("suggest after add", ("suggest", *page)),
        ("edit", ("edit", post.url, "--remove-tag", "new", "--note", "Edited")),
        ("tags", ("tags",)),
        ("export", ("export", folder / "exported.html")),
        ("suggest --misfiled", ("suggest", "--misfiled")),
    ):
        cost = run(folder / "library", *arguments)
        yield name, cost.seconds, cost.megabytes


def latency(call: Callable[[Post], object], posts: list[Post]) -> list[float]:
    seconds = []
    for post in posts:
        begun = time.perf_counter()
        call(post)
        seconds.append(time.perf_counter() - begun)
    return list(1000 * np.percentile(seconds, (50, 99)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bookmarks", type=int, default=10_000)
    parser.add_argument("--folders", type=int, default=300)
    options = parser.parse_args()
    posts = list(generate(options.bookmarks + 500, 1, options.folders))
    later = [post for _, post in posts[options.bookmarks :]]
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "bookmarks.html").write_text("".join(netscape_lines(tree_of(posts[: options.bookmarks]))))
        print_table(("Command", "Seconds", "Peak MB"), commands(Path(scratch), later[0]))
        with Library(Path(scratch, "library")) as library, Suggester(library) as suggester:
            suggesting = latency(lambda post: suggester.suggest(post.url, post.title), later)
            adding = latency(lambda post: suggester.add(post.url, post.title, "", "Subject 0", post.labels), later[:50])
        print_table(("Suggester", "Median ms", "p99 ms"), [("suggest", *suggesting), ("add", *adding)])


if __name__ == "__main__":
    main()
