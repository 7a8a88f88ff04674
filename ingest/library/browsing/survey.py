"""The counts that the report draws."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from sqlalchemy import Connection, Text, cast, func, select

from themecrawl.ingest.library import Library
from themecrawl.ingest.library.schema.crawls import addresses
from themecrawl.ingest.library.schema.resources import assignments, resources
from themecrawl.ingest.library.status import Coverage, status
from themecrawl.ingest.library.tree import Folder, Tree
from themecrawl.ingest.records import Collection

CHARTED_LABELS = 20
CHARTED_MONTHS = 48

_MONTH = func.substr(cast(resources.c.day, Text), 1, 7).label("month")


@dataclass(frozen=True, slots=True)
class CountGrid:
    """Counts by row and column."""

    rows: Sequence[str]
    columns: Sequence[str]
    counts: Mapping[tuple[str, str], int]

    @property
    def largest(self) -> int:
        return max(self.counts.values(), default=0)


@dataclass(frozen=True, slots=True)
class SiteCount:
    name: str
    articles: int
    first: date | None
    last: date | None
    themes: Sequence[Coverage]


@dataclass(frozen=True, slots=True)
class Loss:
    """Addresses that gave no article, all for one reason."""

    state: str
    reason: str
    sites: Counter[str]


@dataclass(frozen=True, slots=True)
class Survey:
    collection: Collection
    total: int
    sizes: Mapping[str, int]
    """How many resources are filed directly under each label in use, the largest first."""
    tree: Tree
    months: Mapping[str, int]
    undated: int
    by_month: CountGrid
    together: CountGrid
    sites: Sequence[SiteCount]
    losses: Sequence[Loss]
    pending: int

    @property
    def days(self) -> tuple[date, date] | None:
        """The first and the last day of publication."""
        days = [day for site in self.sites for day in (site.first, site.last) if day]
        return (min(days), max(days)) if days else None


def survey(library: Library) -> Survey:
    """Count the library's articles or, if it has none, its bookmarks."""
    tree = library.tree()
    crawled = status(library)
    with library.reading() as connection:
        sizes = _sizes(connection, tree)
        charted = {folder.id: folder.label for folder in [*sizes][:CHARTED_LABELS]}
        dated = select(_MONTH, func.count()).where(resources.c.collection == tree.collection).group_by("month")
        by_month = dict(connection.execute(dated).all())
        months = {month: by_month.get(month, 0) for month in month_axis([*filter(None, by_month)])}
        return Survey(
            collection=tree.collection,
            total=sum(by_month.values()),
            sizes={folder.label: size for folder, size in sizes.items()},
            tree=tree,
            months=months,
            undated=by_month.get(None, 0),
            by_month=_by_month(connection, charted, [*months]),
            together=_together(connection, charted),
            sites=_sites(connection, tree.collection, crawled.coverage),
            losses=_losses(connection),
            pending=crawled.pending,
        )


def month_axis(months: Sequence[str]) -> list[str]:
    """Every month from the first to the last. If those are too many, the latest that are in use."""
    ordinals = [int(month[:4]) * 12 + int(month[5:]) - 1 for month in sorted(months)[-CHARTED_MONTHS:]]
    if ordinals and ordinals[-1] - ordinals[0] < CHARTED_MONTHS:
        ordinals = [*range(ordinals[0], ordinals[-1] + 1)]
    return [f"{ordinal // 12:04}-{ordinal % 12 + 1:02}" for ordinal in ordinals]


def _sizes(connection: Connection, tree: Tree) -> dict[Folder, int]:
    counts = dict(connection.execute(select(assignments.c.folder_id, func.count()).group_by("folder_id")).all())
    return dict(Counter({folder: counts[folder.id] for folder in tree if folder.id in counts}).most_common())


def _by_month(connection: Connection, labels: Mapping[int, str], months: Sequence[str]) -> CountGrid:
    query = select(assignments.c.folder_id, _MONTH, func.count()).join_from(assignments, resources)
    found = connection.execute(query.where(assignments.c.folder_id.in_(labels)).group_by("folder_id", "month"))
    counts = {(labels[folder], month): count for folder, month, count in found if month in months}
    return CountGrid(sorted(labels.values()), months, counts)


def _together(connection: Connection, labels: Mapping[int, str]) -> CountGrid:
    # The second label is filtered here: given both lists, SQLite would probe every pair for every article.
    one, other = assignments.alias(), assignments.alias()
    pair = one.c.folder_id, other.c.folder_id
    query = select(*pair, func.count()).join_from(one, other, one.c.resource_id == other.c.resource_id)
    found = connection.execute(query.where(pair[0].in_(labels), pair[0] != pair[1]).group_by(*pair))
    counts = {(labels[first], labels[second]): count for first, second, count in found if second in labels}
    return CountGrid(sorted(labels.values()), sorted(labels.values()), counts)


def _sites(connection: Connection, collection: Collection, coverage: Sequence[Coverage]) -> list[SiteCount]:
    themes = defaultdict(list)
    for covered in sorted(coverage, key=lambda covered: covered.label or ""):
        themes[covered.site].append(covered)
    query = select(resources.c.site, func.count(), func.min(resources.c.day), func.max(resources.c.day))
    query = query.where(resources.c.collection == collection).group_by(resources.c.site)
    sites = [SiteCount(*row, themes.pop(row.site, [])) for row in connection.execute(query)]
    sites += (SiteCount(name, 0, None, None, covered) for name, covered in themes.items())
    return sorted(sites, key=lambda site: (-site.articles, site.name))


def _losses(connection: Connection) -> list[Loss]:
    kinds = addresses.c.state, addresses.c.reason, addresses.c.site
    query = select(*kinds, func.count()).where(addresses.c.state.in_(("refused", "failed"))).group_by(*kinds)
    sites: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for state, reason, site, count in connection.execute(query):
        sites[state, reason][site] = count
    return sorted((Loss(*why, where) for why, where in sites.items()), key=lambda loss: -loss.sites.total())
