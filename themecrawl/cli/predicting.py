"""predict."""

import sys
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any

import typer

import themecrawl
from themecrawl.cli.options import DEFAULT_LIBRARY, DatabaseOption, JsonOption, LibraryOption, OverwriteOption
from themecrawl.cli.output import progress, say, show, show_json
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.plurals import counted

if TYPE_CHECKING:
    from themecrawl.api.models.piles import PileSummary
    from themecrawl.classify.learning.model import Prediction

_STANDARD_INPUT = "standard input"


def predict(
    sources: Annotated[
        list[str] | None,
        typer.Argument(metavar="FILE|FOLDER|URL|-", help="Text, HTML, a corpus file or WARC.", show_default=False),
    ] = None,
    unlabelled: Annotated[bool, typer.Option("--unlabelled", help="The library's own unlabelled articles.")] = False,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a .csv, .tsv, .jsonl or .parquet table.")
    ] = None,
    overwrite: OverwriteOption = False,
    force_label: Annotated[bool, typer.Option("--force-label", help="Give even an off-topic text a label.")] = False,
    top: Annotated[int, typer.Option(min=0, help="Labels to rank; 0 for all.")] = 5,
    explain: Annotated[bool, typer.Option("--explain", help="Show the words behind each label.")] = False,
    text_column: Annotated[str | None, typer.Option(help="Where a corpus file has its texts.")] = None,
    encoding: Annotated[str | None, typer.Option(help="Of a file that is not UTF-8.")] = None,
    library: LibraryOption = DEFAULT_LIBRARY,
    database: DatabaseOption = None,
    as_json: JsonOption = False,
) -> None:
    """Label texts, pages, corpus files, folders or the library's unlabelled articles."""
    from themecrawl.api.models.piles import PileSummary
    from themecrawl.ingest.formats.layout import Layout

    if not sources and not unlabelled:
        raise ThemecrawlError("Name a file, a folder or an address to label, or give --unlabelled.")
    options: dict[str, Any] = {"force_label": force_label, "layout": Layout(text=text_column, encoding=encoding)}
    with ExitStack() as stack:
        pile: Iterable[Any] = [_source(name, stack) for name in sources or ()]
        if unlabelled:
            opened = stack.enter_context(themecrawl.Library(library, database, create=False))
            pile = chain(pile, themecrawl.unlabelled(opened))
        options["on_progress"] = stack.enter_context(progress("Predicting"))
        if output:
            summary = themecrawl.write_predictions(library, pile, output, top, explain, overwrite=overwrite, **options)
        else:
            summary = PileSummary()
            for prediction in themecrawl.predict(library, pile, top, explain, **options):
                summary.count(prediction)
                is_piped = prediction.id.endswith(_STANDARD_INPUT)
                _show_prediction(replace(prediction, id="-") if is_piped else prediction, explain, as_json)
    if output and as_json:
        show_json(summary)
    if output or summary.texts + summary.unread != 1:
        _show_summary(summary, output)


def _source(name: str, stack: ExitStack) -> str | Path:
    """Standard input becomes a file, so that it is recognised like any other."""
    from themecrawl.ingest.addresses import is_web

    if name != "-":
        return name if is_web(name) else Path(name)
    path = Path(stack.enter_context(TemporaryDirectory())) / _STANDARD_INPUT
    with path.open("wb") as file:
        copyfileobj(sys.stdin.buffer, file)
    return path


def _show_prediction(prediction: "Prediction", explain: bool, as_json: bool) -> None:
    if as_json:
        ranking = prediction.ranking if explain else [{"label": r.label, "score": r.score} for r in prediction.ranking]
        line = {"id": prediction.id, "labels": prediction.labels, "ranking": ranking}
        show_json(line | {"problem": prediction.problem} if prediction.problem else line)
    elif prediction.problem:
        show(f"{prediction.id}: not read ({prediction.problem})")
    else:
        show(f"{prediction.id}: {'; '.join(prediction.labels) or 'none of these'}")
        width = max(len(ranked.label) for ranked in prediction.ranking)
        for ranked in prediction.ranking:
            mark = "*" if ranked.label in prediction.labels else " "
            show(f"  {mark} {ranked.score:.3f}  {ranked.label:{width}}  {', '.join(ranked.words)}".rstrip())


def _show_summary(summary: "PileSummary", output: Path | None) -> None:
    say(f"Labelled {summary.labelled:,} of {counted(summary.texts, 'text')}.")
    if summary.labelled < summary.texts:
        say(f"Off topic or empty: {summary.texts - summary.labelled:,}.")
    if summary.unread:
        say(f"Files or pages with no text to label: {summary.unread:,}. Each has a row that says why.")
    if output:
        say(f"Wrote {output}.")
