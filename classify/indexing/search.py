"""Ranks resources for a query with BM25, from an inverted copy of the token index."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass, replace
from datetime import date
from typing import Any

import numpy as np
from sqlalchemy import Text, cast, func, select

from themecrawl.classify.arrays import Array, read_arrays, write_arrays
from themecrawl.classify.indexing.counts import indexed_documents
from themecrawl.classify.indexing.stemming import stemmer
from themecrawl.classify.indexing.update import update_index
from themecrawl.classify.indexing.words import words
from themecrawl.ingest.addresses import site_of
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.library import Library, tokens
from themecrawl.ingest.library.schema.resources import assignments
from themecrawl.ingest.library.selection import EVERYTHING, Selection
from themecrawl.ingest.progress import OnProgress, unwatched
from themecrawl.ingest.records import Collection, Resource

MOST_WORDS = 64
_SATURATION, _LENGTH_EFFECT = 1.2, 0.75
_INVERTING = threading.Lock()


@dataclass(frozen=True, slots=True)
class Hit:
    number: int
    score: float
    title: str
    url: str
    site: str
    day: date | None
    summary: str
    """The lead or, without one, the beginning of the text."""
    labels: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class SearchResults:
    total: int
    hits: tuple[Hit, ...]


def search(
    library: Library,
    query: str,
    selection: Selection = EVERYTHING,
    limit: int = 20,
    offset: int = 0,
    *,
    on_progress: OnProgress = unwatched,
) -> SearchResults:
    """The selected resources that hold any word of the query, the best first. What is new is indexed first."""
    if len(asked := set(words(query))) > MOST_WORDS:
        raise ThemecrawlError(f"The query has {len(asked):,} words. Give at most {MOST_WORDS}.")
    if limit < 0 or offset < 0:
        raise ThemecrawlError("The limit and the offset of a search cannot be negative.")
    collection = library.collection(selection.collection)
    update_index(library, collection, on_progress=on_progress)
    postings = _postings(library, collection)
    numbers, scores = postings["numbers"], np.zeros(len(postings["numbers"]))
    with library.reading() as connection:
        for word in sorted(asked):
            # A query is too short to show its language, so each word is read in all of the library's.
            readings = {stemmer(language)(word) for language in postings["languages"]}
            scores += _word_scores(postings, tokens.token_ids(connection, readings))
    if selection.labels:
        scores *= np.isin(numbers, _filed_under(library, collection, selection.labels))
    if any(astuple(others := replace(selection, collection=None, labels=()))):
        scores *= np.isin(numbers, library.numbers(replace(others, collection=collection)))
    found = np.flatnonzero(scores)
    page = found[np.argsort(-scores[found], kind="stable")[offset : offset + limit]]
    score_of = dict(zip(numbers[page].tolist(), scores[page].tolist(), strict=True))
    return SearchResults(
        len(found), tuple(_hit(one, score_of[one.number]) for one in library.load(score_of, collection))
    )


def _filed_under(library: Library, collection: Collection, labels: Sequence[str]) -> Array:
    """Read as one string from the assignments alone, which for a large label is ten times quicker than by rows."""
    tree = library.tree(collection)
    wanted = {folder.id for label in labels for folder in tree.below(tree.lookup(label))}
    joined = select(func.aggregate_strings(cast(assignments.c.resource_id, Text), " "))
    with library.reading() as connection:
        return np.fromstring(connection.scalar(joined.where(assignments.c.folder_id.in_(wanted))) or "", int, sep=" ")


def _word_scores(postings: dict[str, Any], token_ids: list[int]) -> Array:
    scores = np.zeros(len(postings["numbers"]), np.float32)
    for token in token_ids:
        if token + 1 < len(postings["starts"]):
            span = slice(*postings["starts"][token : token + 2])
            rows = postings["rows"][span]
            scores[rows] = np.maximum(scores[rows], postings["weights"][span])
    holders = np.count_nonzero(scores)
    return np.asarray(scores * np.log1p((len(scores) - holders + 0.5) / (holders + 0.5)))


def _postings(library: Library, collection: Collection) -> dict[str, Any]:
    """Kept in a file that is rebuilt whenever the index has changed."""
    path = library.path / "cache" / f"{collection}.postings"
    with _INVERTING:
        with library.reading() as connection:
            state = tokens.index_state(connection)
        with suppress(OSError, ValueError):
            if (stored := read_arrays(path)).get("state") == state:
                return stored
        postings = _invert(library, collection) | {"state": state}
        with suppress(OSError):  # A library that cannot be written to can still be searched.
            write_arrays(path, postings)
        return postings


def _invert(library: Library, collection: Collection) -> dict[str, Any]:
    numbers = library.numbers(Selection(collection))
    prominence = indexed_documents(library, numbers).prominence
    lengths = prominence.sum(axis=1)
    damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * lengths * len(numbers) / max(lengths.sum(), 1))
    prominence.data /= prominence.data + np.repeat(damping, np.diff(prominence.indptr))
    inverted = prominence.tocsc()
    with library.reading() as connection:
        languages = tokens.languages(connection)
    return {
        "languages": languages,
        "numbers": np.array(numbers, np.int64),
        "starts": inverted.indptr,
        "rows": inverted.indices,
        "weights": inverted.data.astype(np.float16),
    }


def _hit(resource: Resource, score: float) -> Hit:
    article = resource.article
    summary = article.summary or " ".join(article.text[:400].split())[:240]
    site = site_of(article.url)
    return Hit(
        resource.number, round(score, 4), article.title, article.url, site, article.day, summary, resource.labels
    )
