"""A news site of any size on loopback, made up as it is asked for."""

import random
import time
from collections.abc import Sequence
from datetime import date, timedelta
from html import escape
from typing import NamedTuple

from benchmarks.loopback import Answer, AnswerHandler, LoopbackServer

THEMES = 20
PER_LISTING = 25

_NOUNS = ["council", "harbour", "budget", "river", "railway", "school", "farmer", "museum", "bridge", "market"]
_SENTENCE = "The {} said on Monday that the {} and the {} would be ready, but the {} was not so sure of it."
_MENU = "".join(f'<li><a href="/theme/{theme}/1">Theme {theme}</a></li>' for theme in range(THEMES))


class SavedPage(NamedTuple):
    headline: str
    markup: bytes


class Newsroom(LoopbackServer):
    """Article n is in theme n % 20, and every fifth in the next one too. It may be one of some `saved` pages."""

    def __init__(self, articles: int, saved: Sequence[SavedPage] = ()) -> None:
        super().__init__(_Handler)
        self.saved = saved
        self.served: list[float] = []
        """When each article was asked for."""
        self.members: list[list[int]] = [[] for _ in range(THEMES)]
        for number in range(articles):
            for theme in {number % THEMES, (number + (number % 5 == 0)) % THEMES}:
                self.members[theme].append(number)
        self.themes = [f"{self.url}/theme/{theme}/1" for theme in range(THEMES)]

    def listing(self, theme: int, page: int) -> bytes:
        members = self.members[theme]
        teasers = "".join(
            f'<article><h3><a href="/news/report-{100000 + n}.html">{self.headline(n)}</a></h3></article>'
            for n in members[(page - 1) * PER_LISTING : page * PER_LISTING]
        )
        pager = f'<a rel="next" href="/theme/{theme}/{page + 1}">Next page</a>' * (page * PER_LISTING < len(members))
        return _framed(f"Theme {theme}", f"<h1>Theme {theme}</h1>{teasers}{pager}")

    def headline(self, number: int) -> str:
        if self.saved:
            return escape(self.saved[number % len(self.saved)].headline)
        return f"What was said about matter {number}"

    def article(self, number: int) -> bytes:
        self.served.append(time.perf_counter())
        if self.saved:
            return self.saved[number % len(self.saved)].markup
        day = date(2026, 1, 1) - timedelta(number // 100)
        text = paragraphs(number)
        title = self.headline(number)
        return _framed(title, f'<article><h1>{title}</h1><time datetime="{day}">{day}</time>{text}</article>')


def paragraphs(number: int) -> str:
    """The markup of an article's text."""
    pick = random.Random(number).choices
    return "".join(f"<p>{' '.join(_SENTENCE.format(*pick(_NOUNS, k=4)) for _ in range(3))}</p>" for _ in range(12))


def _framed(title: str, main: str) -> bytes:
    head = f'<html lang="en"><head><title>{title}</title></head>'
    return f"{head}<body><nav><ul>{_MENU}</ul></nav><main>{main}</main></body></html>".encode()


class _Handler(AnswerHandler):
    server: Newsroom

    def answer(self) -> Answer:
        match self.path.split("/"):
            case ["", "theme", theme, page]:
                body = self.server.listing(int(theme), int(page))
            case ["", "news", name] if name.removeprefix("report-").removesuffix(".html").isdecimal():
                body = self.server.article(int(name.removeprefix("report-").removesuffix(".html")) - 100000)
            case _:
                body = b""
        return 200 if body else 404, {"Content-Type": "text/html"}, body
