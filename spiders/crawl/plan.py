"""What to crawl, and on what terms."""

from collections.abc import Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, field
from datetime import date
from math import isfinite
from pathlib import Path
from typing import TYPE_CHECKING, Self
from urllib.parse import urlsplit

from themecrawl.ingest.addresses import is_web
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.labels import join_label, split_label
from themecrawl.ingest.records import Theme
from themecrawl.ingest.reservations import Purpose
from themecrawl.ingest.workers.progress import OnProgress, unwatched
from themecrawl.ingest.wrappers.registry import Registry
from themecrawl.spiders.download.failures import Failure

if TYPE_CHECKING:
    from themecrawl.ingest.library import Library

DELAY = 1.0
DEPTH = 50
MAX_DEPTH = 10_000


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
class Terms:
    """What holds for all of a crawl's articles."""

    access: Access = field(default_factory=Access)
    registry: Registry = field(default_factory=Registry)
    purpose: Purpose | None = None
    retry: bool = False
    """Try again whatever was refused or given up before."""


@dataclass(frozen=True, slots=True)
class Workplace:
    """Where a spider works."""

    library: "Library"
    pool: Executor
    on_progress: OnProgress = unwatched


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

    @classmethod
    def of(cls, theme: Theme, may_be_local: bool = True) -> Self:
        """A theme from an index, under the name that it has there."""
        return cls(theme.url, join_label([theme.name]), may_be_local=may_be_local)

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
class SiteThemes:
    """What a site's index lists. `crawl` takes it as its sources."""

    index_url: str
    themes: tuple[Theme, ...]
    failures: tuple[Failure, ...] = ()
    """The pages of the index that could not be read, and whose themes are therefore missing."""
    is_local: bool = False

    def __iter__(self) -> Iterator[ThemeSource]:
        return (ThemeSource.of(theme, self.is_local) for theme in self.themes)


def _check_delay(delay: float) -> None:
    if not (isfinite(delay) and delay >= 0):
        raise ThemecrawlError(f"The delay is {delay}. Give the seconds between two requests, such as 1.")
