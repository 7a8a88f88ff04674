"""The options that several commands share."""

from datetime import date
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from themecrawl.cli.output import named_library
from themecrawl.ingest.library.location import library_folder
from themecrawl.ingest.records import ArticleKind, Collection

DEFAULT_LIBRARY = Path("library")


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter(f"{text} is not a day. Write it as 2026-03-01.") from None


def _remember(context: typer.Context, library: Path) -> Path:
    if library_folder(library) != library_folder(None):
        context.call_on_close(partial(named_library.reset, named_library.set(str(library))))
    return library


LibraryOption = Annotated[
    Path,
    typer.Option(
        "--library", envvar="THEMECRAWL_LIBRARY", metavar="DIR", callback=_remember, help="The library's folder."
    ),
]
DatabaseOption = Annotated[
    str | None,
    typer.Option("--database", envvar="THEMECRAWL_DATABASE", metavar="URL", help="PostgreSQL instead of SQLite."),
]
ClusterOption = Annotated[
    str | None, typer.Option("--cluster", metavar="ADDRESS", help="Spread the work over this Dask scheduler's workers.")
]
CollectionOption = Annotated[
    Collection | None, typer.Option("--collection", help="By default the only one in use, else articles.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
OverwriteOption = Annotated[bool, typer.Option("--overwrite", help="Replace the file, whoever wrote it.")]
PluginsOption = Annotated[Path | None, typer.Option("--plugins", metavar="DIR", help="A folder of your own wrappers.")]
RulesOption = Annotated[Path | None, typer.Option("--rules", metavar="DIR", help="A checkout of ftr-site-config.")]

LabelFilter = Annotated[list[str] | None, typer.Option("--label", help="Only this folder and those below it.")]
SiteFilter = Annotated[list[str] | None, typer.Option("--site", help="Only this site.")]
LanguageFilter = Annotated[list[str] | None, typer.Option("--language", help="Only this language, such as de.")]
TagFilter = Annotated[list[str] | None, typer.Option("--tag", help="Only those with this tag.")]
KindFilter = Annotated[
    list[ArticleKind] | None, typer.Option("--kind", case_sensitive=False, help="Only pages of this kind.")
]
MinCountOption = Annotated[
    int, typer.Option("--min-count", min=0, metavar="N", help="Leave out the labels with fewer articles than this.")
]
SinceOption = Annotated[date | None, typer.Option("--since", parser=_day, metavar="DAY", help="From this day on.")]
UntilOption = Annotated[date | None, typer.Option("--until", parser=_day, metavar="DAY", help="Up to this day.")]
