"""Where a dataset's articles came from, and what the crawls behind it left out."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import date, datetime

from sqlalchemy import func, select

from themecrawl.ingest.library import Library
from themecrawl.ingest.library.database import batches
from themecrawl.ingest.library.schema.crawls import addresses, runs
from themecrawl.ingest.library.schema.resources import assignments, resources
from themecrawl.ingest.library.status import Coverage, status


@dataclass(slots=True)
class Source:
    """A site, or an imported file of articles without addresses."""

    name: str
    articles: int = 0
    first_day: date | None = None
    last_day: date | None = None
    undated: int = 0
    paywalled: int = 0
    cut_short: int = 0
    mining_reserved: int = 0
    languages: Counter[str] = field(default_factory=Counter)


@dataclass(frozen=True, slots=True)
class Omission:
    """Addresses of one site that gave no article, for one reason."""

    site: str
    state: str
    reason: str | None
    addresses: int


@dataclass(frozen=True, slots=True)
class Run:
    started: datetime
    finished: datetime | None
    version: str
    purpose: str | None


@dataclass(frozen=True, slots=True)
class Provenance:
    sources: list[Source]
    label_origins: dict[str, int]
    """How many labels came from each origin."""
    coverage: list[Coverage]
    omissions: list[Omission]
    runs: list[Run]


def provenance(library: Library, numbers: Collection[int], all_sites: bool) -> Provenance:
    """With `all_sites`, it also tells of the sites that refused everything and so have no article."""
    sources: dict[str, Source] = {}
    origins: Counter[str] = Counter()
    columns = resources.c["site", "source", "day", "language", "paywalled", "cut_short", "mining_reserved"]
    by_origin = select(assignments.c.origin, func.count()).group_by(assignments.c.origin)
    cause = addresses.c.site, addresses.c.state, addresses.c.reason
    unstored = select(*cause, func.count()).where(addresses.c.state != "stored").group_by(*cause).order_by(*cause)
    with library.reading() as connection:
        for batch in batches(numbers):
            origins.update(dict(connection.execute(by_origin.where(assignments.c.resource_id.in_(batch))).all()))
            for site, file, *facts in connection.execute(select(*columns).where(resources.c.id.in_(batch))):
                name = site or file.partition("#")[0] or "unnamed"
                if name not in sources:
                    sources[name] = Source(name)
                _count(sources[name], *facts)
        omissions = [Omission(*row) for row in connection.execute(unstored)]
        history = connection.execute(select(*runs.c["started", "finished", "version", "purpose"]).order_by(runs.c.id))
        crawls = [Run(*row) for row in history]
    themes = [theme for theme in status(library).coverage if theme.name]
    return Provenance(
        sources=sorted(sources.values(), key=lambda source: (-source.articles, source.name)),
        label_origins=dict(origins),
        coverage=[theme for theme in themes if all_sites or theme.site in sources],
        omissions=[omission for omission in omissions if all_sites or omission.site in sources],
        runs=crawls,
    )


def _count(
    source: Source, day: date | None, language: str | None, paywalled: bool, cut_short: bool, reserved: bool
) -> None:
    source.articles += 1
    source.undated += day is None
    source.paywalled += paywalled
    source.cut_short += cut_short
    source.mining_reserved += reserved
    if language:
        source.languages[language] += 1
    if day:
        source.first_day = min(day, source.first_day or day)
        source.last_day = max(day, source.last_day or day)
