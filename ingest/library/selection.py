"""Which resources of a library are meant."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date

from sqlalchemy import ColumnElement, Connection, bindparam, select

from themecrawl.ingest.addresses import site_of
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.library.schema.resources import assignments, resources, tags
from themecrawl.ingest.library.tree import Folder, Tree
from themecrawl.ingest.records import ArticleKind, Collection, Split, storable


@dataclass(frozen=True, slots=True)
class Selection:
    """The resources that meet every given condition. A label stands for its folder and all below it."""

    collection: Collection | None = None
    labels: Sequence[str] = ()
    sites: Sequence[str] = ()
    languages: Sequence[str] = ()
    since: date | None = None
    until: date | None = None
    split: Split | None = None
    kinds: Sequence[str] = ()
    """Such as "article" or "video"."""
    tags: Sequence[str] = ()
    unfiled: bool = False
    """Only those that have no label."""

    def __post_init__(self) -> None:
        for name in ("labels", "sites", "languages", "kinds", "tags"):
            value = getattr(self, name)
            if isinstance(value, str):  # It would be taken letter by letter.
                object.__setattr__(self, name, (value,) if value else ())
        for kind in self.kinds:
            if kind not in tuple(ArticleKind):
                raise ThemecrawlError(f"There is no kind {kind!r}. Choose from {', '.join(ArticleKind)}.")

    def conditions(self, connection: Connection) -> list[ColumnElement[bool]]:
        """The same, as conditions on the `resources` table."""
        collection = self.collection or usual_collection(connection)
        found = [resources.c.collection == collection]
        if self.labels:
            tree = Tree(connection, collection)
            filed = select(assignments.c.resource_id).where(filed_below(tree, map(tree.lookup, self.labels)))
            found.append(resources.c.id.in_(filed))
        if self.sites:
            sites = (site_of(site) or site_of(f"https://{site}") for site in self.sites)
            found.append(resources.c.site.in_([storable(site) for site in sites]))
        if self.languages:
            found.append(resources.c.language.in_([storable(language).lower() for language in self.languages]))
        if self.since:
            found.append(resources.c.day >= self.since)
        if self.until:
            found.append(resources.c.day <= self.until)
        if self.split:
            found.append(resources.c.split == self.split)
        if self.kinds:
            found.append(resources.c.kind.in_(self.kinds))
        if self.tags:
            tagged = select(tags.c.resource_id).where(tags.c.tag.in_([storable(tag) for tag in self.tags]))
            found.append(resources.c.id.in_(tagged))
        if self.unfiled:
            found.append(resources.c.id.not_in(select(assignments.c.resource_id)))
        return found


EVERYTHING = Selection()


def filed_below(tree: Tree, tops: Iterable[Folder]) -> ColumnElement[bool]:
    """The assignments to these folders and all in them, which may be more than a statement can have parameters."""
    ids = sorted({folder.id for top in tops for folder in tree.below(top)})
    return assignments.c.folder_id.in_(bindparam(None, ids, literal_execute=True))


def usual_collection(connection: Connection) -> Collection:
    """The only collection in use. With both it is the articles, so that bookmarks never slip into a dataset."""
    for collection in Collection:
        if connection.scalar(select(resources.c.id).filter_by(collection=collection).limit(1)):
            return collection
    return Collection.ARTICLES
