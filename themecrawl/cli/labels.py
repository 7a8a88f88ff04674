"""The commands that show and edit the tree of labels."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

import themecrawl
from themecrawl.cli.options import (
    DEFAULT_LIBRARY,
    CollectionOption,
    DatabaseOption,
    JsonOption,
    LibraryOption,
    OverwriteOption,
)
from themecrawl.cli.output import hint, progress, say, show, show_json, show_table
from themecrawl.cli.review import review

app = typer.Typer(help="Show and edit the labels. Later crawls and imports follow the edits.", no_args_is_help=True)

_LABEL_HELP = "A whole path, or a name that only one folder has."
_PAIRS_SHOWN = 20


@app.command("list")
def list_labels(
    collection: CollectionOption = None,
    library: LibraryOption = DEFAULT_LIBRARY,
    database: DatabaseOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the labels with their counts, and point out those that overlap heavily or are often confused."""
    with themecrawl.Library(library, database, create=False) as opened:
        found = themecrawl.list_labels(opened, collection)
    if as_json:
        return show_json(found)
    titled = any(count.title for count in found.labels)
    counts = [(count.label, count.resources, count.title or "")[: 2 + titled] for count in found.labels]
    show_table(("Label", "Filed", "Stands for")[: 2 + titled], counts)
    for header, rows in (
        (
            ("Overlapping", "Mostly within", "Shared", "Share"),
            [(o.label, o.within, o.shared, o.share) for o in found.overlaps],
        ),
        (
            ("Confused", "Taken for", "Times", "Share"),
            [(c.label, c.mistaken_for, c.count, c.share) for c in found.confusions],
        ),
    ):
        if rows:
            show()
            show_table(header, rows[:_PAIRS_SHOWN])
        if len(rows) > _PAIRS_SHOWN:
            say(f"--json lists all {len(rows):,} pairs.")
    if found.redirects:
        show()
        show_table(("Former label", "Now"), ((old, new or "(removed)") for old, new in found.redirects.items()))
    if found.overlaps or found.confusions:
        hint("labels match")
    return None


app.command()(review)


@app.command()
def rename(
    label: Annotated[str, typer.Argument(help=_LABEL_HELP)],
    name: Annotated[str, typer.Argument(help="The new name, or a whole new path.")],
    collection: CollectionOption = None,
    library: LibraryOption = DEFAULT_LIBRARY,
    database: DatabaseOption = None,
    as_json: JsonOption = False,
) -> None:
    """Give a label another name."""
    with themecrawl.Library(library, database, create=False) as opened:
        _show_edits([themecrawl.rename_label(opened, label, name, collection)], as_json)


@app.command()
def merge(
    labels: Annotated[
        list[str], typer.Argument(metavar="LABEL... INTO", help="The labels that go, and then the one that stays.")
    ],
    collection: CollectionOption = None,
    library: LibraryOption = DEFAULT_LIBRARY,
    database: DatabaseOption = None,
    as_json: JsonOption = False,
) -> None:
    """File everything of some labels under another. Subfolders move along."""
    *sources, into = labels
    if not sources:
        raise typer.BadParameter("Name at least one label that goes, and then the one that stays.")
    with themecrawl.Library(library, database, create=False) as opened, opened.writing():
        edits = [themecrawl.merge_labels(opened, label, into, collection) for label in sources]
    _show_edits(edits, as_json)


@app.command()
def move(
    labels: Annotated[
        list[str],
        typer.Argument(metavar="LABEL... PARENT", help="The labels, and then their new parent, made if need be."),
    ],
    top: Annotated[bool, typer.Option("--top", help="Move them to the top of the tree, and name no parent.")] = False,
    collection: CollectionOption = None,
    library: LibraryOption = DEFAULT_LIBRARY,
    database: DatabaseOption = None,
    as_json: JsonOption = False,
) -> None:
    """Put labels, with all below them, under another."""
    moved = labels if top else labels[:-1]
    parent = None if top else labels[-1]
    if not moved:
        raise typer.BadParameter("Give either the new parent or --top.")
    with themecrawl.Library(library, database, create=False) as opened, opened.writing():
        edits = [themecrawl.move_label(opened, label, parent, collection) for label in moved]
    _show_edits(edits, as_json)


@app.command()
def remove(
    labels: Annotated[list[str] | None, typer.Argument(help=_LABEL_HELP, show_default=False)] = None,
    subfolders: Annotated[bool, typer.Option("--subfolders", help="Remove the labels below them too.")] = False,
    fewer_than: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Instead, every label with fewer than N resources.")
    ] = None,
    collection: CollectionOption = None,
    library: LibraryOption = DEFAULT_LIBRARY,
    database: DatabaseOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take labels off all resources, for good. The resources stay."""
    if bool(labels) == bool(fewer_than):
        raise typer.BadParameter("Give either labels or --fewer-than.")
    with themecrawl.Library(library, database, create=False) as opened, opened.writing():
        edits = [themecrawl.remove_label(opened, label, collection, subfolders=subfolders) for label in labels or ()]
        if fewer_than:
            edits += themecrawl.remove_rare_labels(opened, fewer_than, collection)
    _show_edits(edits, as_json)


@app.command()
def match(
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the proposals as a table for `labels apply`.")
    ] = None,
    overwrite: OverwriteOption = False,
    embeddings: Annotated[
        str | None, typer.Option(metavar="MODEL", help='Compare across languages too, as with "multilingual".')
    ] = None,
    library: LibraryOption = DEFAULT_LIBRARY,
    database: DatabaseOption = None,
    as_json: JsonOption = False,
) -> None:
    """Propose the labels that mean the same, from their articles and names. Nothing is merged yet."""
    with themecrawl.Library(library, database, create=False) as opened, progress("Matching") as advance:
        matches = themecrawl.match_labels(
            opened, embeddings=embeddings, output=output, overwrite=overwrite, on_progress=advance
        )
    if as_json:
        for found in matches:
            show_json(found)
    elif matches:
        rows = [
            (label, count, found.into, found.articles[0], found.score)
            for found in matches
            for label, count in zip(found.labels[1:], found.articles[1:], strict=True)
        ]
        show_table(("Label", "Articles", "Into", "Articles", "Score"), rows)
    if not matches:
        say("No two labels seem to mean the same.")
    elif output:
        say(f"Read {output}, and delete the rows that you disagree with.")
        hint(f"labels apply {shlex.quote(str(output))}")
    else:
        hint("labels match --output matches.tsv")


@app.command()
def apply(
    file: Annotated[Path, typer.Argument(help="Rows of label and into, or the lines of `labels match --json`.")],
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="If the file is not UTF-8.")] = None,
    collection: CollectionOption = None,
    library: LibraryOption = DEFAULT_LIBRARY,
    database: DatabaseOption = None,
    as_json: JsonOption = False,
) -> None:
    """Merge, rename, move and remove labels as a mapping file says: all of it or, if one row fails, nothing."""
    with themecrawl.Library(library, database, create=False) as opened:
        edits = themecrawl.apply_labels(opened, file, collection, encoding=encoding)
    _show_edits(edits, as_json)


@app.command()
def restore(
    label: Annotated[str, typer.Argument(help="Its whole former path.")],
    collection: CollectionOption = None,
    library: LibraryOption = DEFAULT_LIBRARY,
    database: DatabaseOption = None,
    as_json: JsonOption = False,
) -> None:
    """Let crawls and imports use a removed, renamed or merged label again."""
    with themecrawl.Library(library, database, create=False) as opened:
        edit = themecrawl.restore_label(opened, label, collection)
    if as_json:
        return show_json(edit)
    return show(f"{edit.old} can be used again. Crawl or import to fill it.")


def _show_edits(edits: Sequence["themecrawl.LabelEdit"], as_json: bool) -> None:
    for edit in edits:
        if as_json:
            show_json(edit)
        else:
            fate = f"now {edit.new}" if edit.new else "removed"
            show(f"{edit.old} is {fate}. Resources changed: {edit.resources:,}.")
    if not edits:
        say("No label had to be changed.")
    elif not as_json:
        say("A model that was trained before keeps the old labels until you run `themecrawl train`.")
