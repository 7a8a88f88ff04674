"""Fetches the pages behind a library's bookmarks."""

from typing import Unpack

from themecrawl.api.bookmarks.collection import update_suggestions
from themecrawl.api.crawl.dispatch import dispatch
from themecrawl.ingest.addresses import is_web
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.crawls.captures import numbers_with_pages
from themecrawl.ingest.library.crawls.frontier import Address
from themecrawl.ingest.library.selection import Selection
from themecrawl.ingest.records import Collection
from themecrawl.ingest.workers.progress import OnProgress, unwatched
from themecrawl.spiders.crawl.options import CrawlOptions, settings_of
from themecrawl.spiders.crawl.plan import Job, Plan
from themecrawl.spiders.crawl.reports import CrawlReport


def crawl_bookmarks(
    library: Library,
    *,
    allow_private: bool = False,
    on_progress: OnProgress = unwatched,
    **options: Unpack[CrawlOptions],
) -> CrawlReport:
    """Give each bookmark the text of its page, from which suggestions then learn. Titles and notes stay yours.

    Private addresses are skipped unless `allow_private` is set. The report's problems of the state "failed" are the
    dead links. With `retry`, pages that were fetched before are fetched again.
    """
    settings, selection = settings_of(options), Selection(Collection.BOOKMARKS)
    fetched = set() if settings.retry else set(numbers_with_pages(library, selection))
    bookmarks = [
        Address(found.number, url, resource_id=found.number if found.number in fetched else None, local=allow_private)
        for found in library.resources(selection)
        if is_web(url := found.article.url)
    ]
    if not bookmarks:
        raise ThemecrawlError(f"{library.path} holds no bookmarks of web pages. Import your browser's file first.")
    report = dispatch(library, Job(Plan(bookmarks=tuple(bookmarks)), settings), options.get("cluster"), on_progress)
    update_suggestions(library)
    return report
