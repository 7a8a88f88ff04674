"""Where a missing label says nothing, because no crawl of that theme reached the article's site and day."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, func, select

from themecrawl.ingest.labels import split_label
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.database import batches
from themecrawl.ingest.library.datasets.stated_masks import load_masks, may_have_gaps
from themecrawl.ingest.library.schema.crawls import addresses, listings, memberships, theme_links
from themecrawl.ingest.library.schema.datasets import masked
from themecrawl.ingest.library.schema.resources import assignments, rejections, resources
from themecrawl.ingest.library.storing import Origin
from themecrawl.ingest.masks import UnknownPairs
from themecrawl.ingest.records import Collection

FEWEST_NEGATIVES = 20
"""A label with fewer known negatives is not masked: a model of it would say yes to everything."""


@dataclass(frozen=True, slots=True)
class _Span:
    """The days, as ordinals, on which a site's theme is known in full."""

    column: int
    first: int
    last: int
    is_whole: bool
    """It was read to its end, so that undated articles are known too."""
    is_linked: bool
    """Its members all link to it, so that any article whose own links were read is known."""


@dataclass(frozen=True, slots=True)
class _Circumstances:
    """All that decides which labels are unknown for an article. Many articles share theirs."""

    site: str
    day: date | None
    mask: int | None
    is_declared_themeless: bool
    """The user has imported it as background."""
    has_links: bool


def unknown_pairs(
    library: Library, numbers: Sequence[int], labels: Sequence[str], fewest_negatives: int = FEWEST_NEGATIVES
) -> UnknownPairs | None:
    """Which of the labels (columns) are unknown for which of the articles (rows). None if all are known."""
    with library.reading() as connection:
        if not may_have_gaps(connection):
            return None
        tree = library.tree(Collection.ARTICLES)
        columns = {folder.id: n for n, label in enumerate(labels) if (folder := tree.find(split_label(label)))}
        rows = {int(number): row for row, number in enumerate(numbers)}
        bits = np.zeros((len(numbers), (len(labels) + 7) // 8), np.uint8)
        for members, unknown in _unknown_labels(connection, rows, columns, len(labels)):
            bits[members] = np.packbits(unknown)
        positives = _settle(connection, bits, rows, columns, len(labels))
    mask = UnknownPairs(bits, len(labels))
    unknown_counts = sum(mask.take(slice(n, n + 4096)).toarray().sum(axis=0) for n in range(0, len(bits), 4096))
    bits &= np.packbits(len(numbers) - positives - unknown_counts >= fewest_negatives)
    return mask if bits.any() else None


def _unknown_labels(
    connection: Connection, rows: Mapping[int, int], columns: Mapping[int, int], width: int
) -> Iterator[tuple[list[int], NDArray[np.bool_]]]:
    """Each group of rows in the same circumstances, with what is unknown for them."""
    spans = _spans(connection, columns)
    crawled = np.zeros(width, bool)
    crawled[[span.column for site in spans.values() for span in site]] = True
    tables = {site: np.array([astuple(span) for span in found], int).reshape(-1, 5).T for site, found in spans.items()}
    stated = {mask: [columns[f] for f in folders if f in columns] for mask, folders in load_masks(connection).items()}
    for circumstances, members in _grouped(connection, rows).items():
        # An article from a site that was never crawled came with its labels, and they are taken as whole.
        is_crawled = circumstances.site in tables and not circumstances.is_declared_themeless
        unknown = crawled.copy() if is_crawled else np.zeros(width, bool)
        unknown[stated.get(circumstances.mask or 0, [])] = True
        if is_crawled:
            column, first, last, is_whole, is_linked = tables[circumstances.site]
            day = circumstances.day and circumstances.day.toordinal()
            is_known = (first <= day) & (day <= last) if day else is_whole.astype(bool)
            unknown[column[is_known | (is_linked.astype(bool) & circumstances.has_links)]] = False
        yield members, unknown


def _spans(connection: Connection, columns: Mapping[int, int]) -> dict[str, list[_Span]]:
    """A listing covers its own site and those of its members: a feed often has a host of its own."""
    sites = defaultdict(set)
    reached = select(memberships.c.listing_id, resources.c.site).select_from(
        memberships.join(addresses).join(resources)
    )
    for listing, site in connection.execute(reached.distinct()):
        sites[listing].add(site)
    spans: dict[str, list[_Span]] = defaultdict(list)
    for row in connection.execute(select(listings)):
        if not (row.id in sites or row.exhausted or row.covered_from):
            continue  # Its first page was never read.
        first = date.min if row.exhausted or not row.covered_from else row.covered_from
        last = row.covered_until or date.max
        days = first.toordinal(), last.toordinal()
        found = (
            [_Span(columns[row.folder_id], *days, row.exhausted, row.named_by_articles)]
            if row.folder_id in columns
            else []
        )
        for site in sites[row.id] | {row.site}:
            spans[site] += found
    return spans


def _grouped(connection: Connection, rows: Mapping[int, int]) -> dict[_Circumstances, list[int]]:
    groups = defaultdict(list)
    is_themeless = func.coalesce(resources.c.background == Origin.IMPORT, False)
    linking = select(addresses.c.resource_id).join(theme_links).where(addresses.c.resource_id.is_not(None))
    columns = *resources.c["id", "site", "day"], masked.c.mask_id, is_themeless, resources.c.id.in_(linking)
    query = select(*columns).select_from(resources.outerjoin(masked))
    for number, *circumstances in connection.execute(query.where(resources.c.collection == Collection.ARTICLES)):
        if number in rows:
            groups[tuple(circumstances)].append(rows[number])
    return {_Circumstances(*key): members for key, members in groups.items()}


def _settle(
    connection: Connection, bits: NDArray[np.uint8], rows: Mapping[int, int], columns: Mapping[int, int], width: int
) -> NDArray[np.intp]:
    """Strike out the pairs that were assigned, or rejected by a person. Returns how many each label was assigned."""
    positives = np.zeros(width, np.intp)
    for table in (assignments, rejections):
        for batch in batches(connection.execute(select(*table.c["resource_id", "folder_id"])), 100_000):
            pairs = [
                (rows[number], columns[folder]) for number, folder in batch if number in rows and folder in columns
            ]
            row, column = np.array(pairs, np.intp).reshape(-1, 2).T
            np.bitwise_and.at(bits, (row, column // 8), ~(128 >> column % 8).astype(np.uint8))
            if table is assignments:
                positives += np.bincount(column, minlength=width)
    return positives
