"""The token index turned around: for each stem, the resources that hold it.

It is kept in two files. One has the bulk and is rarely rebuilt, the other what has been indexed since.
"""

import secrets
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from sqlalchemy import Connection, select

from themecrawl.classify.arrays import Array, read_arrays, write_arrays
from themecrawl.classify.indexing.packing import unpacked
from themecrawl.ingest.library import Library, tokens
from themecrawl.ingest.library.schema.resources import resources
from themecrawl.ingest.library.schema.tokens import token_counts
from themecrawl.ingest.records import Collection

_MOST_CHANGED = 0.05
"""The share of the bulk from which it is rebuilt."""
_INVERTING = threading.Lock()

_Part = dict[str, Any]


@dataclass(frozen=True, slots=True, eq=False)
class Postings:
    """A row for each resource of the bulk, then for each recent one."""

    languages: list[str]
    numbers: Array
    lengths: Array
    is_current: Array
    """False for a row whose resource has since been changed or deleted."""
    parts: tuple[_Part, _Part]

    def holders(self, token: int) -> Iterator[tuple[Array, Array]]:
        """The rows that hold a stem, and how prominently, from each file."""
        for first, part in zip((0, len(self.parts[0]["numbers"])), self.parts, strict=True):
            if token + 1 < len(part["starts"]):
                span = slice(*part["starts"][token : token + 2])
                rows = first + part["rows"][span]
                yield rows, part["prominence"][span] * self.is_current[rows]


def current_postings(library: Library, collection: Collection) -> Postings:
    bulk_path, recent_path = (library.path / "cache" / f"{collection}.{name}" for name in ("postings", "recent"))
    with _INVERTING, library.reading() as connection:
        state, bulk, recent = tokens.index_state(connection), _stored(bulk_path), _stored(recent_path)
        if recent.get("state") != state or recent["follows"] != bulk.get("id"):
            entries, numbers = _entries(connection, collection)
            if not _is_close(connection, bulk, entries):
                about: _Part = {"id": secrets.token_hex(8), "entries": entries, "newest": _newest(connection, entries)}
                _keep(bulk_path, bulk := _invert(connection, numbers) | about)
            is_new = ~np.isin(entries, bulk["entries"])
            is_current = np.append(np.isin(bulk["entries"], entries), is_new[is_new])
            about = {"state": state, "follows": bulk["id"], "languages": tokens.languages(connection)}
            _keep(recent_path, recent := _invert(connection, numbers[is_new]) | about | {"is_current": is_current})
    numbers, lengths = (np.append(bulk[name], recent[name]) for name in ("numbers", "lengths"))
    return Postings(recent["languages"], numbers, lengths, recent["is_current"], (bulk, recent))


def _entries(connection: Connection, collection: Collection) -> tuple[Array, Array]:
    """The index's rows, whose ids are never used again, and their resources."""
    indexed = select(*token_counts.c["id", "resource_id"]).join(resources).where(resources.c.collection == collection)
    pairs = np.fromiter(chain.from_iterable(connection.execute(indexed).all()), np.int64)
    return pairs[::2], pairs[1::2]


def _newest(connection: Connection, entries: Array) -> object:
    """Tells this index from another that has the same ids."""
    return connection.scalar(select(token_counts.c.record_digest).filter_by(id=int(entries.max(initial=0))))


def _is_close(connection: Connection, bulk: _Part, entries: Array) -> bool:
    """Whether it was made from this very index, and little has changed."""
    if "id" not in bulk or bulk["newest"] != _newest(connection, bulk["entries"]):
        return False
    return len(np.setxor1d(bulk["entries"], entries, assume_unique=True)) <= _MOST_CHANGED * len(entries)


def _invert(connection: Connection, numbers: Array) -> _Part:
    prominence = unpacked(tokens.load_counts(connection, numbers.tolist()), tokens.token_count(connection))[1]
    inverted = prominence.tocsc()
    return {
        "numbers": numbers,
        "lengths": prominence.sum(axis=1),
        "starts": inverted.indptr,
        "rows": inverted.indices,
        "prominence": inverted.data.astype(np.float16),
    }


def _stored(path: Path) -> _Part:
    with suppress(OSError, ValueError):
        return read_arrays(path)
    return {}


def _keep(path: Path, part: _Part) -> None:
    with suppress(OSError):  # A library that cannot be written to can still be searched.
        write_arrays(path, part)
