"""Stores a corpus's entries without ever writing one text over another unasked."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from sqlalchemy import Connection, bindparam, select

from themecrawl.ingest.formats.entries import Entry
from themecrawl.ingest.library.datasets.filing import Filing, check_names
from themecrawl.ingest.library.datasets.stated_masks import StatedMasks
from themecrawl.ingest.library.rows import Packed, pack, text_digest
from themecrawl.ingest.library.schema.resources import assignments, resources
from themecrawl.ingest.library.storing import Origin, store
from themecrawl.ingest.library.xml import mark_stale
from themecrawl.ingest.records import Article, Collection, Resource, Split

NO_TEXT = "no text"
_BLANK = text_digest(Article())


@dataclass(slots=True)
class Tally:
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

    def __init__(self, connection: Connection, filing: Filing, overwrite: bool = False) -> None:
        self.tally = Tally()
        self._connection, self._filing, self._overwrite = connection, filing, overwrite
        self._masks = StatedMasks(connection, filing)
        self._met: set[str] = set()

    def begin(self) -> Tally:
        """Start counting for the next file."""
        self.tally = Tally()
        return self.tally

    def take(self, entries: Sequence[Entry]) -> None:
        """Store one batch."""
        packed = [self._pack(entry.resource) for entry in entries]
        held = self._held(packed)
        packed = self._part_namesakes(entries, packed, held)
        self._revise([item for item in packed if _identity(item) in held and _identity(item) not in self._met], held)
        written, labelled = [], []
        for entry, item in zip(entries, packed, strict=True):
            known = held.get(_identity(item))
            if not known and _text(item) == _BLANK:
                self.tally.left_out[NO_TEXT] += 1
                continue
            if known and not self._supersedes(item, known):
                labelled.append((entry, item))
                self.tally.differing += _text(item) not in (known.text_digest, _BLANK)
            else:
                written.append((entry, item))
                held[_identity(item)] = _Held(_text(item), entry.resource.source, entry.resource.split)
            self._met.add(_identity(item))
        self._store(written, with_text=True)
        self._store(labelled, with_text=False)

    def _pack(self, resource: Resource) -> Packed:
        check_names(resource.tags)
        labels = tuple(folder.label for folder in self._filing.folders(resource.labels))
        return replace(pack(resource), labels=labels)

    def _held(self, packed: Iterable[Packed]) -> dict[str, _Held]:
        query = select(*resources.c["identity", "text_digest", "source", "split", "id"]).where(
            resources.c.collection == Collection.ARTICLES, resources.c.identity.in_(list(map(_identity, packed)))
        )
        return {identity: _Held(*rest) for identity, *rest in self._connection.execute(query)}

    def _part_namesakes(self, entries: Sequence[Entry], packed: list[Packed], held: dict[str, _Held]) -> list[Packed]:
        """Give another identity to each entry whose id is taken by another text. It gets the same one every time."""
        texts = {identity: known.text_digest for identity, known in held.items()}
        parted, obsolete, met = {}, [], set()
        for place, (entry, item) in enumerate(zip(entries, packed, strict=True)):
            resource, identity = entry.resource, _identity(item)
            if resource.article.url or _text(item) == _BLANK:
                continue
            if texts.setdefault(identity, _text(item)) != _text(item):
                aside = self._pack(replace(resource, source=f"{resource.source}#{_text(item)[:12]}"))
                if self._overwrite and identity not in self._met and identity not in met:
                    texts[identity] = _text(item)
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
            self.tally.beside += len(set(map(_identity, parted.values())) - held.keys())
        return [parted.get(place, item) for place, item in enumerate(packed)]

    def _supersedes(self, item: Packed, known: _Held) -> bool:
        if _identity(item) in self._met or _text(item) == _BLANK:
            return False
        # The same text from the same file may bring a corrected date or author.
        is_repeat = _text(item) == known.text_digest and item.descriptor["source"] == known.source != ""
        return self._overwrite or is_repeat or known.text_digest == _BLANK

    def _revise(self, packed: Sequence[Packed], held: dict[str, _Held]) -> None:
        """Move known resources to their new split and, if overwriting, out of the folders that they have left."""
        first = {held[_identity(item)]: item for item in reversed(packed)}
        for split in Split:
            moved = [known.number for known, item in first.items() if item.descriptor["split"] == split != known.split]
            if moved:
                self._connection.execute(resources.update().where(resources.c.id.in_(moved)).values(split=split))
                self.tally.changed.update(moved)
        if not self._overwrite:
            return
        labels = {known.number: item.labels for known, item in first.items()}
        pair = assignments.c["resource_id", "folder_id"]
        imported = select(*pair).filter_by(origin=Origin.IMPORT).where(assignments.c.resource_id.in_(labels))
        if left := [
            (n, f) for n, f in self._connection.execute(imported) if self._filing.tree[f].label not in labels[n]
        ]:
            deletion = assignments.delete().filter_by(resource_id=bindparam("number"), folder_id=bindparam("folder"))
            self._connection.execute(deletion, [{"number": number, "folder": folder} for number, folder in left])
            mark_stale(self._connection, {number for number, _ in left})
            self.tally.changed.update(number for number, _ in left)

    def _store(self, pairs: Sequence[tuple[Entry, Packed]], with_text: bool) -> None:
        stored = store(self._connection, self._filing.tree, (item for _, item in pairs), Origin.IMPORT, with_text)
        self.tally.new |= stored.new
        self.tally.changed |= stored.changed
        self._masks.state(zip(stored.numbers, (entry.unknown_labels for entry, _ in pairs), strict=True))


def _identity(item: Packed) -> str:
    return str(item.descriptor["identity"])


def _text(item: Packed) -> str:
    return str(item.descriptor["text_digest"])
