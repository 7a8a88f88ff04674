"""Groups near-duplicates, such as one agency story on three sites, by MinHash."""

import string
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from rensa import RMinHash
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sqlalchemy import select

from themecrawl.ingest.library import Library
from themecrawl.ingest.library.database import batches
from themecrawl.ingest.library.schema.datasets import signatures
from themecrawl.ingest.library.schema.resources import contents, resources

RESEMBLANCE = 0.5
"""The share of their shingles that two texts must have in common."""

# Texts are compared if they agree on a whole band: 99 in 100 pairs at the threshold do, and 3 in 100 at a fifth of it.
_BANDS = 32
_BAND_WIDTH = 3
_HASHES = _BANDS * _BAND_WIDTH
_SHINGLE_BYTES = 16
_SCHEME = f"rensa {RMinHash.ALGORITHM_VERSION}, {_HASHES} hashes of {_SHINGLE_BYTES} bytes"
_ASCII_MARKS = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))
_OTHER_MARKS = "\xa0«»‘’‚“”„–—…"
_IDEOGRAPH_LEAD = 0xE0

Signatures = NDArray[np.uint16]


def duplicate_groups(library: Library, numbers: Sequence[int]) -> NDArray[np.int64]:
    """For each resource, its group's number. It follows from the texts, so no split depends on what came first."""
    signed = _signatures(library, [int(number) for number in numbers])
    order = np.lexsort(signed[:, :16].T)
    return group(signed[order])[np.argsort(order)]


def overlap(groups: NDArray[np.int64], is_test: NDArray[np.bool_]) -> int:
    """How many test documents have a near-duplicate among the others."""
    is_test = np.asarray(is_test, bool)
    return int(np.isin(groups[is_test], groups[~is_test]).sum())


def sign(texts: Sequence[str]) -> Signatures:
    """A signature for each text, all zeros for one without words.

    A shingle is the 16 bytes from the start of a word on, which is about three words. In the scripts that do without
    spaces, one starts at every character.
    """
    plain = [_plain(text) for text in texts]
    padding = b" " * _SHINGLE_BYTES
    joined = b" " + b"".join(text + padding for text in plain)
    octets = np.frombuffer(joined, np.uint8)
    starts = 1 + np.flatnonzero(((octets[:-1] == 32) & (octets[1:] != 32)) | (octets[1:] >= _IDEOGRAPH_LEAD))
    windows = np.ndarray((max(len(joined) - 7, 0),), "<u8", joined, strides=(1,))
    shingles = _mix(_mix(windows[starts]) ^ windows[starts + 8])
    offsets = np.searchsorted(starts, np.cumsum([1, *(len(text) + _SHINGLE_BYTES for text in plain)]))
    matrix = RMinHash.digest_matrix_from_flat_token_hashes(shingles, offsets.astype(np.uint64), _HASHES, 0)
    signed = np.array(matrix.to_rows(), np.uint32).reshape(len(texts), _HASHES).astype("<u2")
    signed[np.diff(offsets) == 0] = 0
    return signed


def group(signed: Signatures) -> NDArray[np.int64]:
    """Join the texts that resemble each other, directly or through others."""
    worded = np.flatnonzero(signed.any(axis=1))
    candidates = [_neighbours(worded, band, len(signed)) for band in np.hsplit(signed[worded], _BANDS)]
    first, second = np.divmod(np.unique(np.concatenate(candidates)), max(len(signed), 1))
    alike = np.zeros(len(first), bool)
    for start in range(0, len(first), 100_000):
        part = slice(start, start + 100_000)
        alike[part] = (signed[first[part]] == signed[second[part]]).sum(axis=1) >= RESEMBLANCE * _HASHES
    links = coo_array((alike[alike], (first[alike], second[alike])), shape=(len(signed), len(signed)))
    _, components = connected_components(links, directed=False)
    leaders: NDArray[np.int64] = np.unique(components, return_index=True)[1][components]
    return leaders


def _neighbours(rows: NDArray[np.intp], band: Signatures, count: int) -> NDArray[np.int64]:
    """Pairs that agree on the band, each as one number.

    A row is paired only with the two before it in its bucket, so that a thousand copies are not a million pairs.
    """
    keys = (band.astype(np.int64) << 16 * np.arange(_BAND_WIDTH)).sum(axis=1)
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    rows = rows[order].astype(np.int64)
    return np.concatenate([(rows[:-gap] * count + rows[gap:])[keys[:-gap] == keys[gap:]] for gap in (1, 2)])


def _plain(text: str) -> bytes:
    if not text.isascii():
        for mark in _OTHER_MARKS:
            text = text.replace(mark, " ")
    return b" ".join(text.lower().encode().translate(_ASCII_MARKS).split())


def _mix(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    values = values * np.uint64(0x9E3779B97F4A7C15)
    return values ^ (values >> np.uint64(32))


def _signatures(library: Library, numbers: list[int]) -> Signatures:
    """From the library. Those that it lacks, or whose text has changed, are made and kept."""
    current = select(signatures.c.resource_id, signatures.c.minhash).join(resources)
    current = current.where(signatures.c.text_digest == resources.c.text_digest, signatures.c.scheme == _SCHEME)
    with library.reading() as connection:
        known: dict[int, bytes] = dict(connection.execute(current).all())
    texts = select(*resources.c["id", "text_digest", "title", "summary"], contents.c.paragraphs).join(contents)
    for batch in batches(sorted(set(numbers) - known.keys())):
        with library.caching() as connection:
            rows = connection.execute(texts.where(resources.c.id.in_(batch))).all()
            signed = sign([" ".join((row.title, row.summary, *(p[0] for p in row.paragraphs))) for row in rows])
            known.update((row.id, minhash.tobytes()) for row, minhash in zip(rows, signed, strict=True))
            connection.execute(signatures.delete().where(signatures.c.resource_id.in_(batch)))
            if rows:
                made = [{"resource_id": r.id, "text_digest": r.text_digest, "minhash": known[r.id]} for r in rows]
                connection.execute(signatures.insert().values(scheme=_SCHEME), made)
    blank = bytes(2 * _HASHES)
    return np.frombuffer(b"".join(known.get(number, blank) for number in numbers), "<u2").reshape(-1, _HASHES)
