"""Ranks resources for a query with BM25."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date

from tantivy import Occur, Query

from themecrawl.classify.indexing.languages import language_code, stop_words
from themecrawl.classify.searching.excerpts import Highlighter, excerpt
from themecrawl.classify.searching.index import SCHEMA, update_search_index
from themecrawl.classify.searching.query import Clause, Group, Need, Phrase, parse_query
from themecrawl.classify.searching.terms import normalised, word_terms
from themecrawl.ingest.addresses import site_of
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.browsing.searchable import selected_numbers
from themecrawl.ingest.library.selection import EVERYTHING, Selection
from themecrawl.ingest.records import Resource, storable
from themecrawl.ingest.workers.progress import OnProgress, unwatched

_OCCURS = {Need.OPTIONAL: Occur.Should, Need.REQUIRED: Occur.Must, Need.EXCLUDED: Occur.MustNot}
_MAIN_SHARE = 0.2
"""A rarer language's stop words may well be subjects in the main one."""
_LONGEST_READ = 50_000
"""The characters of a hit in which its excerpt is looked for."""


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
    tags: tuple[str, ...]
    excerpt: str
    """The passage that shows the query's words best."""
    matches: tuple[str, ...]
    """The words and phrases that matched, as the text spells them."""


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
    """The selected resources that match the query, the best first. What is new is indexed first.

    Any one of several words is enough. `"a phrase"`, `+word` and `one AND other` must match, `-word` must not.
    """
    if limit < 0 or offset < 0:
        raise ThemecrawlError("The limit and the offset of a search cannot be negative.")
    parsed = parse_query(storable(query))
    collection = library.collection(selection.collection)
    index = update_search_index(library, collection, on_progress=on_progress)
    parsed = _without_stop_words(parsed, index.languages)
    languages = list(index.languages)
    wanted = _query(parsed, languages)
    if replace(selection, collection=None) != EVERYTHING:
        numbers = selected_numbers(library, replace(selection, collection=collection))
        selected = Query.const_score_query(Query.term_set_query(SCHEMA, "number", numbers), 0)
        wanted = Query.boolean_query([(Occur.Must, wanted), (Occur.Must, selected)])
    # tantivy sets memory aside for as many hits as it is asked for.
    found = index.searcher.search(wanted, max(1, min(offset + limit, index.searcher.num_docs)))
    page = found.hits[offset : offset + limit]
    numbers_found = index.searcher.fast_field_values("number", [address for _, address in page])
    scores = {int(number or 0): score for number, (score, _) in zip(numbers_found, page, strict=True)}
    hits = (_hit(one, scores[one.number], parsed, languages) for one in library.load(scores, collection))
    return SearchResults(found.count, tuple(hits))  # type: ignore[attr-defined]  # tantivy's stub lacks `count`.


def _without_stop_words(group: Group, languages: Counter[str]) -> Group:
    """Nearly every text holds "the", so beside other words it counts only if it is quoted or required."""
    main = [language for language, count in languages.items() if count >= _MAIN_SHARE * languages.total()]

    def is_stop_word(clause: Clause) -> bool:
        if clause.need is not Need.OPTIONAL or not isinstance(clause.wanted, Phrase):
            return False
        words = " ".join(clause.wanted.words).lower()
        return any(words in stop_words(language) for language in main if language)

    kept = Group(tuple(clause for clause in group.clauses if not is_stop_word(clause)))
    return kept if any(kept.phrases()) else group


def _query(wanted: Phrase | Group, languages: Sequence[str]) -> Query:
    if isinstance(wanted, Phrase):
        return _phrase_query(wanted, languages)
    clauses = [(_OCCURS[clause.need], _query(clause.wanted, languages)) for clause in wanted.clauses]
    if clauses and all(clause.need is Need.EXCLUDED for clause in wanted.clauses):
        clauses.append((Occur.Must, Query.all_query()))
    return Query.boolean_query(clauses)


def _phrase_query(phrase: Phrase, languages: Sequence[str]) -> Query:
    """A query is too short to show its language, so it is read in all of the library's."""
    readings: set[tuple[str, ...]] = set()
    for language in languages:
        each_words = [*filter(None, (word_terms(word, language) for word in phrase.words))]
        readings.add(tuple(terms[0] for terms in each_words))
        readings.add(tuple(terms[-1] for terms in each_words))
    return Query.disjunction_max_query([_terms_query(terms) for terms in sorted(readings) if terms])


def _terms_query(terms: Sequence[str]) -> Query:
    if len(terms) == 1:
        return Query.term_query(SCHEMA, "text", terms[0])
    return Query.phrase_query(SCHEMA, "text", [*terms])


def _hit(resource: Resource, score: float, query: Group, languages: Sequence[str]) -> Hit:
    article = resource.article
    declared = language_code(article.language)
    highlighter = Highlighter(query.phrases(), (declared,) if declared and not resource.stemmed else tuple(languages))
    text = _one_line((article.summary, *article.paragraphs))
    occurrences = highlighter.occurrences(text)
    heading = _one_line((article.title, *resource.tags))
    matches = [heading[one.start : one.end] for one in highlighter.occurrences(heading)]
    matches += [text[one.start : one.end] for one in occurrences]
    return Hit(
        number=resource.number,
        score=round(score, 4),
        title=article.title,
        url=article.url,
        site=site_of(article.url),
        day=article.day,
        summary=article.summary or " ".join(article.text[:400].split())[:240],
        labels=resource.labels,
        id=resource.id,
        tags=resource.tags,
        excerpt=excerpt(text, occurrences),
        matches=tuple(dict.fromkeys(matches)),
    )


def _one_line(parts: Iterable[str]) -> str:
    return " ".join(normalised(" ".join(parts)[:_LONGEST_READ]).split())
