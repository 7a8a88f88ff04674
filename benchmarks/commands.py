"""Times commands, Python calls and HTTP requests on generated libraries: a usual size, and ten times that.

python -m benchmarks.commands [--articles 2000] [--labels 30]

Long jobs are timed once, as commands. Short ones are timed in a running process and over HTTP.
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode

import pandas as pd

import themecrawl
from benchmarks.measuring import Cost, print_table, run, serving
from benchmarks.serving import ask, bookmarks
from benchmarks.stories import vocabulary, write_stories
from themecrawl import Library
from themecrawl.ingest.formats.bookmarks.netscape import netscape_lines

QUERY = " ".join(vocabulary()[5:2000:700])
TEXT = " ".join(vocabulary()[:2000:16])
BOOKMARK = "https://blog1-1.example/new"
FRAME_ROWS = 1000
REPEATS = 5


@dataclass(frozen=True)
class Workload:
    """A fifth of the articles are the test part, and there are a tenth as many bookmarks."""

    folder: Path
    articles: int
    labels: int

    @property
    def library(self) -> Path:
        return self.folder / "library"

    @property
    def test_file(self) -> Path:
        return self.folder / "test.jsonl"

    def run(self, *arguments: object) -> Cost:
        return run(self.library, *arguments)


def commands(load: Workload) -> Iterator[tuple[str, Cost]]:
    folder = load.folder
    tested = load.articles // 5
    train_file = write_stories(folder / "train.jsonl", load.articles - tested, load.labels)
    write_stories(load.test_file, tested, load.labels, seed=1)
    yield "import", load.run("import", train_file, "--split", "train")
    load.run("import", load.test_file, "--split", "test")
    yield "index", load.run("index")
    yield "search", load.run("search", QUERY)
    yield "train", load.run("train")
    yield "evaluate", load.run("evaluate")
    yield "predict --output", load.run("predict", load.test_file, "--output", folder / "predicted.csv")
    yield "evaluate --predictions", load.run("evaluate", "--predictions", folder / "predicted.csv")
    yield "export --release", load.run("export", "--release", folder / "release")
    yield "labels match", load.run("labels", "match")
    yield "labels apply", load.run("labels", "apply", write_edits(load))
    yield "labels review", load.run("labels", "review")


def write_edits(load: Workload) -> Path:
    """A mapping file that merges a fifth of the themes into others, and moves another fifth."""
    with Library(load.library) as library:
        themes = [folder for folder in library.tree() if folder.parent_id]
    merges = [f"{theme.label}\t{into.label}\n" for theme, into in zip(themes[::5], themes[1::5], strict=False)]
    moves = [f"{theme.label}\tMoved > {theme.name}\n" for theme in themes[2::5]]
    path = load.folder / "mapping.tsv"
    path.write_text("".join(merges + moves))
    return path


def add_bookmarks(load: Workload) -> None:
    saved = sorted(bookmarks(load.articles // 10), key=lambda bookmark: bookmark.folder)
    entries = []
    for bookmark in saved:
        if not entries or entries[-1].folder != bookmark.folder:
            entries.append(themecrawl.Bookmark(folder=bookmark.folder))
        entries.append(bookmark)
    path = load.folder / "bookmarks.html"
    path.write_text("".join(netscape_lines(entries)))
    with Library(load.library) as library:
        themecrawl.import_files(library, [path])
        themecrawl.add_bookmark(library, BOOKMARK, QUERY)


def python_calls(load: Workload) -> dict[str, float]:
    frame = pd.read_json(load.test_file, lines=True)[["title", "text"]].sample(FRAME_ROWS, replace=True, random_state=0)
    with Library(load.library) as library, themecrawl.Suggester(library) as suggester:
        calls = {
            "Search": lambda: themecrawl.search(library, QUERY),
            "Predict one text": lambda: list(themecrawl.predict(library, TEXT)),
            f"Predict a {FRAME_ROWS:,}-row data frame": lambda: list(themecrawl.predict(library, frame)),
            "Review queue, once scored": lambda: themecrawl.review_labels(library),
            "Suggest folders": lambda: suggester.suggest(f"{BOOKMARK}/{time.time_ns()}", QUERY),
            "Edit a bookmark": lambda: themecrawl.edit_bookmark(library, BOOKMARK, tags=[str(time.time_ns())]),
        }
        return {name: milliseconds(call) for name, call in calls.items()}


def http_calls(load: Workload) -> dict[str, float]:
    with serving(load.library) as (url, _), closing(HTTPConnection(url.removeprefix("http://"))) as server:
        # As it starts, the server writes the report in the background.
        while b"being written" in ask(server, "/report"):
            time.sleep(0.1)

        def post(path: str, **fields: object) -> bytes:
            return ask(server, path, fields)

        calls = {
            "Search": lambda: ask(server, f"/api/search?{urlencode({'q': QUERY})}"),
            "Predict one text": lambda: post("/api/predict", text=TEXT),
            "Review queue, once scored": lambda: ask(server, "/api/review"),
            "Suggest folders": lambda: post("/api/suggest", url=f"{BOOKMARK}/{time.time_ns()}", title=QUERY),
            "Edit a bookmark": lambda: post("/api/edit", url=BOOKMARK, tags=[str(time.time_ns())]),
        }
        # It also loads its models in the background, which would slow down whatever is timed first.
        for call in calls.values():
            call()
        return {name: milliseconds(call) for name, call in calls.items()}


def milliseconds(call: Callable[[], object]) -> float:
    """The median, after a first call that loads what it needs."""
    call()
    seconds = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - start)
    return 1000 * statistics.median(seconds)


def print_commands(usual: Workload, large: Workload) -> None:
    sizes = (f"{load.articles:,} articles, {load.labels:,} labels: s" for load in (usual, large))
    steps = zip(commands(usual), commands(large), strict=True)
    rows = ((f"`{name}`", first.seconds, second.seconds, second.megabytes) for (name, first), (_, second) in steps)
    print_table(("Command", *sizes, "MB"), rows)


def print_calls(usual: Workload, large: Workload) -> None:
    add_bookmarks(usual)
    add_bookmarks(large)
    columns = [python_calls(usual), python_calls(large), http_calls(usual), http_calls(large)]
    sizes = (f"{way}, {load.articles:,}" for way in ("Python", "HTTP") for load in (usual, large))
    rows = ((name, *(column.get(name, "") for column in columns)) for name in columns[0])
    print_table(("Milliseconds", *sizes), rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=2000, help="of the usual size")
    parser.add_argument("--labels", type=int, default=30)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        usual = Workload(Path(first), options.articles, options.labels)
        large = Workload(Path(second), 10 * options.articles, 10 * options.labels)
        print_commands(usual, large)
        print_calls(usual, large)


if __name__ == "__main__":
    main()
