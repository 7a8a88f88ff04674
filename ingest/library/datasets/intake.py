"""Stores a corpus's entries without ever writing one text over another unasked."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from sqlalchemy import Connection, select

from themecrawl.ingest.formats.entries import Entry
from themecrawl.ingest.library.datasets.filing import FolderFinder, check_names
from themecrawl.ingest.library.datasets.stated_masks import StatedMasks
from themecrawl.ingest.library.packing import Packed, pack, text_digest
from themecrawl.ingest.library.schema.resources import assignments, resources
from themecrawl.ingest.library.storing import Origin, store, unassign
from themecrawl.ingest.library.xml import mark_stale
from themecrawl.ingest.records import Article, Collection, Resource, Split

NO_TEXT = "no text"
_BLANK = text_digest(Article())


@dataclass(slots=True)
class ImportCounts:
    new: set[int] = field(default_factory=set)
    changed: set[int] = field(default_factory=set)
    beside: int = 0
    """Entries whose id belongs to another text, and that were stored beside it."""
    differing: int = 0
    """Entries whose address has another text already, which was kept."""
    left_out: Counter[str] = field(default_factory=Counter)


@dataclass(frozen=True, slots=True)
class _Held:
    """What the library holds under an identity."""

    text_digest: str
    source: str
    split: str | None
    number: int = 0


class Intake:
    """One import. With `overwrite`, an entry's text and labels replace those that an earlier import gave it."""

    def __init__(self, connection: Connection, finder: FolderFinder, overwrite: bool = False) -> None:
        self.counts = ImportCounts()
        self._connection = connection
        self._finder = finder
        self._overwrite = overwrite
        self._masks = StatedMasks(connection, finder)
        self._met: set[str] = set()

    def begin(self) -> ImportCounts:
        """Start counting for the next file."""
        self.counts = ImportCounts()
        return self.counts

    def take(self, entries: Sequence[Entry]) -> None:
        """Store one batch."""
        packed = [self._pack(entry.resource) for entry in entries]
        held = self._held(packed)
        packed = self._part_namesakes(entries, packed, held)
        self._revise([item for item in packed if item.identity in held and item.identity not in self._met], held)
        written = []
        labelled = []
        for entry, item in zip(entries, packed, strict=True):
            known = held.get(item.identity)
            if not known and item.text_digest == _BLANK:
                self.counts.left_out[NO_TEXT] += 1
                continue
            if known and not self._supersedes(item, known):
                labelled.append((entry, item))
                self.counts.differing += item.text_digest not in (known.text_digest, _BLANK)
            else:
                written.append((entry, item))
                held[item.identity] = _Held(item.text_digest, entry.resource.source, entry.resource.split)
            self._met.add(item.identity)
        self._store(written, with_text=True)
        self._store(labelled, with_text=False)

    def _pack(self, resource: Resource) -> Packed:
        check_names(resource.tags)
        labels = tuple(folder.label for folder in self._finder.folders(resource.labels))
        return replace(pack(resource), labels=labels)

    def _held(self, packed: Iterable[Packed]) -> dict[str, _Held]:
        query = select(*resources.c["identity", "text_digest", "source", "split", "id"]).where(
            resources.c.collection == Collection.ARTICLES, resources.c.identity.in_([item.identity for item in packed])
        )
        return {identity: _Held(*rest) for identity, *rest in self._connection.execute(query)}

    def _part_namesakes(self, entries: Sequence[Entry], packed: list[Packed], held: dict[str, _Held]) -> list[Packed]:
        """Give another identity to each entry whose id is taken by another text. It gets the same one every time."""
        texts = {identity: known.text_digest for identity, known in held.items()}
        parted = {}
        obsolete = []
        met = set()
        for place, (entry, item) in enumerate(zip(entries, packed, strict=True)):
            resource = entry.resource
            identity = item.identity
            if resource.article.url or item.text_digest == _BLANK:
                continue
            if texts.setdefault(identity, item.text_digest) != item.text_digest:
                aside = self._pack(replace(resource, source=f"{resource.source}#{item.text_digest[:12]}"))
                if self._overwrite and identity not in self._met and identity not in met:
                    texts[identity] = item.text_digest
                    obsolete.append(aside)
                else:
                    parted[place] = aside
            met.add(identity)
        if obsolete:
            numbers = [known.number for known in self._held(obsolete).values()]
            mark_stale(self._connection, numbers)
            self._connection.execute(resources.delete().where(resources.c.id.in_(numbers)))
        if parted:
            held |= self._held(parted.values())
            self.counts.beside += len({item.identity for item in parted.values()} - held.keys())
        return [parted.get(place, item) for place, item in enumerate(packed)]

    def _supersedes(self, item: Packed, known: _Held) -> bool:
        if item.identity in self._met or item.text_digest == _BLANK:
            return False
        # The same text from the same file may bring a corrected date or author.
        is_repeat = item.text_digest == known.text_digest and item.source == known.source != ""
        return self._overwrite or is_repeat or known.text_digest == _BLANK

    def _revise(self, packed: Sequence[Packed], held: dict[str, _Held]) -> None:
        """Move known resources to their new split and, if overwriting, out of the folders that they have left."""
        first = {held[item.identity]: item for item in reversed(packed)}
        for split in Split:
            moved = [known.number for known, item in first.items() if item.split == split != known.split]
            if moved:
                self._connection.execute(resources.update().where(resources.c.id.in_(moved)).values(split=split))
                self.counts.changed.update(moved)
        if not self._overwrite:
            return
        labels = {known.number: item.labels for known, item in first.items()}
        query = select(*assignments.c["resource_id", "folder_id"]).where(assignments.c.resource_id.in_(labels))
        filed = self._connection.execute(query)
        left = [(number, folder) for number, folder in filed if self._finder.tree[folder].label not in labels[number]]
        self.counts.changed.update(unassign(self._connection, left, [Origin.IMPORT]))

    def _store(self, pairs: Sequence[tuple[Entry, Packed]], with_text: bool) -> None:
        stored = store(self._connection, self._finder.tree, (item for _, item in pairs), Origin.IMPORT, with_text)
        self.counts.new |= stored.new
        self.counts.changed |= stored.changed
        self._masks.state(zip(stored.numbers, (entry.unknown_labels for entry, _ in pairs), strict=True))
