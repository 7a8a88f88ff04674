"""Times every command and every public call on generated libraries: a usual size, and ten times that.

python -m benchmarks.commands [--articles 200000] [--labels 2000]

A command is one call and the start of a process. So a long call is timed once, as its command, and a short one also in
a running process. Beside its articles, a library gets a hundredth as many bookmarks, and a crawl of as many pages.
"""

import argparse
import inspect
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from urllib.request import urlopen

import numpy as np
import psutil

import themecrawl
from benchmarks.measuring import THEMECRAWL, Cost, measure, print_table, run, serving
from benchmarks.newsroom import Newsroom
from benchmarks.stories import even_tree, stories, vocabulary, write_stories
from themecrawl import Article, Bookmark, Library, Paragraph, Resource, Selection
from themecrawl.ingest.addresses import site_of
from themecrawl.ingest.formats.bookmarks.netscape import netscape_lines
from themecrawl.ingest.labels import split_label
from themecrawl.ingest.library.crawls.coverage import unknown_pairs
from themecrawl.ingest.library.schema.crawls import listings

Step = tuple[str, str, Cost]
"""The command, its calls, and what it took."""

QUERY = " ".join(vocabulary()[5:2000:700])
TEXT = " ".join(vocabulary()[:2000:16])
NO_DELAY = ("--delay", 0)


@dataclass(frozen=True)
class Setting:
    folder: Path
    articles: int
    labels: int
    site: Newsroom

    @property
    def library(self) -> Path:
        return self.folder / "library"

    def run(self, *arguments: object) -> Cost:
        return run(self.library, *arguments)

    def page(self, number: int) -> str:
        return f"http://127.0.0.1:{self.site.server_port}/news/report-{100000 + number}.html"


def commands(setting: Setting) -> Iterator[Step]:
    for steps in (filling, learning, exporting, crawling, bookmarking, editing, masking, without_a_library):
        yield from steps(setting)


def filling(setting: Setting) -> Iterator[Step]:
    tested = setting.articles // 20
    train = write_stories(setting.folder / "train.jsonl", setting.articles - tested, setting.labels)
    test = write_stories(setting.folder / "test.jsonl", tested, setting.labels, seed=1)
    yield "`import`, 95% as the training part", "import_files", setting.run("import", train, "--split", "train")
    yield "`import`, 5% as the test part", "import_files", setting.run("import", test, "--split", "test")
    yield "`status`", "status", quickest(THEMECRAWL, "status", "--library", setting.library)
    yield "`index`", "update_index", setting.run("index")
    yield "`search`", "search", setting.run("search", QUERY)
    yield "`check`", "check", setting.run("check")


def learning(setting: Setting) -> Iterator[Step]:
    (story := setting.folder / "story.txt").write_text(TEXT)
    yield "`train`", "train", setting.run("train")
    yield "`evaluate`, the first, finding near-duplicates", "evaluate", setting.run("evaluate")
    yield "`evaluate --compare --approach 3`", "compare", setting.run("evaluate", "--compare", "--approach", 3)
    yield "`predict --explain`, one text", "predict", setting.run("predict", story, "--explain")
    yield "`predict`, the test part's file", "predict", setting.run("predict", setting.folder / "test.jsonl", "--json")
    yield "`report`", "write_report", setting.run("report", setting.folder / "report.html")
    yield "`serve`, until its first page", "serve", first_page(setting.library)


def exporting(setting: Setting) -> Iterator[Step]:
    for extension in ("jsonl", "csv", "parquet", "arff"):
        yield f"`export` to .{extension}", "export", setting.run("export", file := setting.folder / f"out.{extension}")
        file.unlink()
    yield "`export --release`", "release", setting.run("export", "--release", setting.folder / "release")


def crawling(setting: Setting) -> Iterator[Step]:
    crawl, release = ("crawl", *setting.site.themes, *NO_DELAY), setting.folder / "crawled"
    yield "`crawl --dry-run`", "preview_crawl", setting.run(*crawl, "--dry-run")
    yield "`crawl`", "crawl", setting.run(*crawl)
    yield "`reextract`, the crawled pages", "reextract", setting.run("reextract")
    yield "`export` to .warc.gz, those pages", "export", setting.run("export", setting.folder / "out.warc.gz")
    setting.run("export", "--release", release, "--no-text", "--site", site_of(setting.page(0)))
    yield "`crawl DIR`, those pages", "rebuild", run(setting.folder / "rebuilt", "crawl", release, *NO_DELAY)


def bookmarking(setting: Setting) -> Iterator[Step]:
    (file := setting.folder / "bookmarks.html").write_text("".join(netscape_lines(bookmarks(setting))))
    page = (setting.page(setting.articles), "--title", QUERY)
    yield "`import`, the bookmarks", "import_files", setting.run("import", file)
    yield "`suggest`", "suggest", setting.run("suggest", *page)
    yield "`add`", "add_bookmark", setting.run("add", *page, "--folder", "New", "--tag", "new")
    yield "`suggest --misfiled`", "review_bookmarks", setting.run("suggest", "--misfiled")
    yield "`evaluate --task folders`", "evaluate_suggestions", setting.run("evaluate", "--task", "folders")
    yield "`crawl --bookmarks`", "crawl_bookmarks", setting.run("crawl", "--bookmarks", "--allow-private", *NO_DELAY)


def editing(setting: Setting) -> Iterator[Step]:
    yield "`labels list`", "list_labels", setting.run("labels", "list")
    yield "`labels rename`, a section", "rename_label", setting.run("labels", "rename", "section 3", "Renamed")
    yield "`labels move`, a section", "move_label", setting.run("labels", "move", "section 2", "Renamed")
    yield "`labels merge`, two sections", "merge_labels", setting.run("labels", "merge", "section 1", "section 0")
    yield "`labels remove`, a section", "remove_label", setting.run("labels", "remove", "section 4", "--subfolders")
    yield "`labels restore`", "restore_label", setting.run("labels", "restore", "section 4")
    yield "`remove`, one article", "remove", setting.run("remove", "https://site-1.example/0/1")


def masking(setting: Setting) -> Iterator[Step]:
    pretend_crawl(setting.library)
    yield "`train`, with the mask of an uneven crawl", "train", setting.run("train")
    yield "`export` to .parquet, with that mask", "export", setting.run("export", setting.folder / "masked.parquet")


def without_a_library(setting: Setting) -> Iterator[Step]:
    plugins = ("--plugins", setting.folder / "plugins")
    samples = (part for number in range(3) for part in ("--article", setting.page(number)))
    yield "`--help`", "", quickest(THEMECRAWL, "--help")
    yield "`extract`, one page", "extract", setting.run("extract", setting.page(0))
    with themecrawl.demo_site() as site:
        yield "`themes`", "find_themes demo_site", setting.run("themes", site.index_url, *NO_DELAY)
    yield "`plugins list`", "list_plugins", setting.run("plugins", "list")
    yield "`plugins new`", "new_plugin", setting.run("plugins", "new", "127.0.0.1", *plugins, *samples, *NO_DELAY)
    yield "`plugins check`", "check_plugins", setting.run("plugins", "check", *plugins)
    yield "`demo`", "run_demo", run(setting.folder / "demo", "demo")


def calls(setting: Setting) -> Iterator[tuple[str, str, float]]:
    """Each with its milliseconds, once its modules are loaded."""
    url, page, listing = setting.page(0), setting.site.article(0), setting.site.listing(0, 1)
    with Library(setting.library) as library:
        labels = [folder.label for folder in library.tree()]
        number = library.numbers(Selection("articles"))[5]

        def add() -> None:
            article = Article(f"https://new.example/{time.time_ns()}", content=(Paragraph(TEXT),))
            library.add([Resource(article, labels=("Renamed",))])

        def write_tasks() -> None:
            themecrawl.export_tasks(library, tempfile.mkdtemp(dir=setting.folder), collection="bookmarks")

        search = partial(themecrawl.search, library, QUERY)
        timed: list[tuple[str, str, Callable[[], object]]] = [
            ("Library", ", opened and closed", lambda: Library(setting.library).close()),
            ("Library.get", "", lambda: library.get("https://site-2.example/0/2")),
            ("Library.count", "", library.count),
            ("Library.tree", "", library.tree),
            ("Library.resources", ", the first", lambda: next(iter(library.resources()))),
            ("Library.pages", "", lambda: library.pages(library.get(url).number)),
            ("Library.correct", "", lambda: library.correct(number, add=[f"New {time.time_ns()}"])),
            ("Library.add", ", one article", add),
            ("status", "", lambda: themecrawl.status(library)),
            ("search", "", search),
            ("search", ", one site", lambda: search(Selection(sites=["site-1.example"]))),
            ("search", ", with adding an article first", lambda: (add(), search())),
            (
                "unknown_pairs",
                ", the mask after an uneven crawl",
                lambda: unknown_pairs(library, library.numbers(), labels),
            ),
            ("load_model", "", lambda: themecrawl.load_model(library)),
            ("predict", ", one text", lambda: list(themecrawl.predict(library, TEXT))),
            ("list_labels", "", lambda: themecrawl.list_labels(library)),
            ("suggest", "", lambda: themecrawl.suggest(library, url, QUERY)),
            ("add_bookmark", "", lambda: themecrawl.add_bookmark(library, f"{url}?{time.time_ns()}", QUERY)),
            ("export_tasks", ", the bookmarks'", write_tasks),
            ("load_registry", "", themecrawl.load_registry),
            ("extract_article", "", lambda: themecrawl.extract_article(page, url)),
            ("extract_listing", "", lambda: themecrawl.extract_listing(listing, setting.site.themes[0])),
        ]
        for name, remark, call in timed:
            call()
            start = time.perf_counter()
            call()
            yield name, remark, 1000 * (time.perf_counter() - start)


def quickest(*command: object) -> Cost:
    """The best of three, for what is so short that a cold disk cache would decide it."""
    return min((measure(*command) for _ in range(3)), key=lambda cost: cost.seconds)


def first_page(library: Path) -> Cost:
    start = time.perf_counter()
    with serving(library) as (url, pid):
        urlopen(url, timeout=300).close()
        return Cost(time.perf_counter() - start, psutil.Process(pid).memory_info().rss / 2**20, "")


def bookmarks(setting: Setting) -> Iterator[Bookmark]:
    """Of the site's pages, in a twentieth as many folders as there are labels."""
    drawn = stories(max(setting.articles // 100, 20), even_tree(setting.labels // 20 + 4), seed=2)
    opened = set()
    for number, story in enumerate(sorted(drawn, key=lambda story: split_label(story["labels"][-1]))):
        path = split_label(story["labels"][-1])
        yield from (Bookmark(folder=folder) for folder in dict.fromkeys((path[:1], path)) if folder not in opened)
        opened.update((path[:1], path))
        yield Bookmark(setting.page(number), story["title"], path, tuple(story["title"].split()[:2]))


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
    if size.articles < 2000 or size.labels < 250:
        parser.error("The edits need at least 2,000 articles and 250 labels.")
    untimed = {name for name in themecrawl.__all__ if inspect.isfunction(getattr(themecrawl, name))}

    def command_row(small: Step, large: Step) -> tuple[object, ...]:
        untimed.difference_update(names := small[1].split())
        figures = (figure for *_, cost in (small, large) for figure in (cost.seconds, cost.megabytes))
        return small[0], ", ".join(f"`{name}`" for name in names), *figures

    def call_row(small: tuple[str, str, float], large: tuple[str, str, float]) -> tuple[object, ...]:
        untimed.discard(small[0])
        return f"`{small[0]}`{small[1]}", small[2], large[2]

    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        settings = [
            Setting(Path(folder), size.articles // share, size.labels // share, Newsroom(size.articles // share // 100))
            for folder, share in ((first, 10), (second, 1))
        ]
        small, large = (f"{one.articles:,} articles, {one.labels:,} labels" for one in settings)
        header = ("Command", "Call", f"{small}: s", "MB", f"{large}: s", "MB")
        print_table(header, map(command_row, *map(commands, settings)))
        print_table(("In a running process", f"{small}: ms", f"{large}: ms"), map(call_row, *map(calls, settings)))
    if untimed:
        print(f"Not timed: {', '.join(sorted(untimed))}.")


if __name__ == "__main__":
    main()
