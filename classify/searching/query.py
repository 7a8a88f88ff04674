"""Reads a query: words, "phrases", AND, OR, NOT, +required, -excluded and (groups). No query is malformed."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

from themecrawl.classify.searching.terms import WORD, normalised
from themecrawl.ingest.errors import ThemecrawlError

MOST_WORDS = 64
DEEPEST = 8

_QUOTES = '"“”„«»「」'
_TOKEN = re.compile(rf"(?<![^\s(])[+-](?=[^\s)])|[{_QUOTES}][^{_QUOTES}]*[{_QUOTES}]?|[()]|[^\s(){_QUOTES}]+")


class Need(Enum):
    OPTIONAL = auto()
    REQUIRED = auto()
    EXCLUDED = auto()


@dataclass(frozen=True, slots=True)
class Phrase:
    """Words that follow each other, or a single one."""

    words: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Clause:
    need: Need
    wanted: "Phrase | Group"


@dataclass(frozen=True, slots=True)
class Group:
    """Matches with all required clauses and no excluded one. If none is required, one optional clause must match."""

    clauses: tuple[Clause, ...]

    def phrases(self) -> Iterator[Phrase]:
        """Those that speak for a match."""
        for clause in self.clauses:
            if clause.need is not Need.EXCLUDED:
                yield from [clause.wanted] if isinstance(clause.wanted, Phrase) else clause.wanted.phrases()


_OPERATORS = {"+": Need.REQUIRED, "AND": Need.REQUIRED, "-": Need.EXCLUDED, "NOT": Need.EXCLUDED}


def parse_query(query: str) -> Group:
    query = normalised(query)
    count = len(WORD.findall(query))
    if count > MOST_WORDS:
        raise ThemecrawlError(f"The query has {count:,} words. Give at most {MOST_WORDS}.")
    return _group(deque(_TOKEN.findall(query)), depth=0)


def _group(tokens: deque[str], depth: int) -> Group:
    if depth > DEEPEST:
        raise ThemecrawlError(f"The query's brackets are over {DEEPEST} deep. Use fewer.")
    clauses: list[Clause] = []
    operators: list[str] = []
    while tokens:
        token = tokens.popleft()
        if token == ")" and depth:
            break
        if token in _OPERATORS or token == "OR":
            operators.append(token)
            continue
        wanted = _group(tokens, depth + 1) if token == "(" else Phrase(tuple(WORD.findall(token)))
        if wanted not in (Phrase(()), Group(())):
            _add(clauses, operators, wanted, is_quoted=token[0] in _QUOTES)
            operators = []
    return Group(tuple(clauses))


def _add(clauses: list[Clause], operators: list[str], wanted: Phrase | Group, is_quoted: bool) -> None:
    """AND and OR also act on the clause before them."""
    needs = {_OPERATORS.get(operator) for operator in operators}
    if Need.EXCLUDED in needs:
        need = Need.EXCLUDED
    else:
        need = Need.REQUIRED if is_quoted or Need.REQUIRED in needs else Need.OPTIONAL
    if clauses and "AND" in operators and clauses[-1].need is Need.OPTIONAL:
        clauses[-1] = replace(clauses[-1], need=Need.REQUIRED)
    if clauses and "OR" in operators and Need.EXCLUDED not in (need, clauses[-1].need):
        either = Group((Clause(Need.OPTIONAL, clauses[-1].wanted), Clause(Need.OPTIONAL, wanted)))
        clauses[-1] = replace(clauses[-1], wanted=either)
    else:
        clauses.append(Clause(need, wanted))
