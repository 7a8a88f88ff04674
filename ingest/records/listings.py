"""Themes, and the pages that list their members."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date


@dataclass(frozen=True, slots=True)
class Listing:
    """One page of a theme, a feed or a sitemap."""

    url: str = ""
    theme: str | None = None
    article_urls: tuple[str, ...] = ()
    next_url: str | None = None
    dates: Mapping[str, date] = field(default_factory=dict)
    """The day of each member whose teaser states one."""
    parts: tuple[str, ...] = ()
    """The sitemaps that a sitemap index names."""
    wrapper: str | None = None
    sources: Mapping[str, str] = field(default_factory=dict)
    unmatched: tuple[str, ...] = ()
    titles: Mapping[str, str] = field(default_factory=dict)
    """The headline of each member whose teaser shows one."""


@dataclass(frozen=True, slots=True)
class Theme:
    """A theme as a site names it: in its index, its API or an article's own links."""

    name: str
    url: str
    count: int | None = None
    """How many articles the site says it has."""
    parents: tuple[str, ...] = ()
    """The names of the themes above it, outermost first."""
