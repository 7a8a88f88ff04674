"""index, train and evaluate."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

import themecrawl
from themecrawl.cli import predicting, scores
from themecrawl.cli.options import (
    DEFAULT_LIBRARY,
    ClusterOption,
    CollectionOption,
    DatabaseOption,
    JsonOption,
    LabelFilter,
    LibraryOption,
    MinCountOption,
)
from themecrawl.cli.output import hint, progress, say, show, show_json
from themecrawl.ingest.errors import ThemecrawlError

app = typer.Typer()

_THESIS = "The thesis's approaches (write 2=VALUE for level 2 alone; the root is level 1)"
_APPROACHES = (
    "auto, or the thesis's 1 (flat), 2.1, 2.2 (down the tree) or 3. "
    "Approach 3 ranks well but, as published, chooses too many labels; see --decide-by-path."
)


def _by_level(text: str) -> Any:
    return typer.Option(metavar="VALUE", help=text, rich_help_panel=_THESIS, show_default=False)


Cost = Annotated[list[str] | None, _by_level("LIBLINEAR's C.")]
NegativeWeight = Annotated[list[str] | None, _by_level("A number, or ratio.")]
Threshold = Annotated[list[str] | None, _by_level("Explore a branch above this probability.")]
OrderRelevant = Annotated[list[str] | None, _by_level("Rank the relevant folders by path or prior.")]
OrderRest = Annotated[list[str] | None, _by_level("Rank the others by path or prior.")]
Vocabulary = Annotated[list[str] | None, _by_level("Stems for each deciding folder.")]
DecideByPath = Annotated[
    bool, typer.Option("--decide-by-path", help="Choose by path probability.", rich_help_panel=_THESIS)
]
Embeddings = Annotated[
    str | None, typer.Option(metavar="MODEL", help="Add sentence embeddings: multilingual, a hub name or a folder.")
]
Mask = Annotated[bool, typer.Option(help="Learn nothing from a label that is unknown for an article.")]


@app.command()
def index(
    library: LibraryOption = DEFAULT_LIBRARY,
    database: DatabaseOption = None,
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """Index the articles that are new or changed, for training and for search."""
    with themecrawl.Library(library, database, create=False) as opened, progress("Indexing") as advance:
        report = themecrawl.update_index(opened, collection, on_progress=advance)
    if as_json:
        return show_json(report)
    show(f"Indexed {report.indexed:,} new or changed documents. The index holds {report.stems:,} stems.")
    return hint("train")


@app.command()
def train(
    approach: Annotated[str, typer.Option(help=_APPROACHES)] = "auto",
    embeddings: Embeddings = None,
    label: LabelFilter = None,
    min_count: MinCountOption = 0,
    validation: Annotated[
        bool, typer.Option("--validation", help="Learn from the training part alone, and score on the validation part.")
    ] = False,
    mask: Mask = True,
    seed: Annotated[int, typer.Option(min=0, help="Hold back another fifth than the library's own.")] = 0,
    cost: Cost = None,
    negative_weight: NegativeWeight = None,
    threshold: Threshold = None,
    order_relevant: OrderRelevant = None,
    order_rest: OrderRest = None,
    vocabulary: Vocabulary = None,
    decide_by_path: DecideByPath = False,
    tasks: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also write each binary task as ARFF.", rich_help_panel=_THESIS)
    ] = None,
    cluster: ClusterOption = None,
    library: LibraryOption = DEFAULT_LIBRARY,
    database: DatabaseOption = None,
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """Index what is new, and learn the labels from all but a given test part."""
    options = _options(cost, negative_weight, threshold, order_relevant, order_rest, vocabulary)
    settings = themecrawl.Settings(approach, options, decide_by_path, embeddings)
    scope: dict[str, Any] = {"collection": collection, "labels": label or (), "min_count": min_count, "mask": mask}
    with themecrawl.Library(library, database, create=False) as opened, progress("Training") as advance:
        if tasks:
            written = themecrawl.export_tasks(opened, tasks, settings, **scope)
            say(f"Wrote {len(written):,} binary tasks to {tasks}.")
        training = themecrawl.train(
            opened, settings, validation=validation, seed=seed, cluster=cluster, on_progress=advance, **scope
        )
    if as_json:
        return show_json(training)
    scores.show_training(training)
    return hint("evaluate")


@app.command()
def evaluate(
    approach: Annotated[list[str] | None, typer.Option(help="Train and score this one, not the saved model.")] = None,
    compare: Annotated[
        bool, typer.Option("--compare", help="Set all approaches, or those named, side by side.")
    ] = False,
    predictions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Score another model's answers for the test part.")
    ] = None,
    details: Annotated[bool, typer.Option("--details", help="Show every label and every level.")] = False,
    split: Annotated[str | None, typer.Option(help="given, stratified, validation, k-fold, time or site.")] = None,
    folds: Annotated[int | None, typer.Option(min=2, help="For k-fold; 5 by default.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="For stratified and k-fold.")] = None,
    embeddings: Embeddings = None,
    label: LabelFilter = None,
    min_count: MinCountOption = 0,
    mask: Mask = True,
    cost: Cost = None,
    negative_weight: NegativeWeight = None,
    threshold: Threshold = None,
    order_relevant: OrderRelevant = None,
    order_rest: OrderRest = None,
    vocabulary: Vocabulary = None,
    decide_by_path: DecideByPath = False,
    task: Annotated[str | None, typer.Option(help="folders or tags: score the bookmark suggestions instead.")] = None,
    cluster: ClusterOption = None,
    library: LibraryOption = DEFAULT_LIBRARY,
    database: DatabaseOption = None,
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score the model, or compare approaches, on documents that they have not seen."""
    if folds and split not in (None, "k-fold"):
        raise ThemecrawlError(f"--folds is for --split k-fold. Leave it out for --split {split}.")
    options = _options(cost, negative_weight, threshold, order_relevant, order_rest, vocabulary)
    names = approach or (["1", "2.1", "2.2", "3", "auto"] if compare else [])
    wanted = _experiments(names, options, decide_by_path, embeddings)
    if predictions and (wanted or folds or seed or not mask):
        raise ThemecrawlError("--predictions trains nothing. It goes only with --split, --label and --min-count.")
    side_by_side = compare or len(wanted) > 1
    scope: dict[str, Any] = {
        "split": "k-fold" if folds else split,
        "collection": collection,
        "labels": label or (),
        "min_count": min_count,
    }
    training: dict[str, Any] = {"folds": folds or 5, "mask": mask, "cluster": cluster}
    with themecrawl.Library(library, database, create=False) as opened:
        if task:
            from themecrawl.cli.bookmarks import show_replay

            return show_replay(opened, task, as_json)
        with progress("Evaluating") as advance:
            if side_by_side:
                found = themecrawl.compare(opened, wanted, seed=seed or 0, on_progress=advance, **scope, **training)
            elif predictions:
                found = (themecrawl.evaluate_predictions(opened, predictions, on_progress=advance, **scope),)
            else:
                settings = wanted[0] if wanted else None
                found = (themecrawl.evaluate(opened, settings, seed=seed, on_progress=advance, **scope, **training),)
    if as_json:
        return show_json(found if side_by_side else found[0])
    if side_by_side:
        scores.show_comparison(found)
        return hint("train --approach NAME")
    scores.show_evaluation(found[0], details)
    return hint("predict FILE")


app.command()(predicting.predict)


def _experiments(
    names: list[str], options: dict[str, Any], decide_by_path: bool, embeddings: str | None
) -> list["themecrawl.Settings"]:
    """Among several approaches, each takes the options that are meant for it."""
    if len(names) > 1:
        return [
            themecrawl.Settings(name, embeddings=embeddings)
            if name == "auto"
            else themecrawl.Settings(name, options, decide_by_path)
            for name in names
        ]
    if names or options or decide_by_path or embeddings:
        return [themecrawl.Settings(names[0] if names else "auto", options, decide_by_path, embeddings)]
    return []


def _options(*given: list[str] | None) -> dict[str, Any]:
    names = ("cost", "negative_weight", "threshold", "order_relevant", "order_rest", "vocabulary")
    return {name: dict(map(_level_value, values)) for name, values in zip(names, given, strict=True) if values}


def _level_value(text: str) -> tuple[int, object]:
    level, _, value = text.rpartition("=")
    if level and not level.isdecimal():
        raise ThemecrawlError(f"{text} names no level. Write a value, or a level and a value as in 2=15.")
    for kind in (int, float):
        with suppress(ValueError):
            return int(level or 0), kind(value)
    return int(level or 0), value
