"""Changes a tree, and leaves redirects so that later crawls and imports follow the change."""

from sqlalchemy import Connection, Table, literal, select

from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.labels import SEPARATOR, join_label, split_label
from themecrawl.ingest.library.database import batches, upsert
from themecrawl.ingest.library.schema.bookmarks import bookmark_entries
from themecrawl.ingest.library.schema.crawls import listings
from themecrawl.ingest.library.schema.datasets import mask_labels
from themecrawl.ingest.library.schema.resources import assignments, folders, redirects, rejections
from themecrawl.ingest.library.tree import Folder, Tree
from themecrawl.ingest.library.xml import mark_stale
from themecrawl.ingest.records import storable


def relocate(connection: Connection, tree: Tree, folder: Folder, parent: Folder | None, name: str) -> set[int]:
    """Give a folder another name or parent. Like every edit, it returns the resources whose labels changed."""
    if parent and parent in tree.below(folder):
        raise ThemecrawlError(f"{folder.label} cannot move into itself. Choose a label outside it.")
    taken = tree.find((*(parent.path if parent else ()), name))
    if taken and taken != folder:
        raise ThemecrawlError(f"{taken.label} exists already. To join the two, use `themecrawl labels merge`.")
    _redirect(connection, tree, folder)
    place = {"parent_id": parent.id if parent else None, "name": storable(name)}
    connection.execute(folders.update().filter_by(id=folder.id).values(place))
    return _touch(connection, tree, folder)


def merge(connection: Connection, tree: Tree, source: Folder, target: Folder) -> set[int]:
    """Pour one folder into another. Its subfolders move along, and join those of the same name."""
    if target in tree.below(source):
        raise ThemecrawlError(f"{source.label} cannot be merged into itself. Choose a label outside it.")
    touched = _touch(connection, tree, source)
    _redirect(connection, tree, source)
    waiting = [(source, target)]
    for old, new in waiting:
        _pour(connection, old, new)
        for child in tree.children(old):
            twin = tree.find((*new.path, child.name))
            if twin and twin != source:
                waiting.append((child, twin))
            else:
                connection.execute(folders.update().filter_by(id=child.id).values(parent_id=new.id))
    connection.execute(folders.delete().filter_by(id=source.id))
    return touched


def remove(connection: Connection, tree: Tree, folder: Folder) -> set[int]:
    """Delete a folder and those below it. Their resources stay, and whatever led to them now leads nowhere."""
    touched = _touch(connection, tree, folder)
    _redirect(connection, tree, folder)
    # From the bottom up, as SQLite limits how deep a deletion may cascade.
    for doomed in reversed(list(tree.below(folder))):
        connection.execute(folders.delete().filter_by(id=doomed.id))
    return touched


def former_labels(connection: Connection, tree: Tree) -> dict[str, Folder | None]:
    """Each label that was edited, with the folder that it leads to now."""
    rows = connection.execute(select(redirects).filter_by(collection=tree.collection).order_by(redirects.c.label))
    return {row.label: tree.get(row.folder_id) for row in rows}


def forget(connection: Connection, tree: Tree, label: str) -> None:
    connection.execute(redirects.delete().filter_by(collection=tree.collection, label=label))


def _redirect(connection: Connection, tree: Tree, folder: Folder) -> None:
    """Keep every path that leads to the folder now: its own, and those through its ancestors' former labels."""
    labels = [folder.label]
    above = folder
    while above.parent_id:
        above = tree[above.parent_id]
        ending = SEPARATOR + join_label(folder.path[len(above.path) :])
        former = (label + ending for label in _former_places(connection, above))
        labels += (label for label in former if not tree.find(split_label(label)))
    forget(connection, tree, folder.label)
    insertion = upsert(connection, redirects).values(collection=tree.collection, folder_id=folder.id)
    connection.execute(insertion.on_conflict_do_nothing(), [{"label": label} for label in labels])


def _former_places(connection: Connection, folder: Folder) -> list[str]:
    """The labels that lead to the folder, but not its subfolders that were merged into it.

    With those, each merge of one more subfolder would double the redirects.
    """
    labels = set(connection.scalars(select(redirects.c.label).filter_by(folder_id=folder.id)))
    own = labels | {folder.label}
    return [label for label in sorted(labels) if label.rpartition(SEPARATOR)[0] not in own]


def _touch(connection: Connection, tree: Tree, top: Folder) -> set[int]:
    numbers: set[int] = set()
    for batch in batches(folder.id for folder in tree.below(top)):
        numbers.update(connection.scalars(select(assignments.c.resource_id).where(assignments.c.folder_id.in_(batch))))
    mark_stale(connection, numbers)
    return numbers


def _pour(connection: Connection, old: Folder, new: Folder) -> None:
    _pour_masks(connection, old, new)
    for table in (assignments, rejections):
        _copy_rows(connection, table, old, new)
    # The merged label means "either", so belonging to one half outweighs having been taken out of the other.
    members = select(assignments.c.resource_id).filter_by(folder_id=new.id)
    connection.execute(rejections.delete().filter_by(folder_id=new.id).where(rejections.c.resource_id.in_(members)))
    for table in (listings, bookmark_entries, redirects):
        connection.execute(table.update().filter_by(folder_id=old.id).values(folder_id=new.id))


def _pour_masks(connection: Connection, old: Folder, new: Folder) -> None:
    """Two labels with gaps are one theme on two sites. As in a crawl, it is known wherever one of them was."""
    if not _has_gaps(connection, new):
        _copy_rows(connection, mask_labels, old, new)
    elif _has_gaps(connection, old):
        still_unknown = select(mask_labels.c.mask_id).filter_by(folder_id=old.id)
        known = mask_labels.delete().filter_by(folder_id=new.id).where(mask_labels.c.mask_id.not_in(still_unknown))
        connection.execute(known)


def _has_gaps(connection: Connection, folder: Folder) -> bool:
    return connection.execute(select(mask_labels).filter_by(folder_id=folder.id).limit(1)).first() is not None


def _copy_rows(connection: Connection, table: Table, old: Folder, new: Folder) -> None:
    kept = [column for column in table.c if column.name != "folder_id"]
    rows = select(literal(new.id), *kept).where(table.c.folder_id == old.id)
    connection.execute(upsert(connection, table).from_select(["folder_id", *kept], rows).on_conflict_do_nothing())
