"""Fetches a release's articles again, and tells what has become of them."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sqlalchemy import select

from themecrawl.api.crawl.themes import crawl_articles
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.formats.entries import Entry
from themecrawl.ingest.formats.releases import open_release, text_hash
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.database import batches
from themecrawl.ingest.library.datasets.filing import Filing
from themecrawl.ingest.library.datasets.intake import Intake
from themecrawl.ingest.library.rows import address_identity
from themecrawl.ingest.library.schema.crawls import addresses
from themecrawl.ingest.library.schema.resources import resources
from themecrawl.ingest.records import Article, Collection, Resource
from themecrawl.ingest.workers.progress import OnProgress, unwatched


@dataclass(frozen=True, slots=True)
class Rebuilt:
    identical: int
    changed: tuple[str, ...]
    """Addresses whose text is no longer the released one. They are stored as they are now."""
    vanished: Mapping[str, str]
    """Addresses that gave no article, with the reason."""


def rebuild(
    library: Library, folder: str | os.PathLike[str], *, on_progress: OnProgress = unwatched, **options: Any
) -> Rebuilt:
    """Crawl a release's addresses, and give the articles their released labels, splits and unknown labels.

    The options are those of `crawl`, such as `delay`. An interrupted rebuild goes on where it stopped.
    """
    release = open_release(Path(folder).expanduser())
    if not (urls := [url for entry, _ in release.entries() if (url := entry.resource.article.url)]):
        raise ThemecrawlError(f"{folder} has no addresses to fetch. Read it with `themecrawl import {folder}`.")
    crawl_articles(library, urls, on_progress=on_progress, **options)
    identical, changed, vanished = 0, [], {}
    with library.writing() as connection:
        intake = Intake(connection, Filing(connection))
        for batch in batches(pair for pair in release.entries() if pair[0].resource.article.url):
            labelled = []
            urls = [entry.resource.article.url for entry, _ in batch]
            for url, (entry, released), found in zip(urls, batch, _outcomes(library, urls), strict=True):
                if isinstance(found, str):
                    vanished[url] = found
                    continue
                labelled.append(_labels_only(entry, found))
                if text_hash(found.article) == released:
                    identical += 1
                else:
                    changed.append(url)
            intake.take(labelled)
        Filing(connection).name_codes(release.titles())
    return Rebuilt(identical, tuple(changed), vanished)


def _labels_only(entry: Entry, found: Resource) -> Entry:
    """Under the address that the article has now, which a redirect may have changed."""
    return replace(entry, resource=replace(entry.resource, article=Article(found.article.url)))


def _outcomes(library: Library, urls: Sequence[str]) -> Iterator[Resource | str]:
    """For each address the stored article, or why there is none."""
    identities = list(map(address_identity, urls))
    crawled = select(*addresses.c["identity", "resource_id", "state", "reason"]).where(
        addresses.c.identity.in_(identities)
    )
    stored = select(*resources.c["identity", "id"]).where(resources.c.identity.in_(identities))
    with library.reading() as connection:
        states = {row.identity: row for row in connection.execute(crawled)}
        numbers = {identity: row.resource_id for identity, row in states.items() if row.resource_id}
        numbers.update(connection.execute(stored.filter_by(collection=Collection.ARTICLES)).all())
    found = {resource.number: resource for resource in library.load(numbers.values(), Collection.ARTICLES)}
    for identity in identities:
        state = states.get(identity)
        yield found.get(numbers.get(identity, 0)) or (state.reason or state.state if state else "not requested")
