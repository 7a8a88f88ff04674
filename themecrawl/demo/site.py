"""A small news site on loopback, to crawl without troubling anyone."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from math import ceil
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from themecrawl.demo.stories import THEMES, SiteTheme, Story, stories
from themecrawl.ingest.errors import ThemecrawlError

TEASERS_A_PAGE = 10
STYLES = ("modern.html", "microdata.html", "plain.html")
ROBOTS = "User-agent: *\nDisallow: /members/\nSitemap: {site}/sitemap.xml\n"
_MEDIA_TYPES = {"/robots.txt": "text/plain", "/sitemap.xml": "application/xml"}

# Listed like stories, but a crawl must leave them out and say why.
ODDITIES = {
    "Music": ("/2026/06/festival-line-up-announced-1901", "Festival line-up announced for the summer"),  # gone
    "Housing": ("/members/2026/06/what-your-street-is-worth-1902", "What the houses in your street are worth"),
}

_TEMPLATES = Environment(
    loader=PackageLoader("themecrawl.demo"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
)


@dataclass(frozen=True, slots=True)
class DemoSite:
    """The running site, and the truth about it."""

    url: str
    """Without a closing slash."""
    requests: list[str] = field(default_factory=list)
    """The path of each request so far."""

    @property
    def index_url(self) -> str:
        return f"{self.url}/themes/"

    @property
    def themes(self) -> dict[str, str]:
        """The address of each label's listing."""
        return {theme.label: self.url + theme.path for theme in THEMES.values()}

    @property
    def stories(self) -> dict[str, Story]:
        """Each story by its address, the oldest first."""
        return {self.url + story.path: story for story in stories()}


@contextmanager
def demo_site(port: int = 0) -> Iterator[DemoSite]:
    """Serve the made-up site on 127.0.0.1 while the block runs. Port 0 is any free one."""
    try:
        server = ThreadingHTTPServer(("127.0.0.1", port), BaseHTTPRequestHandler)
    except OSError as error:
        raise ThemecrawlError(f"Cannot serve on port {port}: {error.strerror}. Choose another with --port.") from None
    site = DemoSite(f"http://127.0.0.1:{server.server_port}")
    server.RequestHandlerClass = partial(_Handler, site, _pages(site))
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    with server:
        try:
            yield site
        finally:
            server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def __init__(self, site: DemoSite, pages: dict[str, partial[str]], *connection: Any) -> None:
        self.site, self.pages = site, pages
        super().__init__(*connection)

    def do_GET(self) -> None:
        self.site.requests.append(self.path)
        path = self.path.removesuffix("?page=1")
        page = self.pages.get(path) or self.pages.get(f"{path}/")
        body = (page or self.pages["missing"])().encode()
        self.send_response(HTTPStatus.OK if page else HTTPStatus.NOT_FOUND)
        self.send_header("Content-Type", f"{_MEDIA_TYPES.get(path, 'text/html')}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        """Requests are noted in the site, not on the terminal."""


def _pages(site: DemoSite) -> dict[str, partial[str]]:
    """What writes the page at each path."""

    def page(template: str, **values: object) -> partial[str]:
        shared = {"site": site.url, "themes": [*THEMES.values()], "most_read": stories()[20::45]}
        return partial(_TEMPLATES.get_template(template).render, shared | values)

    pages = {
        "/robots.txt": partial(ROBOTS.format, site=site.url),
        "/sitemap.xml": page("sitemap.xml", stories=stories()[::-1], oddities=ODDITIES.values()),
        "/": page("front.html", members=stories()[: -TEASERS_A_PAGE - 1 : -1]),
        "/themes/": page("themes.html", counts=Counter(theme.name for story in stories() for theme in story.themes)),
        "missing": page("missing.html"),
    }
    for theme in THEMES.values():
        for number, values in enumerate(_listing_pages(theme), 1):
            pages[_paged(theme.path, number)] = page("listing.html", theme=theme, page=number, **values)
    for story in stories():
        for number in range(1, story.page_count + 1):
            pages[_paged(story.path, number)] = page(STYLES[story.number % len(STYLES)], story=story, page=number)
    return pages


def _listing_pages(theme: SiteTheme) -> Iterator[dict[str, object]]:
    members = [story for story in reversed(stories()) if theme in story.themes]
    for start in range(0, len(members), TEASERS_A_PAGE):
        yield {
            "members": members[start : start + TEASERS_A_PAGE],
            "page_count": ceil(len(members) / TEASERS_A_PAGE),
            "oddity": None if start else ODDITIES.get(theme.name),
        }


def _paged(path: str, number: int) -> str:
    return path if number == 1 else f"{path}?page={number}"
