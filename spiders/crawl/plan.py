"""What to crawl, and on what terms."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from datetime import date
from math import isfinite
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import urlsplit

from themecrawl.ingest.addresses import is_web, site_of
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.labels import split_label
from themecrawl.ingest.records import Theme
from themecrawl.ingest.reservations import Purpose
from themecrawl.ingest.workers.progress import OnProgress, unwatched
from themecrawl.ingest.wrappers.registry import Registry, address_of

if TYPE_CHECKING:
    from themecrawl.ingest.library import Library
    from themecrawl.ingest.library.crawls.frontier import Address

DELAY = 1.0
DEPTH = 50
MAX_DEPTH = 10_000

_KINDS = ("themes", "sites", "articles", "bookmarks")


@dataclass(frozen=True, slots=True)
class Access:
    """How sites are approached."""

    delay: float = DELAY
    """Seconds between two requests to one site."""
    settings: Mapping[str, object] = field(default_factory=dict)
    cookies: Path | None = None
    replay: tuple[Path, ...] = ()
    """WARC files that answer in place of the network."""

    def __post_init__(self) -> None:
        _check_delay(self.delay)


@dataclass(frozen=True, slots=True)
class CrawlSettings:
    """What holds for all of a crawl's articles."""

    access: Access = field(default_factory=Access)
    registry: Registry = field(default_factory=Registry)
    purpose: Purpose | None = None
    retry: bool = False
    """Try again whatever was refused or given up before, and read every listing from its top."""
    recheck: bool = False
    """Fetch known articles again."""
    browser: bool = True


@dataclass(frozen=True, slots=True)
class Workplace:
    """Where a spider works."""

    library: "Library"
    pool: Executor
    on_progress: OnProgress = unwatched
    on_notice: Callable[[str], None] = lambda _: None


@dataclass(frozen=True, slots=True)
class ThemeSource:
    """A theme page, feed or sitemap. What is left open is taken from the crawl's options, or the page's own name."""

    url: str
    label: str | None = None
    depth: int | None = None
    since: date | None = None
    until: date | None = None
    delay: float | None = None
    may_be_local: bool = True
    """False for an address that a public site gave, and not the user."""
    parents: tuple[str, ...] = ()
    """The folders above a label that the page is to give."""

    @classmethod
    def of(cls, theme: Theme, may_be_local: bool = True) -> Self:
        """A theme from an index, under the name that it has there."""
        return cls(theme.url, theme.label, may_be_local=may_be_local, parents=() if theme.label else theme.parents)

    def __post_init__(self) -> None:
        if not is_web(self.url):
            raise ThemecrawlError(f"{self.url} is no web address. It must start with http:// or https://.")
        if "@" in urlsplit(self.url).netloc:
            raise ThemecrawlError(
                "A password in an address would be stored with every article. "
                "Give it with --set HTTPAUTH_USER=…, HTTPAUTH_PASS=… and HTTPAUTH_DOMAIN=… instead."
            )
        if self.label is not None and not split_label(self.label):
            raise ThemecrawlError(f"The label of {self.url} is empty. Name a folder, or leave the label out.")
        if self.depth is not None and not 1 <= self.depth <= MAX_DEPTH:
            raise ThemecrawlError(f"The depth is {self.depth}. Give a number of pages from 1 to {MAX_DEPTH}.")
        _check_delay(self.delay or 0)
        if self.since and self.until and self.since > self.until:
            raise ThemecrawlError(f"No day lies between since ({self.since}) and until ({self.until}). Swap them.")

    def admits(self, day: date | None) -> bool:
        """Whether an article of this day is wanted. An undated one always is."""
        return day is None or (self.since or day) <= day <= (self.until or day)


@dataclass(frozen=True, slots=True)
class SiteSource:
    """A whole site or, with `match`, those of its themes whose names fit."""

    name: str
    """As the user wrote it."""
    limits: ThemeSource
    """The site's address, and what each of its themes gets."""
    match: str | None = None

    @classmethod
    def named(cls, name: str, match: str | None = None, **limits: Any) -> Self:
        url = address_of(name.strip())
        if not is_web(url):
            raise ThemecrawlError(f"{name!r} is no site. Give a host such as news.example, or an address.")
        return cls(name, ThemeSource(url if urlsplit(url).path else f"{url}/", **limits), match)

    @property
    def url(self) -> str:
        return self.limits.url


@dataclass(frozen=True, slots=True)
class Plan:
    """All that one crawl is to read."""

    themes: tuple[ThemeSource, ...] = ()
    sites: tuple[SiteSource, ...] = ()
    articles: tuple[str, ...] = ()
    """Single articles, which get no label."""
    bookmarks: tuple["Address", ...] = ()
    articles_may_be_local: bool = False
    background: int = 0
    """How many articles of no theme each site is to give."""
    lists_only: bool = False
    """No article is to be fetched."""

    def by_site(self) -> dict[str, "Plan"]:
        parts: dict[str, dict[str, list[Any]]] = defaultdict(lambda: {kind: [] for kind in _KINDS})
        for kind in _KINDS:
            for entry in getattr(self, kind):
                parts[site_of(entry if isinstance(entry, str) else entry.url)][kind].append(entry)
        return {site: self._with(entries) for site, entries in parts.items()}

    @classmethod
    def joined(cls, parts: Sequence["Plan"]) -> "Plan":
        """Undoes `by_site`."""
        return parts[0]._with({kind: [entry for part in parts for entry in getattr(part, kind)] for kind in _KINDS})

    def _with(self, entries: Mapping[str, list[Any]]) -> "Plan":
        changes: dict[str, Any] = {kind: tuple(found) for kind, found in entries.items()}
        return replace(self, **changes)


@dataclass(frozen=True, slots=True)
class Job:
    plan: Plan
    settings: CrawlSettings


def _check_delay(delay: float) -> None:
    if not (isfinite(delay) and delay >= 0):
        raise ThemecrawlError(f"The delay is {delay}. Give the seconds between two requests, such as 1.")
