"""The form for one bookmark, which its page and the bookmarklet's dialog share."""

from contextlib import suppress
from dataclasses import dataclass

from pydantic import BaseModel, Field

from themecrawl.api.bookmarks.editing import Changes, change_bookmark
from themecrawl.api.bookmarks.suggester import Advice, Suggester
from themecrawl.classify.recommending.posts import Suggestion
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.bookmarks.views import SavedBookmark
from themecrawl.ingest.library.browsing.typed_labels import TypedLabel, match_label
from themecrawl.ingest.records import Collection
from themecrawl.web.limits import LONGEST_LABEL, LONGEST_NOTE, LONGEST_TITLE, LONGEST_URL, MOST_LABELS

_FEWEST_FOLDERS = 3
_MOST_FOLDERS = 5
_WORTH_SHOWING = 0.01


class BookmarkForm(BaseModel):
    """What the fields hold. It comes back unchanged with any question or problem, so nothing typed is lost."""

    url: str = Field(default="", max_length=LONGEST_URL)
    """Of a new bookmark. A saved one is named by the form's action."""
    user: str = Field(default="", max_length=LONGEST_LABEL)
    title: str = ""
    note: str = ""
    selection: str = ""
    """The text that was selected on a page that is saved already."""
    adds_selection: bool = False
    folders: list[str] = Field(default_factory=list)
    """The ticked ones, as are `tags`."""
    typed_folder: str = Field(default="", max_length=LONGEST_LABEL)
    asked_about: str = ""
    """The typed folder for which candidates were offered."""
    answer: str = Field(default="", max_length=LONGEST_LABEL)
    tags: list[str] = Field(default_factory=list)
    typed_tags: str = ""
    keyword: str = ""
    private: bool = False
    to_read: bool = False
    in_dialog: bool = False
    popup: bool = False


@dataclass(frozen=True, slots=True)
class Choices:
    """The folders and tags that have a box. Those that the bookmark has come first."""

    folders: list[Suggestion]
    tags: list[Suggestion]
    unsure: bool


def form_for_saved(saved: SavedBookmark) -> BookmarkForm:
    return BookmarkForm.model_construct(
        user=saved.user,
        title=saved.title,
        note=saved.note,
        folders=list(saved.folders),
        tags=list(saved.tags),
        keyword=saved.keyword,
        private=saved.private,
        to_read=saved.to_read,
    )


def form_for_new(advice: Advice, note: str) -> BookmarkForm:
    return BookmarkForm(
        url=advice.url,
        title=advice.title,
        note=note,
        folders=[folder.label for folder in advice.folders if folder.preselected],
        tags=[tag.label for tag in advice.tags if tag.preselected],
    )


def advice_for(suggester: Suggester, form: BookmarkForm, saved: SavedBookmark | None) -> Advice:
    if not saved:
        return suggester.suggest(form.url, form.title, form.note, form.user)
    with suppress(ThemecrawlError):  # A file can hold something that is no address, and it must still be editable.
        return suggester.suggest(saved.url, form.title, form.note, saved.user)
    return Advice(saved.url, saved.title, (), (), True, saved.folders, saved.tags)


def choices_for(advice: Advice, form: BookmarkForm) -> Choices:
    folders = {label: Suggestion(label, 0, "It is filed here") for label in advice.filed_in}
    for rank, folder in enumerate(advice.folders[:_MOST_FOLDERS]):
        if rank < _FEWEST_FOLDERS or folder.score >= _WORTH_SHOWING:
            folders.setdefault(folder.label, folder)
    for label in form.folders:
        folders.setdefault(label, Suggestion(label, 0))
    tags = {tag: Suggestion(tag, 0) for tag in advice.tagged}
    for tag in [*advice.tags, *(Suggestion(label, 0) for label in form.tags)]:
        tags.setdefault(tag.label, tag)
    is_unsure = advice.unsure and bool(advice.folders) and not advice.filed_in
    return Choices(list(folders.values()), list(tags.values()), is_unsure)


def open_question(library: Library, form: BookmarkForm) -> TypedLabel | None:
    """The typed folder, if it could mean several, resembles one that exists, or was deleted."""
    if not form.typed_folder.strip() or _is_answered(form):
        return None
    match = match_label(library, form.typed_folder, Collection.BOOKMARKS)
    return match if match.candidates or match.is_removed else None


def _is_answered(form: BookmarkForm) -> bool:
    return bool(form.answer) and form.asked_about == form.typed_folder


def submit(library: Library, suggester: Suggester, form: BookmarkForm, saved: SavedBookmark | None) -> int:
    """Store what the form says. Returns the bookmark's number."""
    _check_sizes(form, saved or SavedBookmark(0, form.user, form.url))
    folders = [*form.folders, form.answer if _is_answered(form) else form.typed_folder]
    tags = [*form.tags, form.typed_tags]
    note = f"{form.note.rstrip()}\n\n{form.selection}" if form.adds_selection else form.note
    if saved:
        changes = Changes(form.title, note, folders, tags, form.keyword, form.private, form.to_read)
        return change_bookmark(library, saved, changes).number
    added = suggester.add(
        form.url,
        form.title,
        note,
        folders,
        tags,
        form.user,
        keyword=form.keyword or None,
        private=form.private or None,
        to_read=form.to_read or None,
    )
    return added.number


def _check_sizes(form: BookmarkForm, saved: SavedBookmark) -> None:
    """An imported value may be past a limit. It can stay, but not grow."""
    sizes = [
        ("title", len(form.title), len(saved.title), LONGEST_TITLE, "characters"),
        ("note", len(form.note.replace("\r", "")), len(saved.note), LONGEST_NOTE, "characters"),
        ("keyword", len(form.keyword), len(saved.keyword), LONGEST_LABEL, "characters"),
        ("bookmark", len(form.folders), len(saved.folders), MOST_LABELS, "folders"),
        ("bookmark", len(form.tags) + form.typed_tags.count(","), len(saved.tags), MOST_LABELS, "tags"),
    ]
    for name, size, present, limit, unit in sizes:
        if size > max(present, limit):
            raise ThemecrawlError(f"A {name} can have at most {limit:,} {unit}. Leave some out.")
