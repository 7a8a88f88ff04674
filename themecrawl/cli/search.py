"""The `search` command."""

from collections.abc import Sequence
from typing import Annotated

import typer

import themecrawl
from themecrawl.cli.options import (
    DEFAULT_LIBRARY,
    CollectionOption,
    DatabaseOption,
    JsonOption,
    LabelFilter,
    LanguageFilter,
    LibraryOption,
    SinceOption,
    SiteFilter,
    UntilOption,
)
from themecrawl.cli.output import progress, say, show_json, show_table

app = typer.Typer()


# An excluded word, such as -brazil, is not an option.
@app.command(context_settings={"ignore_unknown_options": True})
def search(
    query: Annotated[list[str], typer.Argument(help='Any of these words, or: one AND other, "a phrase", -word.')],
    label: LabelFilter = None,
    site: SiteFilter = None,
    language: LanguageFilter = None,
    since: SinceOption = None,
    until: UntilOption = None,
    limit: Annotated[int, typer.Option(min=1, help="Results to show.")] = 20,
    offset: Annotated[int, typer.Option(min=0, help="Results to skip.")] = 0,
    library: LibraryOption = DEFAULT_LIBRARY,
    database: DatabaseOption = None,
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """Rank the library's articles for some words."""
    for word in query:
        if word.startswith("--"):
            raise typer.BadParameter(f"There is no option {word}.")
    selection = themecrawl.Selection(collection, label or (), site or (), language or (), since, until)
    with themecrawl.Library(library, database, create=False) as opened, progress("Indexing") as advance:
        found = themecrawl.search(opened, " ".join(query), selection, limit, offset, on_progress=advance)
    if as_json:
        return show_json(found)
    if found.hits:
        rows = (
            (hit.score, hit.day, (hit.title or hit.summary)[:70], _matches(hit.matches), hit.url or hit.id)
            for hit in found.hits
        )
        show_table(("Score", "Day", "Title", "Matches", "Address or id"), rows)
    return say(f"Showing {len(found.hits):,} of {found.total:,} matches.")


def _matches(matches: Sequence[str]) -> str:
    return ", ".join([*dict.fromkeys(match.lower() for match in matches)][:4])
