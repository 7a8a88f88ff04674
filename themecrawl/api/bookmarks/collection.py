"""Imports, exports, files and reviews bookmarks."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from themecrawl.api.bookmarks.suggester import Added, Advice, Suggester
from themecrawl.classify.recommending.learned import FILE, Learned, as_post, in_time_order
from themecrawl.classify.recommending.posts import Suggestion
from themecrawl.ingest.addresses import is_web
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.formats.files import replacing
from themecrawl.ingest.labels import SEPARATOR
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.bookmarks.storing import store_bookmarks
from themecrawl.ingest.library.bookmarks.views import BOOKMARKS, in_tree_order, saved_bookmarks
from themecrawl.ingest.library.selection import EVERYTHING, Selection
from themecrawl.ingest.workers.progress import OnProgress, unwatched

if TYPE_CHECKING:
    from themecrawl.classify.recommending.replay import Replay

__all__ = [
    "Added",
    "Advice",
    "Suggester",
    "add_bookmark",
    "evaluate_suggestions",
    "export_bookmarks",
    "import_bookmarks",
    "review_bookmarks",
    "suggest",
    "update_suggestions",
]

_MISFILED = 0.7
"""How likely another folder must be, while the bookmark's own is less likely than `_OUT_OF_PLACE`."""
_OUT_OF_PLACE = 0.05
_FEWEST_TO_REPLAY = 10


@dataclass(frozen=True, slots=True)
class ImportedBookmarks:
    format: str
    read: int
    """The entries with an address, repeats and bookmarklets included."""
    new: int
    changed: int
    folders: int
    """How many were made."""
    deleted: int
    """The entries that were left out, as the user had deleted them."""


@dataclass(frozen=True, slots=True)
class Finding:
    """A bookmark that could be filed better."""

    url: str
    title: str
    filed_in: tuple[str, ...]
    folders: tuple[Suggestion, ...]


@dataclass(frozen=True, slots=True)
class Review:
    """Both lists begin with the surest finding."""

    bookmarks: int
    unfiled: tuple[Finding, ...]
    misfiled: tuple[Finding, ...]


def import_bookmarks(
    library: Library, path: str | os.PathLike[str], *, encoding: str | None = None, on_progress: OnProgress = unwatched
) -> ImportedBookmarks:
    """Read a bookmark file of any known format: all of it or, if it is damaged, nothing."""
    from themecrawl.ingest.formats.bookmarks.reading import read_bookmarks, recognise

    name = recognise(Path(path), encoding) or ""
    stored = store_bookmarks(library, read_bookmarks(Path(path), encoding), on_progress=on_progress)
    return ImportedBookmarks(name, stored.read, stored.new, stored.changed, stored.folders, stored.deleted)


def export_bookmarks(library: Library, path: str | os.PathLike[str], selection: Selection = EVERYTHING) -> int:
    """Write the HTML that browsers import. Returns the number of bookmarks in it."""
    from themecrawl.ingest.formats.bookmarks.netscape import netscape_lines

    entries = list(in_tree_order(library, selection))
    with replacing(Path(path)) as file:
        file.writelines(line.encode() for line in netscape_lines(entries))
    return sum(bool(entry.url) for entry in entries)


def update_suggestions(library: Library, *, on_progress: OnProgress = unwatched) -> None:
    """Learn now what has changed, so that the next suggestion need not."""
    if library.count(BOOKMARKS):
        _up_to_date(library, on_progress)
    else:
        (library.models / FILE).unlink(missing_ok=True)


def _up_to_date(library: Library, on_progress: OnProgress = unwatched) -> Learned:
    learned = Learned(library)
    learned.catch_up(on_progress)
    if learned.unsaved:
        learned.save()
    return learned


def suggest(library: Library, url: str, title: str = "", description: str = "", *, user: str = "") -> Advice:
    """Folders and tags for a bookmark. Nothing is fetched. For many calls, keep a `Suggester`."""
    return Suggester(library).suggest(url, title, description, user)


def add_bookmark(
    library: Library,
    url: str,
    title: str = "",
    note: str = "",
    *,
    folders: Iterable[str] = (),
    tags: Iterable[str] = (),
    user: str = "",
    move: bool = False,
    keyword: str | None = None,
    private: bool | None = None,
    to_read: bool | None = None,
) -> Added:
    """File a bookmark, as `Suggester.add` does. The next suggestion knows of it."""
    with Suggester(library) as suggester:
        return suggester.add(
            url, title, note, folders, tags, user, move=move, keyword=keyword, private=private, to_read=to_read
        )


def review_bookmarks(
    library: Library, *, unfiled: bool = True, misfiled: bool = True, on_progress: OnProgress = unwatched
) -> Review:
    """Find folders for the bookmarks that lie in none or in a catch-all, and those that fit another far better.

    Each is judged as if it were new, and without regard to what was used lately. Nothing is moved.
    """
    learned = _up_to_date(library)
    loose = []
    astray = []
    bookmarks = [saved for saved in saved_bookmarks(library, learned.tree) if is_web(saved.url)]
    for done, saved in enumerate(bookmarks):
        on_progress(done, len(bookmarks))
        own = learned.proper_folders(saved)
        if misfiled if own else unfiled:
            ranking = learned.folders.recommend(replace(as_post(saved, ()), time=None), as_if_new=True)
            finding = Finding(saved.url, saved.title, saved.folders, tuple(ranking[:3]))
            if not own:
                loose.append(finding)
            elif _is_astray(own, ranking):
                astray.append(finding)
    return Review(len(bookmarks), _surest_first(loose), _surest_first(astray))


def _is_astray(own: list[str], ranking: list[Suggestion]) -> bool:
    """To be filed more finely than the suggestion is no fault."""
    if not ranking or ranking[0].score < _MISFILED:
        return False
    is_finer = any(label.startswith(ranking[0].label + SEPARATOR) for label in own)
    return not is_finer and all(folder.score < _OUT_OF_PLACE for folder in ranking if folder.label in own)


def _surest_first(findings: list[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda finding: -finding.folders[0].score if finding.folders else 0))


def evaluate_suggestions(library: Library, task: str = "folders", *, on_progress: OnProgress = unwatched) -> "Replay":
    """Replay the last fifth of the library's own history, for "folders" or "tags", beside simpler methods."""
    from themecrawl.classify.recommending.replay import Task, replay

    if task not in list(Task):
        raise ThemecrawlError(f"There is no task {task!r}. Choose folders or tags.")
    learned = _up_to_date(library)
    history = (
        as_post(saved, saved.tags if task == Task.TAGS else learned.proper_folders(saved))
        for saved in in_time_order(saved_bookmarks(library, learned.tree))
    )
    posts = [post for post in history if post.labels]
    if len(posts) < _FEWEST_TO_REPLAY:
        raise ThemecrawlError(
            f"A replay needs {_FEWEST_TO_REPLAY} bookmarks with {task}, and the library has {len(posts)}. Import more."
        )
    return replay(Task(task), posts, on_progress=on_progress)
