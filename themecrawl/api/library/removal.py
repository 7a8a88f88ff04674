"""Deletes articles, bookmarks and sites for good."""

from collections.abc import Iterable
from dataclasses import dataclass

from themecrawl.api.bookmarks.editing import erase_traces, find_bookmarks
from themecrawl.api.bookmarks.typed import completed_address
from themecrawl.classify.searching.index import drop_search_index
from themecrawl.ingest.addresses import is_web, site_of
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.extraction.identity import is_front_page
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.bookmarks.deletions import delete_bookmarks, forget_deletions
from themecrawl.ingest.library.crawls import removals
from themecrawl.ingest.library.selection import Selection
from themecrawl.ingest.records import Collection
from themecrawl.ingest.wrappers.registry import address_of


@dataclass(frozen=True, slots=True)
class Removal:
    deleted: int
    unknown: tuple[str, ...] = ()
    """The addresses and sites of which the library held nothing."""
    collection: Collection = Collection.ARTICLES


def remove(
    library: Library,
    urls: str | Iterable[str] = (),
    *,
    sites: str | Iterable[str] = (),
    collection: Collection | None = None,
    undo: bool = False,
) -> Removal:
    """Delete the resources at these addresses or on these sites, with their pages and XML files.

    Later crawls and WARC imports leave such articles out, even those that were not stored yet, and later imports such
    bookmarks. `undo` lifts that ban, so that the next crawl or import may bring them back.
    """
    addresses = [url.strip() for url in _listed(urls)]
    hosts = [_site(name) for name in _listed(sites)]
    if not (addresses or hosts):
        raise ThemecrawlError("Nothing to remove. Give addresses, or a site with --site.")
    if undo:
        _lift_bans(library, addresses, hosts, collection)
        return Removal(0)
    if collection is None and not hosts and _are_only_bookmarks(library, addresses):
        collection = Collection.BOOKMARKS
    if library.collection(collection) is Collection.BOOKMARKS:
        return _remove_bookmarks(library, addresses, hosts)
    return _remove_articles(library, addresses, hosts)


def _lift_bans(library: Library, urls: list[str], hosts: list[str], collection: Collection | None) -> None:
    """Without a collection, in both: the last bookmark may be among what was removed."""
    with library.writing() as connection:
        if collection != Collection.ARTICLES:
            forget_deletions(library, [*urls, *map(completed_address, urls)], hosts)
        if collection != Collection.BOOKMARKS:
            removals.lift_bans(connection, [url for url in urls if is_web(url)], hosts)


def _are_only_bookmarks(library: Library, urls: list[str]) -> bool:
    if len(find_bookmarks(library, urls)) < len(set(urls)):
        return False
    with library.reading() as connection:
        return not removals.resources_at(connection, [url for url in urls if is_web(url)], Collection.ARTICLES)


def _remove_bookmarks(library: Library, urls: list[str], hosts: list[str]) -> Removal:
    with library.writing():
        by_url = find_bookmarks(library, urls)
        numbers, unknown = _found(library, Collection.BOOKMARKS, urls, by_url, hosts)
        delete_bookmarks(library, numbers)
    if numbers:
        erase_traces(library)
    return Removal(len(numbers), unknown, Collection.BOOKMARKS)


def _remove_articles(library: Library, urls: list[str], hosts: list[str]) -> Removal:
    for url in urls:
        if not is_web(url):
            raise ThemecrawlError(f"{url} is no web address. To remove a whole site, name it with --site.")
    with library.writing() as connection:
        if library.database.is_sqlite:
            connection.exec_driver_sql("PRAGMA secure_delete = ON")  # Else the text lingers in the file's free pages.
        by_url = removals.resources_at(connection, urls, Collection.ARTICLES)
        numbers, unknown = _found(library, Collection.ARTICLES, urls, by_url, hosts)
        removals.ban_addresses(connection, urls, list(by_url.values()))
        for host in hosts:
            removals.ban_site(connection, host)
        library.delete(numbers)
    if numbers:
        drop_search_index(library, Collection.ARTICLES)
    return Removal(len(numbers), unknown)


def _found(
    library: Library, collection: Collection, urls: list[str], by_url: dict[str, int], hosts: list[str]
) -> tuple[set[int], tuple[str, ...]]:
    """The resources to delete, and the addresses and sites that have none."""
    by_site = {host: library.numbers(Selection(collection, sites=[host])) for host in hosts}
    unknown = [url for url in urls if url not in by_url] + [host for host in hosts if not by_site[host]]
    return set(by_url.values()).union(*by_site.values()), tuple(unknown)


def _listed(names: str | Iterable[str]) -> Iterable[str]:
    return [names] if isinstance(names, str) else names


def _site(name: str) -> str:
    url = address_of(name.strip())
    if not is_web(url) or not is_front_page(url):
        raise ThemecrawlError(f"{name} is not a whole site. Give --site a host, such as news.example.")
    return site_of(url)
