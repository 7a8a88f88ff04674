"""Writes the report: one HTML file that needs nothing else."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from jinja2 import PackageLoader
from markupsafe import Markup

from themecrawl.api.models.evaluation import stored_evaluation
from themecrawl.api.models.files import load_model, model_path
from themecrawl.classify.evaluation.results import Evaluation
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.formats.files import replacing
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.browsing.survey import Survey, survey
from themecrawl.ingest.records import Collection
from themecrawl.report.templating import environment

TOP_WORDS = 8

_TEMPLATES = environment(PackageLoader("themecrawl.report"))


@dataclass(frozen=True, slots=True)
class Report:
    path: Path
    resources: int
    labels: int
    has_scores: bool


@dataclass(frozen=True, slots=True)
class _Learned:
    """What the saved model says about the collection that is reported on."""

    words: Mapping[str, Sequence[str]] = field(default_factory=dict)
    evaluation: Evaluation | None = None
    other_collection: str | None = None
    """Set if the model is that collection's, and so says nothing."""


def write_report(library: Library, path: str | os.PathLike[str], *, overwrite: bool = False) -> Report:
    """Write the library's counts, coverage, scores and mistakes to one self-contained HTML file.

    A file that is not a report is replaced only with `overwrite`.
    """
    path = Path(path).expanduser()
    if path.suffix.lower() not in (".html", ".htm"):
        raise ThemecrawlError(f"The report is HTML, and {path} is not named so. Give a name such as report.html.")
    if not overwrite and path.is_file() and not _is_replaceable(path):
        raise ThemecrawlError(
            f"{path} exists, and is not a report. Choose another name, or replace it with --overwrite."
        )
    counted = survey(library)
    learned = _learned(library, counted.collection)
    static = files("themecrawl.report") / "static"
    style = "".join((static / name).read_text(encoding="utf-8") for name in ("base.css", "report.css"))
    body = _body(library, counted, learned, is_served=False)
    page = _TEMPLATES.get_template("document.html").render(name=library.path.name, style=Markup(style), body=body)
    with replacing(path) as file:
        file.write(page.encode(errors="replace"))
    return Report(path, counted.total, len(counted.sizes), learned.evaluation is not None)


def report_body(library: Library) -> Markup:
    """The report for a page of the server, with links to its articles."""
    counted = survey(library)
    return _body(library, counted, _learned(library, counted.collection), is_served=True)


def _is_replaceable(path: Path) -> bool:
    """Every report, of any library or release, has this title."""
    with path.open("rb") as file:
        opening = file.read(2048)
    return not opening or b" themecrawl report</title>" in opening


def _learned(library: Library, collection: Collection) -> _Learned:
    if not model_path(library).exists():
        return _Learned()
    model = load_model(library)
    if model.history["collection"] != collection:
        return _Learned(other_collection=model.history["collection"])
    return _Learned(model.top_words(TOP_WORDS), stored_evaluation(library))


def _body(library: Library, counted: Survey, learned: _Learned, is_served: bool) -> Markup:
    scored = {scores.label: scores for scores in learned.evaluation.labels} if learned.evaluation else {}
    sizes = {**counted.sizes, **{label: scores.support for label, scores in scored.items()}}
    body = _TEMPLATES.get_template("report.html").render(
        name=library.path.name,
        today=date.today(),
        version=version("themecrawl"),
        survey=counted,
        evaluation=learned.evaluation,
        words=learned.words,
        other_collection=learned.other_collection,
        scored=scored,
        labels=sorted({*learned.words, *scored}, key=lambda label: (-sizes.get(label, 0), label)),
        is_served=is_served,
    )
    return Markup(body)
