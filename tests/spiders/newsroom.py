"""A small news site on loopback, whose every answer a test can script."""

import random
import re
import threading
import time
from collections import namedtuple
from datetime import date, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import themecrawl
from themecrawl.ingest.library.schema.crawls import addresses

WORDS = [
    "council",
    "harbour",
    "budget",
    "river",
    "railway",
    "school",
    "farmers",
    "museum",
    "bridge",
    "market",
    "winter",
    "mayor",
    "library",
    "forest",
]

Visit = namedtuple("Visit", "path moment headers")


def path_of(number):
    return f"/news/report-number-{10000 + number}.html"


def day_of(number):
    """The higher a story's number, the newer it is."""
    return date(2026, 1, 1) + timedelta(number)


def paragraphs(number, page=1):
    pick = random.Random(f"{number}/{page}").choice
    sentence = "The {} said on Monday that the {} and the {} would be ready, but the {} was not so sure of it."
    return [" ".join(sentence.format(*(pick(WORDS) for _ in range(4))) for _ in range(3)) for _ in range(3)]


def story(number, head="", links="", pages=(1,)):
    text = "".join(f"<p>{paragraph}</p>" for page in pages for paragraph in paragraphs(number, page))
    return (
        f'<html lang="en"><head><title>Report number {number}</title>{head}'
        f'<meta property="article:published_time" content="{day_of(number)}"></head><body><main><article>'
        f'<h1>Report number {number}</h1><div class="body">{text}</div>{links}</article></main></body></html>'
    )


def next_page(href):
    return f'<div class="pager"><a href="{href}">Next page</a></div>'


def canonical(href):
    return f'<link rel="canonical" href="{href}">'


def headline(href):
    number = re.search(r"\d{5}", href)
    return f"Report number {int(number[0]) % 10000 if number else href}: what the council said"


def listing(name, hrefs, following=None):
    teasers = "".join(
        f'<article><h3><a href="{href}">{headline(href)}</a></h3><p>More in brief.</p></article>' for href in hrefs
    )
    pager = next_page(following) if following else ""
    return f"<html><head><title>{name}</title></head><body><main><h1>{name}</h1>{teasers}{pager}</main></body></html>"


def redirect(location):
    return 302, {"Location": location}, ""


def crawl(library, *sources, **options):
    return themecrawl.crawl(library, sources, **{"delay": 0} | options)


def next_day(library):
    """Let every failure so far have been yesterday's."""
    with library.writing() as connection:
        connection.execute(addresses.update().values(failed_on=date.today() - timedelta(1)))


def labels(library):
    """Each stored article's path, with its labels."""
    return {urlsplit(resource.article.url).path: list(resource.labels) for resource in library.resources()}


def paths(*numbers):
    return {path_of(number) for number in numbers}


class Newsroom(ThreadingHTTPServer):
    """`pages` maps a path to markup, to (status, headers, body), or to a function of the handler that returns either.

    A list gives its answers one after the other, and then stays with the last.
    """

    request_queue_size = 128

    def __init__(self, host="127.0.0.1", port=0, certificates=None):
        super().__init__((host, port), Handler)
        self.pages, self.visits = {}, []
        self.url = f"{'https' if certificates else 'http'}://{host}:{self.server_port}"
        if certificates:
            self.socket = certificates.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Crawlers hang up, and are killed."""

    def theme(self, name, numbers, per_page=4, pinned=()):
        """Publish these stories, newest first, and return their theme's address."""
        base, numbers = f"/theme/{name.lower()}/", sorted(numbers, reverse=True)
        for number in (*numbers, *pinned):
            self.pages.setdefault(path_of(number), story(number))
        for page, start in enumerate(range(0, len(numbers), per_page), 1):
            shown = map(path_of, (*pinned, *numbers[start : start + per_page]))
            following = f"?p={page + 1}" if start + per_page < len(numbers) else None
            self.pages[base + f"?p={page}" * (page > 1)] = listing(name, shown, following)
        return self.url + base

    def asked(self, prefix=""):
        return [visit.path for visit in self.visits if visit.path.startswith(prefix)]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.server.visits.append(Visit(self.path, time.monotonic(), self.headers))
        answer = self.server.pages.get(self.path, (404, {}, ""))
        if isinstance(answer, list):
            answer = answer.pop(0) if len(answer) > 1 else answer[0]
        if callable(answer):
            answer = answer(self)
        status, headers, body = answer if isinstance(answer, tuple) else (200, {}, answer)
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for name, value in ({"Content-Type": "text/html", "Content-Length": len(body)} | headers).items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"] or 0))
        self.do_GET()

    def log_message(self, *_):
        pass
