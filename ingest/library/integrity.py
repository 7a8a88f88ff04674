"""Verifies a library, and mends the XML files from the database."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import zstandard
from sqlalchemy import Connection, select

from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.schema.resources import contents, pages, resources
from themecrawl.ingest.library.xml import mark_stale, to_xml, write_stale_files
from themecrawl.ingest.records import Collection
from themecrawl.ingest.workers.progress import OnProgress, unwatched


@dataclass(frozen=True, slots=True)
class Checkup:
    """What a check found. Files are named relative to the library."""

    articles: int
    damage: tuple[str, ...] = ()
    """Faults in the database itself, which only a backup can mend."""
    missing: tuple[str, ...] = ()
    differing: tuple[str, ...] = ()
    surplus: tuple[str, ...] = ()
    repaired: bool = False
    models: tuple[str, ...] = ()
    """What is wrong with the files in `models`, which only training again can mend."""

    @property
    def is_sound(self) -> bool:
        files_agree = self.repaired or not (self.missing or self.differing or self.surplus)
        return files_agree and not self.damage and not self.models


def check_articles(library: Library, *, repair: bool = False, on_progress: OnProgress = unwatched) -> Checkup:
    """Verify the database and compare every XML file with it.

    `repair` rewrites missing and differing files, and moves surplus ones to `lost+found`. A damaged database is
    never written over the files, which may then be the better copy.
    """
    # Listed before the database is read, so that a running crawl's newest files do not look surplus.
    on_disk = {file.relative_to(library.path).as_posix() for file in library.path.glob("xml/*/*.*")}
    with library.reading() as connection:
        filed = select(resources.c.id, resources.c.xml_path).where(resources.c.xml_path.is_not(None))
        paths: dict[int, str] = dict(connection.execute(filed).all())
        damage = tuple(_database_faults(connection))
    if damage:
        return Checkup(len(paths), damage)
    missing = []
    differing = []
    for done, resource in enumerate(library.load(paths, Collection.ARTICLES), 1):
        file = library.path / paths[resource.number]
        if not file.is_file():
            missing.append(resource.number)
        elif file.read_bytes() != to_xml(resource):
            differing.append(resource.number)
        on_progress(done, len(paths))
    surplus = sorted(on_disk.difference(paths.values()))
    if repair:
        _repair(library, missing + differing, surplus)
    return Checkup(
        len(paths),
        missing=tuple(paths[number] for number in missing),
        differing=tuple(paths[number] for number in differing),
        surplus=tuple(surplus),
        repaired=repair,
    )


def _repair(library: Library, numbers: list[int], surplus: list[str]) -> None:
    with library.writing() as connection:
        mark_stale(connection, numbers)
        try:
            for name in surplus:
                _set_aside(library.path / name, library.path / "lost+found")
            write_stale_files(library.database, library.path)
        except OSError as error:
            raise ThemecrawlError(f"Cannot repair the files in {library.path}: {error.strerror}.") from error


def _database_faults(connection: Connection) -> Iterator[str]:
    if connection.dialect.name == "sqlite":
        yield from (line for line in connection.exec_driver_sql("PRAGMA integrity_check").scalars() if line != "ok")
        for table, _, parent, _ in connection.exec_driver_sql("PRAGMA foreign_key_check"):
            yield f"A row of {table} refers to a missing row of {parent}."
    hollow = select(resources.c.id).outerjoin(contents).where(contents.c.resource_id.is_(None))
    yield from (f"Resource {number} has lost its text." for number in connection.scalars(hollow))
    for url, body in connection.execute(select(*pages.c["url", "body"]).execution_options(yield_per=100)):
        try:
            zstandard.decompress(body)
        except zstandard.ZstdError:
            yield f"The stored page of {url} cannot be read."


def _set_aside(file: Path, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    file.replace(folder / file.name)
