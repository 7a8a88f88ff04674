"""The name that is shown for a label whose own is a code."""

from themecrawl.ingest.library import Library
from themecrawl.ingest.library.schema.resources import folders
from themecrawl.ingest.records import Collection, storable


def set_title(library: Library, label: str, title: str, collection: Collection) -> None:
    with library.writing() as connection:
        folder = library.tree(collection).lookup(label)
        connection.execute(folders.update().filter_by(id=folder.id).values(title=storable(title).strip() or None))
