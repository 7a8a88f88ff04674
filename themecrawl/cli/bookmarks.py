"""Commands that suggest folders and tags, and file, edit and tag bookmarks."""

import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

import themecrawl
from themecrawl.cli.options import DEFAULT_LIBRARY, DatabaseOption, JsonOption, LibraryOption
from themecrawl.cli.output import hint, progress, say, show, show_json, show_table
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.plurals import counted

if TYPE_CHECKING:
    from themecrawl.api.bookmarks.collection import Advice, Finding, Review
    from themecrawl.classify import Suggestion
    from themecrawl.ingest.library.bookmarks.views import SavedBookmark

app = typer.Typer()

TitleOption = Annotated[str, typer.Option("--title", help="The page's title.")]
NoteOption = Annotated[str, typer.Option("--note", "--description", help="Your own words about the page.")]
UserOption = Annotated[str, typer.Option("--user", help="Whose bookmark it is, in a library of several people's.")]
FoldersOption = Annotated[list[str] | None, typer.Option("--folder", help='A folder to file it in, as "Food > Bread".')]
TagsOption = Annotated[list[str] | None, typer.Option("--tag", help="A tag to add, or several with commas between.")]
KeywordOption = Annotated[str | None, typer.Option("--keyword", help="What opens it from a browser's address bar.")]
PrivateOption = Annotated[bool | None, typer.Option("--private/--public", help="Mark it for bookmark services.")]
ToReadOption = Annotated[bool | None, typer.Option("--to-read/--read", help="Mark it as unread, or as read.")]

_EXPORT_HINT = "export themecrawl-bookmarks.html"
"""Not the name that browsers give their exports, which is likely to be that of the user's original."""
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
        *(("--title", advice.title) if advice.title and not (advice.filed_in or advice.tagged) else ()),
        *(word for folder in advice.folders[:1] for word in ("--folder", folder.label)),
        *(word for tag in advice.tags if tag.preselected for word in ("--tag", tag.label)),
    ]
    hint(shlex.join(["add", advice.url, *options]))


def _show_suggestions(heading: str, suggestions: Sequence["Suggestion"]) -> None:
    rows = (("*" if one.preselected else "", one.label, one.score, one.reason) for one in suggestions)
    show_table(("", heading, "Score", "Reason"), rows)


def _show_review(review: "Review", unfiled: bool, misfiled: bool) -> None:
    findings = review.unfiled + review.misfiled
    if findings:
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
    folders: FoldersOption = None,
    tags: TagsOption = None,
    title: TitleOption = "",
    note: NoteOption = "",
    user: UserOption = "",
    move: Annotated[bool, typer.Option("--move", help="Take it out of the folders it is in now.")] = False,
    keyword: KeywordOption = None,
    private: PrivateOption = None,
    to_read: ToReadOption = None,
    library: LibraryOption = DEFAULT_LIBRARY,
    database: DatabaseOption = None,
    as_json: JsonOption = False,
) -> None:
    """File a bookmark. The next suggestion has learned from it."""
    with themecrawl.Library(library, database) as opened:
        added = themecrawl.add_bookmark(
            opened,
            url,
            title,
            note,
            folders=folders or (),
            tags=tags or (),
            user=user,
            move=move,
            keyword=keyword,
            private=private,
            to_read=to_read,
        )
    if as_json:
        return show_json(added)
    tagged = f", tagged {', '.join(added.tags)}" if added.tags else ""
    show(f"{'Added' if added.new else 'Updated'} {added.url}: in {', '.join(added.folders) or 'no folder'}{tagged}.")
    return hint(_EXPORT_HINT)


@app.command()
def edit(
    url: Annotated[str, typer.Argument(help="The bookmark's address.")],
    title: Annotated[str | None, typer.Option("--title", help="Its new title.")] = None,
    note: Annotated[str | None, typer.Option("--note", help='Its new note; "" clears it.')] = None,
    folders: FoldersOption = None,
    left: Annotated[list[str] | None, typer.Option("--remove-folder", help="A folder to take it out of.")] = None,
    tags: TagsOption = None,
    unwanted: Annotated[list[str] | None, typer.Option("--remove-tag", help="A tag to take off.")] = None,
    keyword: KeywordOption = None,
    private: PrivateOption = None,
    to_read: ToReadOption = None,
    user: UserOption = "",
    library: LibraryOption = DEFAULT_LIBRARY,
    database: DatabaseOption = None,
    as_json: JsonOption = False,
) -> None:
    """Change a bookmark, and show it. `remove` deletes one."""
    with themecrawl.Library(library, database, create=False) as opened:
        saved = themecrawl.edit_bookmark(
            opened,
            url,
            title,
            note,
            add_folders=folders or (),
            remove_folders=left or (),
            add_tags=tags or (),
            remove_tags=unwanted or (),
            keyword=keyword,
            private=private,
            to_read=to_read,
            user=user,
        )
    return show_json(saved) if as_json else _show_bookmark(saved)


def _show_bookmark(saved: "SavedBookmark") -> None:
    marks = ["private"] * saved.private + ["to read"] * saved.to_read
    lines = {
        "Address": saved.url,
        "Title": saved.title,
        "Folders": ", ".join(saved.folders) or "none",
        "Tags": ", ".join(saved.tags),
        "Added": f"{saved.added:%Y-%m-%d}" if saved.added else "",
        "Marks": ", ".join(marks),
        "Keyword": saved.keyword,
        "Note": saved.note.replace("\n", "\n" + " " * 9),
    }
    for name, value in lines.items():
        if value:
            show(f"{name:9}{value}")


@app.command("tags")
def browse_tags(
    tag: Annotated[str | None, typer.Argument(help="List the bookmarks that have this tag.")] = None,
    rename: Annotated[str | None, typer.Option("--rename", help="Give the tag this name on every bookmark.")] = None,
    delete: Annotated[bool, typer.Option("--delete", help="Take the tag off every bookmark.")] = False,
    library: LibraryOption = DEFAULT_LIBRARY,
    database: DatabaseOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the bookmarks' tags, or list, rename or delete one."""
    if (rename is not None) + delete > (tag is not None):
        raise ThemecrawlError("Name a tag, and give either --rename or --delete.")
    with themecrawl.Library(library, database, create=False) as opened:
        if tag is None:
            counts = themecrawl.list_tags(opened)
            return show_json(counts) if as_json else show_table(("Tag", "Bookmarks"), counts.items())
        if rename is None and not delete:
            tagged = themecrawl.tagged_bookmarks(opened, tag)
            rows = ((saved.title[:60], ", ".join(saved.folders) or None, saved.url) for saved in tagged)
            return show_json(tagged) if as_json else show_table(("Bookmark", "Filed in", "Address"), rows)
        changed = themecrawl.delete_tag(opened, tag) if rename is None else themecrawl.rename_tag(opened, tag, rename)
    return show_json({"changed": changed}) if as_json else show(f"Changed {counted(changed, 'bookmark')}.")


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
