"""Learns the weights that choose a title, a date and a byline, and cross-validates them by site.

usage: python -m training.ranking FOLDER     a folder with gold.jsonl and pages/<id>.html.gz
"""

import html
import json
import sys
import unicodedata
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import optimize, sparse

from benchmarks.corpus import saved_pages
from benchmarks.measuring import print_table
from themecrawl.ingest.extraction.metadata import ranking
from themecrawl.ingest.extraction.metadata.bylines import author_candidates
from themecrawl.ingest.extraction.metadata.declared import read_declared
from themecrawl.ingest.extraction.metadata.languages import declared_locale
from themecrawl.ingest.extraction.metadata.microdata import with_microdata
from themecrawl.ingest.extraction.metadata.publication import date_candidates
from themecrawl.ingest.extraction.metadata.ranking import Candidate, letters
from themecrawl.ingest.extraction.metadata.reading import starting_place
from themecrawl.ingest.extraction.metadata.titles import site_keys, title_candidates
from themecrawl.ingest.extraction.page import Page

FOLDS = 5
MIN_SITES = 4
PENALTY = 3.0
CLASS_NAME_PENALTY = 10.0
"""Words from class names carry over to other sites less well than the other features."""


@dataclass(frozen=True)
class Choice:
    """One field of one page: its candidates, and how right each is."""

    gold: dict[str, Any]
    candidates: list[Candidate[Any]]
    merits: list[float]

    def chosen(self, weights: dict[str, int]) -> int:
        return int(np.argmax([sum(weights.get(name, 0) for name in each.features) for each in self.candidates]))

    def merit(self, weights: dict[str, int]) -> float:
        return self.merits[self.chosen(weights)] if self.candidates else 0.0


def pages(folder: Path, *fields: str) -> Iterator[tuple[dict[str, Any], Page]]:
    wanted = ((gold, markup) for gold, markup in saved_pages(folder) if any(field in gold for field in fields))
    return ((gold, Page(markup, gold["url"])) for gold, markup in wanted)


def key(text: str) -> str:
    return letters(unicodedata.normalize("NFKC", html.unescape(text)))


def names_f1(wanted: Sequence[str], found: Sequence[str]) -> float:
    one, other = set(map(key, wanted)), set(map(key, found))
    return 2 * len(one & other) / (len(one) + len(other)) if one or other else 1.0


def title_choices(folder: Path) -> list[Choice]:
    choices = []
    for gold, page in pages(folder, "title"):
        declared = with_microdata(read_declared(page), page)
        titles = title_candidates(page, declared, site_keys(page, declared))
        choices.append(Choice(gold, titles, [key(title.value) == key(gold["title"]) for title in titles]))
    return choices


def later_choices(folder: Path, title_weights: dict[str, int]) -> tuple[list[Choice], list[Choice]]:
    """Dates and bylines, which are looked for around the chosen headline."""
    dates, bylines = [], []
    for gold, page in pages(folder, "date", "authors"):
        declared = with_microdata(read_declared(page), page)
        sites = site_keys(page, declared)
        titles = title_candidates(page, declared, sites)
        start = starting_place(page, titles[Choice(gold, titles, []).chosen(title_weights)] if titles else None)
        if "date" in gold:
            locale = declared_locale(page, declared)
            days = date_candidates(page, declared, start, locale and locale.value)
            dates.append(Choice(gold, days, [day.value.isoformat()[:10] == gold["date"] for day in days]))
        if "authors" in gold:
            names = author_candidates(page, declared, start, sites)
            bylines.append(Choice(gold, names, [names_f1(gold["authors"], byline.value) for byline in names]))
    return dates, bylines


def targets(choice: Choice) -> list[bool]:
    """The best candidates. Where all are wrong, that is the empty one, if there is one."""
    top = max(choice.merits, default=0)
    return [
        merit == top if top else not each.value for each, merit in zip(choice.candidates, choice.merits, strict=True)
    ]


def fit(choices: Sequence[Choice]) -> dict[str, int]:
    """A softmax over each page's candidates, with weights in hundredths."""
    choices = [choice for choice in choices if any(targets(choice))]
    uses = {(name, choice.gold["site"]) for choice in choices for each in choice.candidates for name in each.features}
    names = sorted(name for name, sites in Counter(name for name, _ in uses).items() if sites >= MIN_SITES)
    columns = {name: column for column, name in enumerate(names)}
    rows = [sorted(columns[name] for name in each.features & columns.keys()) for c in choices for each in c.candidates]
    ends = np.cumsum([0, *map(len, rows)])
    X = sparse.csr_matrix((np.ones(ends[-1]), np.concatenate(rows), ends), shape=(len(rows), len(names)))
    page = np.repeat(np.arange(len(choices)), [len(choice.candidates) for choice in choices])
    right = np.concatenate([targets(choice) for choice in choices])
    penalty = np.array([CLASS_NAME_PENALTY if "." in name.split()[0] else PENALTY for name in names])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(X @ weights)
        every, wanted = np.bincount(page, odds), np.bincount(page, odds * right)
        gradient = X.T @ (odds / every[page] - odds * right / wanted[page]) + penalty * weights
        return np.log(every / wanted).sum() + penalty @ weights**2 / 2, gradient

    weights = optimize.minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return {name: round(100 * weight) for name, weight in zip(names, weights, strict=True) if abs(weight) >= 0.03}


def held_out(choices: Sequence[Choice]) -> Iterator[tuple[Choice, dict[str, int]]]:
    """Each choice, with weights that were learned on other sites."""
    fold: Callable[[Choice], int] = lambda choice: zlib.crc32(choice.gold["site"].encode()) % FOLDS  # noqa: E731
    for number in range(FOLDS):
        weights = fit([choice for choice in choices if fold(choice) != number])
        yield from ((choice, weights) for choice in choices if fold(choice) == number)


def main(folder: Path) -> dict[str, list[Choice]]:
    choices = {"title": title_choices(folder)}
    choices["published"], choices["authors"] = later_choices(folder, fit(choices["title"]))
    rows = (
        (
            name,
            len(field),
            np.mean([choice.merit(weights) for choice, weights in held_out(field)]),
            np.mean([max(choice.merits, default=0) for choice in field]),
        )
        for name, field in choices.items()
    )
    print_table(("Field", "Pages", "Right on unseen sites", "Best candidate"), rows)
    weights = {name: fit(field) for name, field in choices.items()}
    Path(ranking.__file__).with_name(ranking.WEIGHTS).write_text(
        json.dumps(weights, indent=0, ensure_ascii=False) + "\n"
    )
    return choices


if __name__ == "__main__":
    main(Path(sys.argv[1]))
