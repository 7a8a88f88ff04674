"""Commands that suggest folders and tags, and file bookmarks."""

import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

import themecrawl
from themecrawl.cli.options import DEFAULT_LIBRARY, DatabaseOption, JsonOption, LibraryOption
from themecrawl.cli.output import hint, progress, say, show, show_json, show_table
from themecrawl.ingest.errors import ThemecrawlError

if TYPE_CHECKING:
    from themecrawl.api.bookmarks.collection import Advice, Finding, Review
    from themecrawl.classify import Suggestion

app = typer.Typer()

TitleOption = Annotated[str, typer.Option("--title", help="The page's title.")]
NoteOption = Annotated[str, typer.Option("--note", "--description", help="Your own words about the page.")]
UserOption = Annotated[str, typer.Option("--user", help="Whose bookmark it is, in a library of several people's.")]
_MEASURES = {"top_1": "Top 1", "top_3": "Top 3", "f1_at_5": "F1@5"}


@app.command()
def suggest(
    url: Annotated[str | None, typer.Argument(help="The page's address. It is not fetched.")] = None,
    title: TitleOption = "",
    note: NoteOption = "",
    user: UserOption = "",
    unfiled: Annotated[bool, typer.Option("--unfiled", help="Find folders for the bookmarks without one.")] = False,
    misfiled: Annotated[bool, typer.Option("--misfiled", help="List bookmarks that fit another folder.")] = False,
    library: LibraryOption = DEFAULT_LIBRARY,
    database: DatabaseOption = None,
    as_json: JsonOption = False,
) -> None:
    """Suggest folders and tags for a bookmark, or review the whole tree."""
    if bool(url) == (unfiled or misfiled):
        raise ThemecrawlError("Give either an address, or --unfiled or --misfiled.")
    with themecrawl.Library(library, database, create=False) as opened:
        if url:
            advice = themecrawl.suggest(opened, url, title, note, user=user)
            return show_json(advice) if as_json else _show_advice(advice)
        with progress("Reviewing") as advance:
            review = themecrawl.review_bookmarks(opened, unfiled=unfiled, misfiled=misfiled, on_progress=advance)
    return show_json(review) if as_json else _show_review(review, unfiled, misfiled)


def _show_advice(advice: "Advice") -> None:
    if advice.filed_in:
        say(f"It is filed in {', '.join(advice.filed_in)}.")
    if advice.folders:
        _show_suggestions("Folder", advice.folders[:5])
        show()
    if advice.tags:
        _show_suggestions("Tag", advice.tags)
    if advice.unsure:
        remedy = "" if advice.title else " A --title would help."
        say(f"Unsure: no folder stands out.{remedy}" if advice.folders else "There are no folders to suggest yet.")
    options = [
        *(("--title", advice.title) if advice.title else ()),
        *(word for folder in advice.folders[:1] for word in ("--folder", folder.label)),
        *(word for tag in advice.tags if tag.preselected for word in ("--tag", tag.label)),
    ]
    hint(shlex.join(["add", advice.url, *options]))


def _show_suggestions(heading: str, suggestions: Sequence["Suggestion"]) -> None:
    rows = (("*" if one.preselected else "", one.label, one.score, one.reason) for one in suggestions)
    show_table(("", heading, "Score", "Reason"), rows)


def _show_review(review: "Review", unfiled: bool, misfiled: bool) -> None:
    if findings := review.unfiled + review.misfiled:
        show_table(("Bookmark", "Filed in", "Suggested", "Score", "Reason", "Address"), map(_finding_row, findings))
    counts = [f"{len(review.unfiled):,} unfiled"] * unfiled + [f"{len(review.misfiled):,} perhaps misfiled"] * misfiled
    say(f"Of {review.bookmarks:,} bookmarks: {', '.join(counts)}. Nothing was moved.")
    if findings:
        hint("add URL --folder FOLDER --move")


def _finding_row(finding: "Finding") -> tuple[object, ...]:
    best = finding.folders[0] if finding.folders else None
    verdict = (best.label, best.score, best.reason if best.preselected else "unsure") if best else (None, None, None)
    return finding.title[:60], ", ".join(finding.filed_in) or None, *verdict, finding.url


@app.command()
def add(
    url: Annotated[str, typer.Argument(help="The page's address. It is not fetched.")],
    folders: Annotated[list[str] | None, typer.Option("--folder", help='A path such as "Food > Bread".')] = None,
    tags: Annotated[list[str] | None, typer.Option("--tag", help="A tag, or several with commas between.")] = None,
    title: TitleOption = "",
    note: NoteOption = "",
    user: UserOption = "",
    move: Annotated[bool, typer.Option("--move", help="Take it out of the folders it is in now.")] = False,
    library: LibraryOption = DEFAULT_LIBRARY,
    database: DatabaseOption = None,
    as_json: JsonOption = False,
) -> None:
    """File a bookmark. The next suggestion has learned from it."""
    with themecrawl.Library(library, database) as opened:
        added = themecrawl.add_bookmark(
            opened, url, title, note, folders=folders or (), tags=tags or (), user=user, move=move
        )
    if as_json:
        return show_json(added)
    tagged = f", tagged {', '.join(added.tags)}" if added.tags else ""
    show(f"{'Added' if added.new else 'Updated'} {added.url}: in {', '.join(added.folders) or 'no folder'}{tagged}.")
    return hint("export bookmarks.html")


def show_replay(library: "themecrawl.Library", task: str, as_json: bool) -> None:
    """The work of `evaluate --task folders|tags`."""
    with progress("Replaying") as advance:
        replay = themecrawl.evaluate_suggestions(library, task, on_progress=advance)
    if as_json:
        return show_json(replay)
    measures = list(replay.methods[0].total)
    headings = [_MEASURES.get(measure, measure.replace("_", " ").capitalize()) for measure in measures]
    show_table(("Method", *headings), ((one.method, *one.total.values()) for one in replay.methods))
    show()
    ends = [f"to {period.end:%Y-%m-%d}" if period.end else "undated" for period in replay.periods]
    rows = ((one.method, *(scores[measures[0]] for scores in one.over_time)) for one in replay.methods)
    show_table((f"{headings[0]} over time", *ends), rows)
    say(f"Learned from the first {replay.fitted:,} bookmarks, then replayed {replay.replayed:,} one by one.")
    say(f"Searched weights: {', '.join(f'{name} {weight}' for name, weight in replay.searched_weights.items())}.")
    if replay.undated:
        say(f"{replay.undated:,} bookmarks have no date. They come first, shuffled.")
    return hint("suggest --misfiled" if task == "folders" else "suggest URL")
