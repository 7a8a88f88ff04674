"""How quickly the web page, the HTTP API and the report answer on a large made-up library.

python -m benchmarks.serving [--articles 100000] [--labels 2000] [--bookmarks 5000] [--library DIR]
"""

import argparse
import asyncio
import json
import random
import re
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from http.client import HTTPConnection
from itertools import accumulate, islice, product
from pathlib import Path
from urllib.parse import urlencode

import themecrawl
from benchmarks.measuring import print_table, run, serving
from themecrawl import Article, Library, Paragraph, Resource
from themecrawl.ingest.library.bookmarks.storing import store_bookmarks
from themecrawl.ingest.records import Bookmark

WORDS = ["".join(parts) + "k" for parts in product([c + v for c in "bdfglmnprt" for v in "aiu"], repeat=3)]
_ZIPF = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
REPEATS, CLIENTS, SUGGESTIONS = 20, 8, 2000


def text(chance: random.Random, subject: int, length: int) -> str:
    """Common words, and a fifth that are the subject's own."""
    own = (WORDS[-1 - (subject * 8 + chance.randrange(8)) % len(WORDS)] for _ in range(length // 5))
    return " ".join([*chance.choices(WORDS, cum_weights=_ZIPF, k=length - length // 5), *own])


def articles(count: int, labels: int) -> Iterator[Resource]:
    chance = random.Random(0)
    for n in range(count):
        themes = {int(labels * chance.random() ** 2) for _ in range(chance.randint(1, 4))}
        article = Article(
            f"https://site{n % 7}.example/{n}",
            text(chance, min(themes), 8),
            date(2022, 1, 1) + timedelta(chance.randrange(1500)),
            language="en",
            content=tuple(Paragraph(text(chance, theme, 200 // len(themes))) for theme in themes),
        )
        yield Resource(article, tuple(f"Section {theme * 10 // labels} > Theme {theme}" for theme in themes))


def bookmarks(count: int, seed: int = 0) -> Iterator[Bookmark]:
    chance = random.Random(seed)
    for n in range(count):
        subject = int(200 * chance.random() ** 2)
        url = f"https://blog{subject}-{chance.randrange(5)}.example/{seed}/{n}"
        added = datetime(2022, 1, 1, tzinfo=UTC) + timedelta(hours=n)
        tags = tuple(text(chance, subject, 5).split()[2:])
        yield Bookmark(url, text(chance, subject, 10), (f"Folder {subject}",), tags, added=added)


def build(path: Path, options: argparse.Namespace) -> None:
    with Library(path) as library:
        made = articles(options.articles, options.labels)
        # Training has a benchmark of its own. A few articles a label give a model of nearly every label.
        library.add(islice(made, 2 * options.labels))
        themecrawl.train(library)
        library.add(made)
        store_bookmarks(library, bookmarks(options.bookmarks))
        themecrawl.search(library, WORDS[0])


def ask(connection: HTTPConnection, path: str, body: dict[str, object] | None = None) -> bytes:
    is_api = path.startswith("/api/")
    kind = "application/json" if is_api else "application/x-www-form-urlencoded"
    encoded = body and (json.dumps(body) if is_api else urlencode(body)).encode()
    connection.request("POST" if body else "GET", path, encoded, {"Content-Type": kind})
    response = connection.getresponse()
    answer = response.read()
    if response.status >= 400:
        raise SystemExit(f"{path}: {response.status} {answer[-500:]!r}")
    return answer


def requests(count: int, labels: int) -> Iterator[tuple[str, str, dict[str, object] | None]]:
    story, common = text(random.Random(1), 3, 500), "+".join(WORDS[:3])
    yield "all articles", "/", None
    yield "their last page", f"/?page={count // 25}", None
    yield "the largest section", "/?label=Section+0", None
    yield "a small theme", f"/?label=Theme+{labels // 20}", None
    yield "all labels", "/labels", None
    yield "bookmarks", "/?collection=bookmarks", None
    yield "search, a rare word", f"/?q={WORDS[-1]}", None
    yield "search, the three commonest words", f"/?q={common}", None
    yield "the same in the largest section", f"/?q={common}&label=Section+0", None
    yield "search, the same as a phrase", f"/?q=%22{common}%22", None
    yield "an article", f"/resources/{count // 2}", None
    yield "classify 500 words", "/classify", {"text": story}
    yield "the report", "/report", None
    yield "the bookmarklet's dialog", f"/bookmarks/new?url=blog1-1.example/new&title={common}", None
    yield "/api/search", f"/api/search?q={common}", None
    yield "/api/predict", "/api/predict", {"text": story}
    yield "/api/add", "/api/add", {"url": "https://blog1-1.example/added", "folders": ["Folder 1"]}
    yield "correct a label", "/resources/1/labels", {"add": "Theme 1"}
    yield "search, just after a correction", f"/?q={common}", None


def latencies(host: str, count: int, labels: int) -> Iterator[tuple[str, float, float]]:
    with closing(HTTPConnection(host)) as connection:
        # The server loads the model and writes the report in the background as it starts.
        while b"being written" in ask(connection, "/report"):
            time.sleep(0.5)
        ask(connection, "/?q=a")
        for name, path, body in requests(count, labels):
            times = []
            for _ in range(REPEATS):
                start = time.perf_counter()
                ask(connection, path, body)
                times.append(1000 * (time.perf_counter() - start))
            yield name, statistics.median(times), max(times)


async def throughput(host: str, saves_every: int) -> float:
    """Suggestions a second for pages that are all new, from several clients at once."""
    links = list(bookmarks(SUGGESTIONS, seed=time.time_ns()))

    async def client(number: int) -> None:
        # Bare streams, as an HTTP library's own work would take a good part of the cores from the server.
        reader, writer = await asyncio.open_connection(*host.split(":"))

        async def post(path: str, **fields: object) -> None:
            body = json.dumps(fields)
            head = f"Host: {host}\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
            writer.write(f"POST {path} HTTP/1.1\r\n{head}\r\n\r\n{body}".encode())
            answer = await reader.readuntil(b"\r\n\r\n")
            answer += await reader.readexactly(int(re.search(rb"content-length: (\d+)", answer)[1]))
            if not answer.startswith(b"HTTP/1.1 200"):
                raise SystemExit(f"{path}: {answer!r}")

        with closing(writer):
            for n, link in enumerate(links[number::CLIENTS], 1):
                await post("/api/suggest", url=link.url, title=link.title)
                if saves_every and n % saves_every == 0:
                    await post("/api/add", url=link.url, title=link.title, folders=link.folder)

    start = time.perf_counter()
    await asyncio.gather(*map(client, range(CLIENTS)))
    return SUGGESTIONS / (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("articles", 100_000), ("labels", 2000), ("bookmarks", 5000)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--library", type=Path, help="keep the made-up library in this folder, for the next run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        library = options.library or Path(scratch) / "library"
        if not library.exists():
            build(library, options)
        with serving(library) as (url, _):
            host = url.removeprefix("http://")
            title = f"Request ({options.articles:,} articles, {options.labels:,} labels)"
            print_table(
                (title, "Median ms", f"Slowest of {REPEATS}"), latencies(host, options.articles, options.labels)
            )
            loads = (("suggest", 0), ("suggest, and a save after every 20th", 20))
            title = f"Load ({options.bookmarks:,} bookmarks, {CLIENTS} clients)"
            rates = ((name, asyncio.run(throughput(host, every))) for name, every in loads)
            print_table((title, "Suggestions a second"), rates)
        costs = {
            "report": run(library, "report", Path(scratch) / "report.html"),
            "demo": run(Path(scratch) / "demo", "demo"),
        }
        print_table(("Command", "Seconds", "Peak MB"), ((name, c.seconds, c.megabytes) for name, c in costs.items()))


if __name__ == "__main__":
    main()
