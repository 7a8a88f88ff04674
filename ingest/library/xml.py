"""Each article's XML file, kept in step with the database."""

from collections.abc import Callable, Iterable
from contextlib import closing
from functools import partial
from importlib.resources import files
from pathlib import Path

from lxml import etree
from sqlalchemy import Connection, func, select

from themecrawl.ingest.library.database import BATCH, Database, batches, upsert
from themecrawl.ingest.library.rows import load_resources
from themecrawl.ingest.library.schema.resources import resources, stale_files
from themecrawl.ingest.library.tree import Tree
from themecrawl.ingest.records import ArticleKind, Collection, Kind, Resource

XSD = files("themecrawl.ingest.library") / "resource.xsd"

Stale = list[tuple[int, str]]
"""Resources' numbers, each with the path of its file."""

_DRAFT = ".part"
"""A draft that a kill leaves behind is overwritten when the same file is tried again."""

_WORTH_WORKERS = 10_000


def xml_path(identity: str) -> str:
    """Relative to the library. It is made from a digest, so no page or file has a say in it."""
    return f"xml/{identity[:2]}/{identity}.xml"


def to_xml(resource: Resource) -> bytes:
    article = resource.article
    attributes = {"url": article.url, "id": resource.id, "language": article.language}
    if article.kind is not ArticleKind.ARTICLE:
        attributes["kind"] = article.kind
    flags = {
        "paywalled": article.paywalled,
        "cut-short": article.cut_short,
        "mining-reserved": article.mining_reserved,
        "background": resource.background,
    }
    attributes |= {name: "true" for name, is_set in flags.items() if is_set}
    root = etree.Element("resource", {name: value for name, value in attributes.items() if value})
    etree.SubElement(root, "title").text = article.title
    if article.published:
        etree.SubElement(root, "published").text = article.published.isoformat()
    etree.SubElement(root, "summary").text = article.summary
    for name, values in (("author", article.authors), ("topic", article.topics), ("label", resource.labels)):
        group = etree.SubElement(root, f"{name}s")
        for value in values:
            etree.SubElement(group, name).text = value
    content = etree.SubElement(root, "content")
    for paragraph in article.content:
        element = etree.SubElement(content, "paragraph", page=str(paragraph.page))
        element.text = paragraph.text
        if paragraph.kind is not Kind.PARAGRAPH:
            element.set("kind", paragraph.kind)
    return etree.tostring(root, encoding="utf-8", xml_declaration=True, pretty_print=True)


def mark_stale(connection: Connection, numbers: Iterable[int]) -> None:
    """Have these resources' files rewritten, or deleted, once the transaction is committed."""
    for batch in batches(numbers):
        paths = select(*resources.c["id", "xml_path"]).where(
            resources.c.id.in_(batch), resources.c.xml_path.is_not(None)
        )
        marking = upsert(connection, stale_files).from_select(["resource_id", "xml_path"], paths)
        connection.execute(marking.on_conflict_do_nothing())


def write_stale_files(database: Database, folder: Path) -> None:
    """Catch up with the database. After a large import, every core helps."""
    with database.reading() as connection:
        backlog = connection.execute(select(func.count()).select_from(stale_files)).scalar_one()
    if backlog < _WORTH_WORKERS:
        rewrite = partial(_rewrite, database, folder)
        while backlog and _strike_off(database, BATCH, rewrite):
            pass
        return
    from themecrawl.ingest.workers import executor

    with executor() as pool:
        task = partial(_rewrite_in_worker, database.location, folder)
        while _strike_off(database, 4 * BATCH, lambda stale: list(pool.map(task, batches(stale, BATCH // 2)))):
            pass


def _strike_off(database: Database, count: int, rewrite: Callable[[Stale], object]) -> bool:
    """Rewrite the oldest stale files, and tell whether there may be more."""
    oldest = select(stale_files).order_by(stale_files.c.resource_id).limit(count)
    # Under the write lock, so that no change slips in between writing a file and striking it off.
    with database.writing() as connection:
        stale = [(number, path) for number, path in connection.execute(oldest).all()]
        if stale:
            rewrite(stale)
            connection.execute(stale_files.delete().where(stale_files.c.resource_id <= stale[-1][0]))
    return len(stale) == count


def _rewrite(database: Database, folder: Path, stale: Stale) -> None:
    paths = {number: folder / path for number, path in stale}
    with database.reading() as connection:
        current = load_resources(connection, list(paths), Tree(connection, Collection.ARTICLES))
    for number in paths.keys() - {resource.number for resource in current}:
        paths[number].unlink(missing_ok=True)
        paths[number].with_suffix(_DRAFT).unlink(missing_ok=True)
    for parent in {paths[resource.number].parent for resource in current}:
        parent.mkdir(parents=True, exist_ok=True)
    for resource in current:
        draft = paths[resource.number].with_suffix(_DRAFT)
        try:
            draft.write_bytes(to_xml(resource))
        except OSError:
            draft.unlink(missing_ok=True)
            raise
        draft.replace(paths[resource.number])


def _rewrite_in_worker(location: Path | str, folder: Path, stale: Stale) -> None:
    with closing(Database(location)) as database:
        _rewrite(database, folder, stale)
