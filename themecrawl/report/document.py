"""Writes the report: one HTML file that needs nothing else."""

import os
from dataclasses import dataclass
from datetime import date
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from jinja2 import PackageLoader
from markupsafe import Markup

from themecrawl.api.models.evaluation import stored_evaluation
from themecrawl.api.models.prediction import load_model, model_path
from themecrawl.classify.evaluation.results import Evaluation
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.formats.files import replacing
from themecrawl.ingest.library import Library
from themecrawl.report.survey import Survey, survey
from themecrawl.report.templating import environment

TOP_WORDS = 8

_TEMPLATES = environment(PackageLoader("themecrawl.report"))


@dataclass(frozen=True, slots=True)
class Report:
    path: Path
    resources: int
    labels: int
    has_scores: bool


def write_report(library: Library, path: str | os.PathLike[str]) -> Report:
    """Write the library's counts, coverage, scores and mistakes to one self-contained HTML file."""
    path = Path(path).expanduser()
    if path.suffix.lower() not in (".html", ".htm"):
        raise ThemecrawlError(f"The report is HTML, and {path} is not named so. Give a name such as report.html.")
    counted, evaluation = survey(library), stored_evaluation(library)
    static = files("themecrawl.report") / "static"
    style = "".join((static / name).read_text(encoding="utf-8") for name in ("base.css", "report.css"))
    body = _body(library, counted, evaluation, is_served=False)
    page = _TEMPLATES.get_template("document.html").render(name=library.path.name, style=Markup(style), body=body)
    with replacing(path) as file:
        file.write(page.encode(errors="replace"))
    return Report(path, counted.total, len(counted.sizes), evaluation is not None)


def report_body(library: Library) -> Markup:
    """The report for a page of the server, with links to its articles."""
    return _body(library, survey(library), stored_evaluation(library), is_served=True)


def _body(library: Library, counted: Survey, evaluation: Evaluation | None, is_served: bool) -> Markup:
    words = load_model(library).top_words(TOP_WORDS) if model_path(library).exists() else {}
    scored = {scores.label: scores for scores in evaluation.labels} if evaluation else {}
    support = {label: scores.support for label, scores in scored.items()}
    body = _TEMPLATES.get_template("report.html").render(
        name=library.path.name,
        today=date.today(),
        version=version("themecrawl"),
        survey=counted,
        evaluation=evaluation,
        words=words,
        scored=scored,
        labels=sorted({*words, *scored}, key=lambda label: (-support.get(label, counted.sizes.get(label, 0)), label)),
        is_served=is_served,
    )
    return Markup(body)
