"""Reads another model's answers for a library's test documents."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import isfinite
from pathlib import Path
from typing import Any

import numpy as np

from themecrawl.classify.arrays import Array
from themecrawl.classify.evaluation.sample import LibrarySample
from themecrawl.classify.evaluation.trial import Answers
from themecrawl.classify.learning.examples import Verdicts
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.formats import cells
from themecrawl.ingest.formats.corpus import Format, file_format, open_rows
from themecrawl.ingest.formats.entries import Entries, Row
from themecrawl.ingest.formats.exports import to_record
from themecrawl.ingest.formats.layout import Layout, column_key
from themecrawl.ingest.library.packing import address_identity
from themecrawl.ingest.records import Resource

_LABEL_COLUMNS = ("predicted_labels", "predictions", "prediction", "labels", "label")


@dataclass(frozen=True, slots=True)
class _GivenLabels:
    labels: frozenset[str]
    scores: Mapping[str, float]


def read_answers(path: Path, sample: LibrarySample, rows: Array) -> Answers:
    """The file's answer for each of these rows of the sample. Its rows about other documents are passed over."""
    dataset = sample.dataset
    resources = list(dataset.library.load(sample.numbers[rows].tolist(), dataset.collection))
    answers = _matched(path, resources, sample)
    columns = _label_columns(path, answers, sample)
    answer_of = dict(zip(rows.tolist(), answers, strict=True))

    def verdicts(batch: Array) -> Verdicts:
        scores = np.zeros((len(batch), len(sample.examples.labels)))
        chosen = np.zeros(scores.shape, bool)
        for place, row in enumerate(batch.tolist()):
            answer = answer_of[row]
            chosen[place, [columns[label] for label in answer.labels]] = True
            if answer.scores:
                scores[place] = min(0, min(answer.scores.values()) - 1)
                scores[place, [columns[label] for label in answer.scores]] = list(answer.scores.values())
            else:
                scores[place] = chosen[place]
        return Verdicts(scores, chosen)

    return verdicts


def _matched(path: Path, resources: Sequence[Resource], sample: LibrarySample) -> list[_GivenLabels]:
    """By address where both have one, else by id."""
    places = defaultdict(set)
    for place, resource in enumerate(resources):
        places[to_record(resource, sample.dataset.collection)["id"]].add(place)
        if resource.article.url:
            places[address_identity(resource.article.url)].add(place)
    found: dict[int, _GivenLabels] = {}
    for keys, answer in _read(path):
        key = next((key for key in keys if key in places), None)
        if key is None:
            continue
        if len(places[key]) > 1:
            raise ThemecrawlError(f"Several test documents have the id {key!r}. Give each row of {path} a url.")
        [place] = places[key]
        if found.setdefault(place, answer) != answer:
            raise ThemecrawlError(f"{path} has different answers for {key!r}. Keep one row for each test document.")
    missing = [resource for place, resource in enumerate(resources) if place not in found]
    if missing:
        raise ThemecrawlError(
            f"{path} has no answer for {len(missing):,} of the {len(resources):,} test documents, such as "
            f"{to_record(missing[0])['id']!r}. `themecrawl export --release DIR` writes the test part, with its ids."
        )
    return [found[place] for place in range(len(resources))]


def _read(path: Path) -> Iterator[tuple[list[str], _GivenLabels]]:
    """Each row's answer, with the names that it gives its document."""
    kind = file_format(path)
    if kind not in (Format.JSON_LINES, Format.TABLE, Format.PARQUET):
        raise ThemecrawlError(f"{path} is not JSON Lines, CSV, TSV or Parquet. Save the predictions as one of those.")
    rows = open_rows(path, kind, Layout(labels=_LABEL_COLUMNS))
    keys = {column_key(column) for column in rows.columns}
    column = next((name for name in _LABEL_COLUMNS if name in keys), None)
    if not column:
        raise ThemecrawlError(f"{path} has no column `labels` (found: {', '.join(rows.columns[:30])}). Add one.")
    entries = Entries(path, rows, Layout(labels=(column,), text="", date="")).read(labelled=True)
    for (line, row), entry in zip(rows, entries, strict=True):
        resource = entry.resource
        urls = filter(None, (resource.article.url, cells.address_of(resource.id)))
        try:
            scores = _scores({column_key(name): value for name, value in row.items()})
        except (ValueError, TypeError, KeyError):
            raise ThemecrawlError(
                f'{path}, row {line}: the scores are not numbers by label. Write them as {{"Sport": 0.9}}.'
            ) from None
        # pandas writes a column of whole numbers as 12.0 once it has a gap.
        names = [*map(address_identity, urls), resource.id, resource.id.removesuffix(".0")]
        yield names, _GivenLabels(frozenset(resource.labels), scores)


def _scores(row: Row) -> dict[str, float]:
    """From `scores`, or from what `predict --json` and `predict --output` write."""
    pairs: Any
    if row.get("ranked_labels"):
        pairs = zip(_listed(row["ranked_labels"]), _listed(row["ranked_scores"]), strict=True)
    elif row.get("ranking"):
        pairs = [(entry["label"], entry["score"]) for entry in _listed(row["ranking"])]
    else:
        [written] = _listed(f"[{row['scores']}]") if isinstance(row.get("scores"), str) and row["scores"] else [None]
        pairs = dict(written or row.get("scores") or {}).items()
    scores = {str(label): float(score) for label, score in pairs if score is not None}
    if not all(map(isfinite, scores.values())):
        raise ValueError("not finite")
    return scores


def _listed(cell: Any) -> list[Any]:
    items = cells.items_of(cell)
    return str(cell).split("|") if items is None else items


def _label_columns(path: Path, answers: Sequence[_GivenLabels], sample: LibrarySample) -> dict[str, int]:
    """For each label as the file spells it: a whole path, or a name that only one folder has."""
    tree = sample.dataset.library.tree(sample.dataset.collection)
    scored = {label: column for column, label in enumerate(sample.examples.labels)}
    columns = {}
    for name in sorted({name for answer in answers for name in (*answer.labels, *answer.scores)}):
        try:
            columns[name] = scored[name if name in scored else tree.lookup(" ".join(name.split())).label]
        except ThemecrawlError as error:
            raise ThemecrawlError(f"{path}: {error}") from None
        except KeyError:
            raise ThemecrawlError(f"{path} has the label {name!r}, which is not among those being scored.") from None
    return columns
