"""Writes a pile's predictions as a table, beside the pile's own columns."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from themecrawl.api.models.files import Place, model_path
from themecrawl.api.models.piles import PileItem, PileSummary, Sources, read_pile
from themecrawl.api.models.prediction import Labeller
from themecrawl.classify.learning.model import Prediction
from themecrawl.ingest.formats.any_table import table_format, write_any_table
from themecrawl.ingest.formats.layout import Layout
from themecrawl.ingest.library.written import claiming
from themecrawl.ingest.records import Resource
from themecrawl.ingest.workers.progress import OnProgress, unwatched

_ANSWER_COLUMNS = ("predicted_labels", "predicted_score", "ranked_labels", "ranked_scores")


def write_predictions(
    library: Place,
    sources: Sources,
    path: str | os.PathLike[str],
    top: int = 5,
    explain: bool = False,
    *,
    force_label: bool = False,
    layout: Layout | None = None,
    overwrite: bool = False,
    on_progress: OnProgress = unwatched,
) -> PileSummary:
    """`predict` into a .csv, .tsv, .jsonl or .parquet file: each row of the input, with the answer in new columns.

    `import` does not read those columns as labels. A file that is not ours is replaced only with `overwrite`.
    """
    path = Path(path)
    table_format(path)
    labeller = Labeller.of(library, top, explain, force_label)
    summary = PileSummary()

    def rows() -> Iterator[dict[str, Any]]:
        for item, prediction in labeller.label(read_pile(sources, layout or Layout()), on_progress):
            summary.count(prediction)
            yield _input_columns(item, prediction) | _answer_columns(prediction, explain)

    with claiming(model_path(library).parent.parent, path, overwrite=overwrite):
        write_any_table(path, rows(), last=_ANSWER_COLUMNS)
    return summary


def _input_columns(item: PileItem, prediction: Prediction) -> dict[str, Any]:
    if item.row is not None:
        return dict(item.row)
    if isinstance(item.content, str):
        return {"id": prediction.id, "text": item.content}
    article = item.content.article if isinstance(item.content, Resource) else item.content
    return {
        "id": prediction.id,
        "url": article.url,
        "title": article.title,
        "published": article.published and article.published.isoformat(),
    }


def _answer_columns(prediction: Prediction, explain: bool) -> dict[str, Any]:
    best = prediction.ranking[0] if prediction.ranking else None
    columns: dict[str, Any] = {
        "predicted_labels": list(prediction.labels),
        "predicted_score": best and best.score,
        "ranked_labels": [ranked.label for ranked in prediction.ranking],
        "ranked_scores": [ranked.score for ranked in prediction.ranking],
    }
    if explain:
        columns["predicted_from"] = list(best.words) if best else []
    if prediction.problem:
        columns["problem"] = prediction.problem
    return columns
