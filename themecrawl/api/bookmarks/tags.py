"""Lists, renames and deletes the bookmarks' tags."""

from collections import defaultdict

from themecrawl.api.bookmarks.editing import load_bookmarks
from themecrawl.api.bookmarks.typed import typed_tags
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.bookmarks.edits import Edit, edit_bookmarks
from themecrawl.ingest.library.bookmarks.tags import count_tags
from themecrawl.ingest.library.bookmarks.views import SavedBookmark
from themecrawl.ingest.library.selection import Selection
from themecrawl.ingest.records import Collection


def list_tags(library: Library) -> dict[str, int]:
    """How many bookmarks have each tag, the most used first."""
    return count_tags(library)


def tagged_bookmarks(library: Library, tag: str) -> list[SavedBookmark]:
    """Every user's bookmarks with a tag, which must be in use."""
    numbers = library.numbers(Selection(Collection.BOOKMARKS, tags=[tag]))
    if not numbers:
        raise ThemecrawlError(f"No bookmark has the tag {tag!r}. `themecrawl tags` lists them all.")
    return [saved for saved in load_bookmarks(library, numbers) if tag in saved.tags]


def rename_tag(library: Library, tag: str, name: str) -> int:
    """Rename a tag on every bookmark, or merge it into one that exists. Returns how many bookmarks had it."""
    names = typed_tags(name)
    if not names:
        raise ThemecrawlError(f"The tag {tag!r} needs a new name. To take it off every bookmark, delete it.")
    return _replace_tag(library, tag, names)


def delete_tag(library: Library, tag: str) -> int:
    """Take a tag off every bookmark. Returns how many had it."""
    return _replace_tag(library, tag, ())


def _replace_tag(library: Library, tag: str, names: tuple[str, ...]) -> int:
    edit = Edit(removed_tags=() if tag in names else (tag,), added_tags=names)
    with library.writing():
        tagged = tagged_bookmarks(library, tag)
        by_user = defaultdict(list)
        for saved in tagged:
            by_user[saved.user].append(saved.number)
        for user, numbers in by_user.items():
            edit_bookmarks(library, numbers, user, edit)
    return len(tagged)
