"""Themes, and the pages that list their members."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date

from themecrawl.ingest.labels import join_label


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
    name_is_confirmed: bool = False
    """The address spells the name, or a link to this very page says it. No error or consent page has such a name."""
    furthest_url: str | None = field(default=None, repr=False, compare=False)
    """The page with the highest number that the pager offers."""
    next_is_hidden: bool = field(default=False, repr=False, compare=False)
    """The link to the next page is hidden or disabled: for a script to follow, or because there is none."""
    captions: Mapping[str, str] = field(default_factory=dict, repr=False)
    """The texts that may hold the name, by their place in the markup, the likeliest first."""
    boxes: Mapping[str, tuple[str, ...]] = field(default_factory=dict, repr=False)
    """All teasers' addresses by the place in the markup where they stand, which is alike on a site's pages."""


@dataclass(frozen=True, slots=True)
class Theme:
    """A theme as a site names it: in its index, its API or an article's own links."""

    name: str
    url: str
    count: int | None = None
    """How many articles the site says it has."""
    parents: tuple[str, ...] = ()
    """The names of the themes above it, outermost first."""
    name_is_guessed: bool = False
    """The name is made from the address. A crawl takes the one that the theme's page shows."""

    @property
    def label(self) -> str | None:
        """Its path, such as "Politics > Energy"; None while the name is only guessed."""
        return None if self.name_is_guessed else join_label([*self.parents, self.name])
