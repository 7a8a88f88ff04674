"""The themes of a site that is crawled whole, as they become known."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date

from themecrawl.ingest.extraction.identity import is_same_site
from themecrawl.ingest.labels import split_label
from themecrawl.ingest.library.crawls import Transaction, listings, own_links
from themecrawl.ingest.library.crawls.listings import WHOLE_SITE
from themecrawl.ingest.library.crawls.own_links import link_key
from themecrawl.ingest.records import Theme
from themecrawl.spiders.crawl.listings.record import ListingRecord
from themecrawl.spiders.crawl.plan import MAX_DEPTH, ThemeSource
from themecrawl.spiders.crawl.sites.visit import SiteVisit


class SiteThemeRecords:
    """A theme that the library knows keeps its label, whichever way this run meets it."""

    def __init__(self, visit: SiteVisit, limits: ThemeSource) -> None:
        self.records: dict[str, ListingRecord] = {}
        """By their link's key."""
        self._visit = visit
        self._limits = limits

    def all(self) -> list[ListingRecord]:
        return list(self.records.values())

    async def add_known(self) -> list[ListingRecord]:
        states = await self._visit.context.read(listings.site_listings, self._visit.site)
        is_theme = [state for state in states if state.label != WHOLE_SITE and not state.unverified]
        return await self.add(Theme("", state.url) for state in is_theme if state.synced or not state.pages)

    async def add_linked(self) -> list[ListingRecord]:
        """The themes that only the site's articles have named."""
        linked = await self._visit.context.read(own_links.linked_themes, self._visit.site)
        paths = {url: split_label(label) for url, label in linked.items()}
        return await self.add(Theme(path[-1], url, parents=path[:-1]) for url, path in paths.items() if path)

    async def add(self, themes: Iterable[Theme], begin: bool = True) -> list[ListingRecord]:
        """The records of those that are new to this run. With `begin`, those that have a label are filed at once."""
        added = []
        for theme in themes:
            key = link_key(theme.url)
            if key not in self.records and is_same_site(theme.url, self._limits.url):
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

    async def _record(self, theme: Theme) -> ListingRecord:
        limits = self._limits
        source = replace(limits, url=theme.url, depth=limits.depth or MAX_DEPTH, may_be_local=self._visit.local)
        record = await self._visit.record_for(replace(source, parents=theme.parents))
        is_named = record.state is not None and not record.state.unverified
        if not limits.label and not is_named:
            label = theme.label or None
            record.source = replace(record.source, label=None if record.state else label)
        return record
