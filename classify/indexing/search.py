"""Ranks resources for a query with BM25."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from datetime import date
from itertools import chain

import numpy as np
from sqlalchemy import Text, cast, func, select

from themecrawl.classify.arrays import Array
from themecrawl.classify.indexing.postings import Postings, current_postings
from themecrawl.classify.indexing.stemming import stemmer
from themecrawl.classify.indexing.update import update_index
from themecrawl.classify.indexing.words import words
from themecrawl.ingest.addresses import site_of
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.library import Library, tokens
from themecrawl.ingest.library.schema.resources import assignments
from themecrawl.ingest.library.selection import EVERYTHING, Selection, filed_below
from themecrawl.ingest.records import Collection, Resource
from themecrawl.ingest.workers.progress import OnProgress, unwatched

MOST_WORDS = 64
_SATURATION, _LENGTH_EFFECT = 1.2, 0.75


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
    id: str
    """The one that it was imported with, if any."""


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
    postings = current_postings(library, collection)
    numbers, scores = postings.numbers, np.zeros(len(postings.numbers))
    with library.reading() as connection:
        for word in sorted(asked):
            # A query is too short to show its language, so each word is read in all of the library's.
            readings = {stemmer(language)(word) for language in postings.languages}
            scores += _word_scores(postings, tokens.token_ids(connection, readings))
    if selection.labels:
        scores *= np.isin(numbers, _filed_under(library, collection, selection.labels))
    if any(astuple(others := replace(selection, collection=None, labels=()))):
        scores *= np.isin(numbers, library.numbers(replace(others, collection=collection)))
    found = np.flatnonzero(scores)
    page = found[np.lexsort((numbers[found], -scores[found]))[offset : offset + limit]]
    score_of = dict(zip(numbers[page].tolist(), scores[page].tolist(), strict=True))
    return SearchResults(
        len(found), tuple(_hit(one, score_of[one.number]) for one in library.load(score_of, collection))
    )


def _filed_under(library: Library, collection: Collection, labels: Sequence[str]) -> Array:
    """Read as one string from the assignments alone, which for a large label is ten times quicker than by rows."""
    tree = library.tree(collection)
    wanted = filed_below(tree, [tree.lookup(label) for label in labels])
    joined = select(func.aggregate_strings(cast(assignments.c.resource_id, Text), " "))
    with library.reading() as connection:
        return np.fromstring(connection.scalar(joined.where(wanted)) or "", int, sep=" ")


def _word_scores(postings: Postings, token_ids: list[int]) -> Array:
    scores = np.zeros(len(postings.numbers), np.float32)
    total, all_words = (
        np.count_nonzero(postings.is_current),
        postings.lengths.sum(where=postings.is_current, dtype=float),
    )
    for rows, prominence in chain.from_iterable(map(postings.holders, token_ids)):
        damping = _SATURATION * (
            1 - _LENGTH_EFFECT + _LENGTH_EFFECT * postings.lengths[rows] * total / max(all_words, 1)
        )
        scores[rows] = np.maximum(scores[rows], prominence / (prominence + damping))
    holders = np.count_nonzero(scores)
    return np.asarray(scores * np.log1p((total - holders + 0.5) / (holders + 0.5)))


def _hit(resource: Resource, score: float) -> Hit:
    article = resource.article
    summary = article.summary or " ".join(article.text[:400].split())[:240]
    about = (article.title, article.url, site_of(article.url), article.day, summary)
    return Hit(resource.number, round(score, 4), *about, resource.labels, resource.id)
