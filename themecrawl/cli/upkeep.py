"""The commands that look after a library: status and check."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

import themecrawl
from themecrawl.cli.options import DEFAULT_LIBRARY, DatabaseOption, JsonOption, LibraryOption
from themecrawl.cli.output import hint, progress, say, show, show_json, show_table
from themecrawl.ingest.plurals import counted

if TYPE_CHECKING:
    from themecrawl.ingest.library.status import Coverage, Status

app = typer.Typer()

_EXAMPLES = 10
_THEMES_LISTED = 25


@app.command()
def status(
    every: Annotated[bool, typer.Option("--all", help="List every theme, however many there are.")] = False,
    library: LibraryOption = DEFAULT_LIBRARY,
    database: DatabaseOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show what the library holds, and the dates that each theme covers."""
    found = themecrawl.status(library, database)
    if as_json:
        return show_json(found)
    _show_counts(found)
    _show_section(("Site", "Articles"), list(found.sites.items()))
    _show_coverage(found.coverage, every)
    by_state = {"refused": found.refused, "failed": found.failed, "given up": found.given_up}
    unstored = [(state, reason, count) for state, reasons in by_state.items() for reason, count in reasons.items()]
    if found.pending:
        unstored.append(("pending", "not fetched yet", found.pending))
    _show_section(("Not stored", "Reason", "Addresses"), unstored)
    if found.given_up:
        say("Addresses that were given up are asked for again only by `themecrawl crawl --retry`.")
    return None


def _show_counts(found: "Status") -> None:
    days = f", from {found.first_day} to {found.last_day}" if found.first_day else ""
    filed = f"filed {counted(found.assignments, 'time')} under {counted(found.labels, 'label')}"
    show(f"{counted(found.articles, 'article')}, {filed}{days}")
    others = {"background": found.background} | found.kinds
    listed = [f"{count:,} {kind}" for kind, count in others.items() if count and kind != "article"]
    if listed:
        show(f"Among them: {', '.join(listed)}")
    if found.bookmarks:
        show(f"{counted(found.bookmarks, 'bookmark')} in {counted(found.bookmark_folders, 'folder')}")


def _show_coverage(coverage: Sequence["Coverage"], every: bool) -> None:
    """Of many themes, only the incomplete ones are listed."""
    incomplete = [theme for theme in coverage if not theme.exhausted]
    listed = coverage if every or len(coverage) <= _THEMES_LISTED else incomplete[:_THEMES_LISTED]
    if coverage:
        show()
        complete = len(coverage) - len(incomplete)
        show(f"{counted(len(coverage), 'listing')}: {complete:,} read to the end, {len(incomplete):,} incomplete")
    rows = [(theme.name, theme.site, *theme.days, theme.stopped) for theme in listed]
    _show_section(("Label", "Site", "From", "Until", "Paging stopped"), rows)
    if len(listed) < len(coverage):
        unlisted = Counter(theme.stopped or "not paged yet" for theme in incomplete[len(listed) :])
        _show_section(("More incomplete", "Paging stopped"), [(count, why) for why, count in unlisted.most_common()])
        say("--all lists every one.")


def _show_section(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    if rows:
        show()
        show_table(header, rows)


@app.command()
def check(
    repair: Annotated[bool, typer.Option("--repair", help="Rewrite the XML files that are missing or differ.")] = False,
    library: LibraryOption = DEFAULT_LIBRARY,
    database: DatabaseOption = None,
    as_json: JsonOption = False,
) -> None:
    """Verify the database and the models, and compare every XML file with the database."""
    with themecrawl.Library(library, database, create=False) as opened, progress("Checking") as advance:
        checkup = themecrawl.check(opened, repair=repair, on_progress=advance)
    if as_json:
        show_json(checkup)
    else:
        _show_findings("Faults in the database", checkup.damage)
        _show_findings("Missing files, now written" if repair else "Missing files", checkup.missing)
        _show_findings("Differing files, now rewritten" if repair else "Differing files", checkup.differing)
        _show_findings("Surplus files, now in lost+found" if repair else "Surplus files", checkup.surplus)
        _show_findings("Damaged models", checkup.models)
    if checkup.is_sound:
        say(f"The library is sound: {checkup.articles:,} articles, each with its XML file.")
        return
    if checkup.damage:
        say("The database is damaged. Restore it from a backup; the XML files were left as they are.")
    elif not repair and (checkup.missing or checkup.differing or checkup.surplus):
        hint("check --repair")
    raise typer.Exit(1)


def _show_findings(heading: str, findings: tuple[str, ...]) -> None:
    if findings:
        show("\n  ".join([f"{heading}: {len(findings):,}", *findings[:_EXAMPLES]]))
