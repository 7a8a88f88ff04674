"""Reads, edits and deletes single bookmarks. No later import undoes an edit or a deletion."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from themecrawl.api.bookmarks.typed import completed_address, listed, typed_folders, typed_tags
from themecrawl.classify.recommending.learned import FILE
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.formats.bookmarks import fields
from themecrawl.ingest.labels import fold
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.bookmarks.deletions import delete_bookmarks
from themecrawl.ingest.library.bookmarks.edits import Edit, edit_bookmarks, refile_bookmark
from themecrawl.ingest.library.bookmarks.views import SavedBookmark, find_numbers, saved_bookmarks
from themecrawl.ingest.library.browsing.typed_labels import match_label
from themecrawl.ingest.records import Collection, storable


@dataclass(frozen=True, slots=True)
class Changes:
    """How a user wants a bookmark, as typed. None leaves a field as it is."""

    title: str | None = None
    note: str | None = None
    folders: list[str] | None = None
    tags: list[str] | None = None
    keyword: str | None = None
    private: bool | None = None
    to_read: bool | None = None


def get_bookmark(library: Library, url: str, *, user: str = "") -> SavedBookmark | None:
    """The bookmark at an address, however that is spelled."""
    bookmarks = load_bookmarks(library, find_bookmarks(library, [url]).values())
    return next((saved for saved in bookmarks if saved.user == fields.text(user)), None)


def find_bookmarks(library: Library, urls: list[str]) -> dict[str, int]:
    """The number of the bookmark at each typed address that has one."""
    # A file can hold an address that looks unfinished, so an address as it stands comes first.
    numbers = find_numbers(library, [*map(storable, urls), *map(completed_address, urls)])
    found = {url: numbers.get(storable(url)) or numbers.get(completed_address(url)) for url in urls}
    return {url: number for url, number in found.items() if number}


def load_bookmarks(library: Library, numbers: Iterable[int]) -> list[SavedBookmark]:
    """Every user's bookmarks of these resources."""
    return list(saved_bookmarks(library, library.tree(Collection.BOOKMARKS), numbers))


def require_bookmark(library: Library, url: str, user: str) -> SavedBookmark:
    saved = get_bookmark(library, url, user=user)
    if not saved:
        whose = f" of the user {user!r}" if user else ""
        raise ThemecrawlError(f"There is no bookmark{whose} at {url[:200]}. Check the address, or add it first.")
    return saved


def edit_bookmark(
    library: Library,
    url: str,
    title: str | None = None,
    note: str | None = None,
    *,
    folders: Iterable[str] | None = None,
    tags: Iterable[str] | None = None,
    add_folders: Iterable[str] = (),
    remove_folders: Iterable[str] = (),
    add_tags: Iterable[str] = (),
    remove_tags: Iterable[str] = (),
    keyword: str | None = None,
    private: bool | None = None,
    to_read: bool | None = None,
    user: str = "",
) -> SavedBookmark:
    """Change what is given, and return the bookmark. `folders` and `tags` replace all that it has; "" clears a text."""
    with library.writing():
        saved = require_bookmark(library, url, user)
        left = [_own_folder(library, saved, label) for label in listed(remove_folders)]
        unwanted = [_own_tag(saved, tag) for tag in typed_tags(remove_tags, saved.tags)]
        changes = Changes(
            title,
            note,
            _revised(saved.folders if folders is None else folders, left, add_folders),
            _revised(saved.tags if tags is None else tags, unwanted, add_tags),
            keyword,
            private,
            to_read,
        )
        return change_bookmark(library, saved, changes)


def _own_folder(library: Library, saved: SavedBookmark, typed: str) -> str:
    match = match_label(library, typed, Collection.BOOKMARKS)
    meant = match.candidates if match.is_ambiguous else [match.folder]
    own = [folder.label for folder in meant if folder and folder.label in saved.folders]
    if len(own) != 1:
        places = ", ".join(saved.folders) or "no folder"
        raise ThemecrawlError(f"{typed!r} does not name one of the bookmark's folders. It is in {places}.")
    return own[0]


def _own_tag(saved: SavedBookmark, typed: str) -> str:
    own = [typed] if typed in saved.tags else [tag for tag in saved.tags if fold(tag) == fold(typed)]
    if not own:
        raise ThemecrawlError(f"The bookmark has no tag {typed!r}. It has {', '.join(saved.tags) or 'none'}.")
    return own[0]


def _revised(present: Iterable[str], removed: list[str], added: Iterable[str]) -> list[str]:
    return [name for name in listed(present) if name not in removed] + listed(added)


def change_bookmark(library: Library, saved: SavedBookmark, changes: Changes) -> SavedBookmark:
    """Only a value that differs counts as an edit, so a newer file can still update the others."""
    tags = saved.tags if changes.tags is None else typed_tags(changes.tags, saved.tags)
    edit = Edit(
        title=_new_text(changes.title, saved.title, fields.text),
        note=_new_text(changes.note, saved.note, fields.note),
        keyword=_new_text(changes.keyword, saved.keyword, fields.text),
        private=None if changes.private == saved.private else changes.private,
        to_read=None if changes.to_read == saved.to_read else changes.to_read,
        removed_tags=tuple(tag for tag in saved.tags if tag not in tags),
        added_tags=tuple(tag for tag in tags if tag not in saved.tags),
    )
    with library.writing():
        if edit != Edit():
            edit_bookmarks(library, [saved.number], saved.user, edit)
        if changes.folders is not None:
            _refile(library, saved, changes.folders)
        return next(now for now in load_bookmarks(library, [saved.number]) if now.user == saved.user)


def _new_text(typed: str | None, present: str, tidy: Callable[[str], str]) -> str | None:
    return None if typed is None or tidy(typed) == tidy(present) else tidy(typed)


def _refile(library: Library, saved: SavedBookmark, labels: list[str]) -> None:
    if set(labels) == set(saved.folders):
        return
    wanted = typed_folders(library, labels)
    tree = library.tree(Collection.BOOKMARKS)
    left = [folder for folder in tree if folder.label in saved.folders and folder not in wanted]
    gained = [folder for folder in wanted if folder.label not in saved.folders]
    if left or gained:
        refile_bookmark(library, saved.number, saved.user, left, gained)


def delete_bookmark(library: Library, url: str, *, user: str = "") -> SavedBookmark:
    """Delete a bookmark, with what was learned from it, and return it. Only adding it brings it back."""
    with library.writing():
        saved = require_bookmark(library, url, user)
        delete_bookmarks(library, [saved.number], saved.user)
    erase_traces(library)
    return saved


def erase_traces(library: Library) -> None:
    """Delete the files that still hold the words of deleted bookmarks. They are made again when next needed."""
    from themecrawl.classify.searching.index import drop_search_index

    (library.models / FILE).unlink(missing_ok=True)
    drop_search_index(library, Collection.BOOKMARKS)
