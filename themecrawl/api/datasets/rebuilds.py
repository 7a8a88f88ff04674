"""Fetches a release's articles again, and tells what has become of them."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from themecrawl.api.crawl.themes import crawl_articles
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.formats.entries import Entry
from themecrawl.ingest.formats.releases import ReleaseFolder, open_release, text_hash
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.database import batches
from themecrawl.ingest.library.datasets.fetched import articles_at
from themecrawl.ingest.library.datasets.filing import FolderFinder
from themecrawl.ingest.library.datasets.intake import Intake
from themecrawl.ingest.records import Article, Resource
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
    urls = [entry.resource.article.url for entry, _ in _addressed(release)]
    if not urls:
        raise ThemecrawlError(f"{folder} has no addresses to fetch. Read it with `themecrawl import {folder}`.")
    crawl_articles(library, urls, on_progress=on_progress, **options)
    identical = 0
    changed = []
    vanished = {}
    with library.writing() as connection:
        intake = Intake(connection, FolderFinder(connection))
        for batch in batches(_addressed(release)):
            labelled = []
            urls = [entry.resource.article.url for entry, _ in batch]
            for url, (entry, released), found in zip(urls, batch, articles_at(library, urls), strict=True):
                if isinstance(found, str):
                    vanished[url] = found
                    continue
                labelled.append(_labels_only(entry, found))
                if text_hash(found.article) == released:
                    identical += 1
                else:
                    changed.append(url)
            intake.take(labelled)
        FolderFinder(connection).name_codes(release.titles())
    return Rebuilt(identical, tuple(changed), vanished)


def _addressed(release: ReleaseFolder) -> Iterator[tuple[Entry, str]]:
    return ((entry, released) for entry, released in release.entries() if entry.resource.article.url)


def _labels_only(entry: Entry, found: Resource) -> Entry:
    """Under the address that the article has now, which a redirect may have changed."""
    return replace(entry, resource=replace(entry.resource, article=Article(found.article.url)))
