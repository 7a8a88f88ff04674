"""The labels that an imported file or a release calls unknown, each set of them stored once."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from sqlalchemy import Connection, select

from themecrawl.ingest.library.database import upsert
from themecrawl.ingest.library.datasets.filing import FolderFinder
from themecrawl.ingest.library.schema.crawls import listings
from themecrawl.ingest.library.schema.datasets import mask_labels, masked, masks


def may_have_gaps(connection: Connection) -> bool:
    """Whether any label can be unknown at all."""
    return any(connection.execute(select(table).limit(1)).first() for table in (listings, masked))


def load_masks(connection: Connection) -> dict[int, set[int]]:
    """The folders of each mask."""
    found = defaultdict(set)
    for mask, folder in connection.execute(select(mask_labels)):
        found[mask].add(folder)
    return found


class StatedMasks:
    def __init__(self, connection: Connection, finder: FolderFinder) -> None:
        self._connection = connection
        self._finder = finder

    def state(self, statements: Iterable[tuple[int, tuple[str, ...]]]) -> None:
        """Note the unknown labels of each resource that has some."""
        wanted = {number: labels for number, labels in statements if labels}
        ids = {labels: self._mask(labels) for labels in set(wanted.values())}
        if wanted:
            insertion = upsert(self._connection, masked)
            self._connection.execute(
                insertion.on_conflict_do_update(
                    index_elements=["resource_id"], set_={"mask_id": insertion.excluded.mask_id}
                ),
                [{"resource_id": number, "mask_id": ids[labels]} for number, labels in wanted.items()],
            )

    @cached_property
    def _known(self) -> dict[tuple[int, ...], int]:
        return {tuple(sorted(folders)): mask for mask, folders in load_masks(self._connection).items()}

    def _mask(self, labels: tuple[str, ...]) -> int:
        folders = tuple(sorted({folder.id for folder in self._finder.folders(labels)}))
        if folders not in self._known:
            mask = self._known[folders] = self._connection.execute(masks.insert().returning(masks.c.id)).scalar_one()
            if folders:
                self._connection.execute(mask_labels.insert(), [{"mask_id": mask, "folder_id": f} for f in folders])
        return self._known[folders]
