"""The commands that look after a library: status and check."""

from typing import Annotated

import typer

import themecrawl
from themecrawl.cli.options import DEFAULT_LIBRARY, DatabaseOption, JsonOption, LibraryOption
from themecrawl.cli.output import hint, progress, say, show, show_json, show_table
from themecrawl.ingest.plurals import counted

app = typer.Typer()

_EXAMPLES = 10


@app.command()
def status(
    library: LibraryOption = DEFAULT_LIBRARY, database: DatabaseOption = None, as_json: JsonOption = False
) -> None:
    """Show what the library holds, and the dates that each theme covers."""
    found = themecrawl.status(library, database)
    if as_json:
        return show_json(found)
    days = f", from {found.first_day} to {found.last_day}" if found.first_day else ""
    filed = f"filed {counted(found.assignments, 'time')} under {counted(found.labels, 'label')}"
    show(f"{counted(found.articles, 'article')}, {filed}{days}")
    if found.bookmarks:
        show(f"{counted(found.bookmarks, 'bookmark')} in {counted(found.bookmark_folders, 'folder')}")
    coverage = [(c.label, c.site, "the start" if c.exhausted else c.since, c.until, c.stopped) for c in found.coverage]
    unstored = [("refused", *reason) for reason in found.refused.items()]
    unstored += [("failed", *reason) for reason in found.failed.items()]
    unstored += [("pending", "not fetched yet", found.pending)] if found.pending else []
    for header, rows in (
        (("Site", "Articles"), found.sites.items()),
        (("Label", "Site", "From", "Until", "Paging stopped"), coverage),
        (("Not stored", "Reason", "Addresses"), unstored),
    ):
        if rows:
            show()
            show_table(header, rows)
    return None


@app.command()
def check(
    repair: Annotated[bool, typer.Option("--repair", help="Rewrite the XML files that are missing or differ.")] = False,
    library: LibraryOption = DEFAULT_LIBRARY,
    database: DatabaseOption = None,
    as_json: JsonOption = False,
) -> None:
    """Verify the database, and compare every XML file with it."""
    with themecrawl.Library(library, database, create=False) as opened, progress("Checking") as advance:
        checkup = themecrawl.check(opened, repair=repair, on_progress=advance)
    if as_json:
        show_json(checkup)
    else:
        _show_findings("Faults in the database", checkup.damage)
        _show_findings("Missing files, now written" if repair else "Missing files", checkup.missing)
        _show_findings("Differing files, now rewritten" if repair else "Differing files", checkup.differing)
        _show_findings("Surplus files, now in lost+found" if repair else "Surplus files", checkup.surplus)
    if checkup.is_sound:
        say(f"The library is sound: {checkup.articles:,} articles, each with its XML file.")
        return
    if checkup.damage:
        say("The database is damaged. Restore it from a backup; the XML files were left as they are.")
    else:
        hint("check --repair")
    raise typer.Exit(1)


def _show_findings(heading: str, findings: tuple[str, ...]) -> None:
    if findings:
        show("\n  ".join([f"{heading}: {len(findings):,}", *findings[:_EXAMPLES]]))
