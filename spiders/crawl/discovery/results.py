"""What discovery finds."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from themecrawl.ingest.extraction.listings.theme_addresses import ThemeAddresses
from themecrawl.ingest.records import Theme
from themecrawl.spiders.crawl.plan import ThemeSource
from themecrawl.spiders.download.downloads import Download
from themecrawl.spiders.download.failures import Failure


@dataclass(frozen=True)
class SiteThemes:
    """A site's themes. `crawl` takes it as its sources."""

    index_url: str
    """Where they were found."""
    themes: tuple[Theme, ...]
    failures: tuple[Failure, ...] = ()
    """The pages that could not be read, and whose themes may therefore be missing."""
    is_local: bool = False
    way: str = ""
    """How they were found: "index page", "API", "sitemaps" or "articles' links"."""
    is_complete: bool = True
    """False if they come from a sample of the site's pages, or if a page could not be read."""
    front: Download | None = field(default=None, repr=False, compare=False)
    """The front page, unless an index made it needless."""
    article_sitemaps: tuple[str, ...] = field(default=(), repr=False)
    """The sitemaps that were met on the way, and may list articles."""

    def __iter__(self) -> Iterator[ThemeSource]:
        return (ThemeSource.of(theme, self.is_local) for theme in self.themes)

    def is_theme_address(self, url: str) -> bool:
        """Whether an address is shaped like those of the site's themes."""
        return self._addresses.fits(url)

    @cached_property
    def _addresses(self) -> ThemeAddresses:
        return ThemeAddresses.learn(theme.url for theme in self.themes)
