"""The themes of a site that is crawled whole, as they become known."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date

from themecrawl.ingest.extraction.identity import is_same_site
from themecrawl.ingest.extraction.listings.nesting import nested_by_address, without_default_categories
from themecrawl.ingest.extraction.listings.theme_addresses import has_theme_word
from themecrawl.ingest.library.crawls import Transaction, listings, own_links
from themecrawl.ingest.library.crawls.listings import WHOLE_SITE
from themecrawl.ingest.library.crawls.own_links import link_key
from themecrawl.ingest.records import Theme
from themecrawl.spiders.crawl.listings.record import ListingRecord
from themecrawl.spiders.crawl.plan import MAX_DEPTH, ThemeSource
from themecrawl.spiders.crawl.sites.visit import SiteVisit

_ENOUGH = 20


class SiteThemeRecords:
    """A theme that the library knows keeps its label, whichever way this run meets it."""

    def __init__(self, visit: SiteVisit, limits: ThemeSource) -> None:
        self.records: dict[str, ListingRecord] = {}
        """By their link's key."""
        self.has_linked = False
        """Some article of the site links to a theme."""
        self._parents: dict[str, tuple[str, ...]] = {}
        self._visit = visit
        self._limits = limits

    def all(self) -> list[ListingRecord]:
        return list(self.records.values())

    async def add_known(self) -> list[ListingRecord]:
        states = await self._visit.context.read(listings.site_listings, self._visit.site)
        themes = [state for state in states if state.label != WHOLE_SITE and not state.unverified]
        return await self.add(Theme("", state.url) for state in themes if state.synced or not state.pages)

    async def add_linked(self) -> list[ListingRecord]:
        """The themes that only the site's articles have named. One that all of them name tells nothing."""
        linked = await self._visit.context.read(own_links.linked_themes, self._visit.site)
        articles = await self._visit.context.read(own_links.count_read_articles, self._visit.site)
        self.has_linked = bool(linked)
        telling = [theme for theme in without_default_categories(linked) if not _is_everywhere(theme, articles)]
        nested = [replace(theme, parents=self._parents.get(link_key(theme.url), theme.parents)) for theme in telling]
        return await self.add(nested_by_address(nested), begin=False)

    async def begin_or_forget(self, records: Iterable[ListingRecord]) -> list[ListingRecord]:
        """File those that have a name, and return them. The others will be named by the links to them."""
        named = []
        for record in records:
            if record.state or record.source.label:
                named.append(record)
            else:
                del self.records[link_key(record.source.url)]
                self._visit.records.remove(record)
        await self.begin(named)
        return named

    async def add(self, themes: Iterable[Theme], begin: bool = True) -> list[ListingRecord]:
        """The records of those that are new to this run. With `begin`, those that have a label are filed at once."""
        added = []
        for theme in themes:
            key = link_key(theme.url)
            if key not in self.records and is_same_site(theme.url, self._limits.url):
                if theme.parents:
                    self._parents[key] = theme.parents
                self.records[key] = await self._record(theme)
                added.append(self.records[key])
        if begin:
            await self.begin(added)
        return added

    async def begin(self, records: Iterable[ListingRecord]) -> None:
        labels = [(record, record.state.label if record.state else record.source.label) for record in records]
        if labels:
            await self._visit.begin([(record, label) for record, label in labels if label])

    def cover(self, connection: Transaction, records: Iterable[ListingRecord]) -> None:
        """All of the site's articles within the wanted days have been read, each with all its themes."""
        for record in records:
            if record.is_filed:
                record.cover(connection, self._limits, date.today())

    def count_linked(self, connection: Transaction, records: Iterable[ListingRecord]) -> None:
        """For the report on themes whose members came from the articles' own links."""
        for record in records:
            if record.is_filed:
                record.count_linked(connection, self._visit.began)

    async def _record(self, theme: Theme) -> ListingRecord:
        limits = self._limits
        source = replace(limits, url=theme.url, depth=limits.depth or MAX_DEPTH, may_be_local=self._visit.local)
        record = await self._visit.record_for(replace(source, parents=theme.parents))
        if not limits.label and not record.state:
            record.source = replace(record.source, label=theme.label or None)
        return record


def _is_everywhere(theme: Theme, articles: int) -> bool:
    """As is a breadcrumb to the folder of all stories. What the site itself calls a theme may well be that common."""
    return articles >= _ENOUGH and (theme.count or 0) >= 0.95 * articles and not has_theme_word(theme.url)
