"""Deletes articles and sites for good."""

from collections.abc import Iterable
from dataclasses import dataclass

from themecrawl.ingest.addresses import is_web, site_of
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.extraction.identity import is_front_page
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.crawls import removals
from themecrawl.ingest.library.selection import Selection
from themecrawl.ingest.records import Collection
from themecrawl.ingest.wrappers.registry import address_of


@dataclass(frozen=True, slots=True)
class Removal:
    deleted: int
    unknown: tuple[str, ...] = ()
    """The addresses and sites of which the library held nothing."""


def remove(
    library: Library,
    urls: str | Iterable[str] = (),
    *,
    sites: str | Iterable[str] = (),
    collection: Collection | None = None,
    undo: bool = False,
) -> Removal:
    """Delete the resources at these addresses or on these sites, with their pages and XML files.

    Later crawls and WARC imports leave such articles out, even those that were not stored yet. `undo` lifts that ban,
    so that the next crawl may fetch them again.
    """
    wanted, hosts = [url.strip() for url in _listed(urls)], [*map(_site, _listed(sites))]
    if not (wanted or hosts):
        raise ThemecrawlError("Nothing to remove. Give addresses, or a site with --site.")
    collection = library.collection(collection)
    if collection is Collection.ARTICLES and (odd := next((url for url in wanted if not is_web(url)), None)):
        raise ThemecrawlError(f"{odd} is no web address. To remove a whole site, name it with --site.")
    with library.writing() as connection:
        if undo:
            removals.lift_bans(connection, wanted, hosts)
            return Removal(0)
        if library.database.is_sqlite:
            connection.exec_driver_sql("PRAGMA secure_delete = ON")  # Else the text lingers in the file's free pages.
        by_url = removals.resources_at(connection, wanted, collection)
        by_site = {host: library.numbers(Selection(collection, sites=[host])) for host in hosts}
        if collection is Collection.ARTICLES:
            removals.ban_addresses(connection, wanted, list(by_url.values()))
            for host in hosts:
                removals.ban_site(connection, host)
        library.delete(numbers := {*by_url.values(), *(n for found in by_site.values() for n in found)})
    if collection is Collection.BOOKMARKS:
        from themecrawl.api.bookmarks.collection import update_suggestions

        update_suggestions(library)
    unknown = [url for url in wanted if url not in by_url] + [host for host in hosts if not by_site[host]]
    return Removal(len(numbers), tuple(unknown))


def _listed(names: str | Iterable[str]) -> Iterable[str]:
    return [names] if isinstance(names, str) else names


def _site(name: str) -> str:
    if not is_web(url := address_of(name.strip())) or not is_front_page(url):
        raise ThemecrawlError(f"{name} is not a whole site. Give --site a host, such as news.example.")
    return site_of(url)
