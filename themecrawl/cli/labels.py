"""The commands that show and edit the tree of labels."""

from typing import Annotated

import typer

import themecrawl
from themecrawl.cli.options import DEFAULT_LIBRARY, CollectionOption, DatabaseOption, JsonOption, LibraryOption
from themecrawl.cli.output import hint, say, show, show_json, show_table

app = typer.Typer(help="Show and edit the labels. Later crawls and imports follow the edits.", no_args_is_help=True)

LabelArgument = Annotated[str, typer.Argument(help="Its whole path, or a name that only one folder has.")]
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
        hint("labels merge LABEL INTO")
    return None


@app.command()
def rename(
    label: LabelArgument,
    name: Annotated[str, typer.Argument(help="The new name, or a whole new path.")],
    collection: CollectionOption = None,
    library: LibraryOption = DEFAULT_LIBRARY,
    database: DatabaseOption = None,
    as_json: JsonOption = False,
) -> None:
    """Give a label another name."""
    with themecrawl.Library(library, database, create=False) as opened:
        _show_edit(themecrawl.rename_label(opened, label, name, collection), as_json)


@app.command()
def merge(
    label: LabelArgument,
    into: Annotated[str, typer.Argument(help="The label that stays.")],
    collection: CollectionOption = None,
    library: LibraryOption = DEFAULT_LIBRARY,
    database: DatabaseOption = None,
    as_json: JsonOption = False,
) -> None:
    """File everything of one label under another. Subfolders move along."""
    with themecrawl.Library(library, database, create=False) as opened:
        _show_edit(themecrawl.merge_labels(opened, label, into, collection), as_json)


@app.command()
def move(
    label: LabelArgument,
    parent: Annotated[str | None, typer.Argument(help="The new parent, which is made if need be.")] = None,
    top: Annotated[bool, typer.Option("--top", help="Move it to the top of the tree.")] = False,
    collection: CollectionOption = None,
    library: LibraryOption = DEFAULT_LIBRARY,
    database: DatabaseOption = None,
    as_json: JsonOption = False,
) -> None:
    """Put a label, with all below it, under another."""
    if bool(parent) == top:
        raise typer.BadParameter("Give either the new parent or --top.")
    with themecrawl.Library(library, database, create=False) as opened:
        _show_edit(themecrawl.move_label(opened, label, parent, collection), as_json)


@app.command()
def remove(
    label: LabelArgument,
    subfolders: Annotated[bool, typer.Option("--subfolders", help="Remove the labels below it too.")] = False,
    collection: CollectionOption = None,
    library: LibraryOption = DEFAULT_LIBRARY,
    database: DatabaseOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take a label off all resources, for good. The resources stay."""
    with themecrawl.Library(library, database, create=False) as opened:
        _show_edit(themecrawl.remove_label(opened, label, collection, subfolders=subfolders), as_json)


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


def _show_edit(edit: "themecrawl.LabelEdit", as_json: bool) -> None:
    if as_json:
        return show_json(edit)
    show(f"{edit.old} is {f'now {edit.new}' if edit.new else 'removed'}. Resources changed: {edit.resources:,}.")
    return say("A model that was trained before keeps the old labels until you run `themecrawl train`.")
