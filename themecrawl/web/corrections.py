"""Changes one article's labels, for the page and the API alike."""

from collections.abc import Sequence

from fastapi import HTTPException

from themecrawl.api.datasets.labels import restore_label
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.browsing.origins import LabelledResource, labelled_resource
from themecrawl.ingest.library.browsing.typed_labels import TypedLabel, match_label
from themecrawl.ingest.library.storing import Origin, mark_background
from themecrawl.ingest.records import Collection


class UnclearLabel(ThemecrawlError):
    """What was typed is not one existing label."""

    def __init__(self, typed: TypedLabel) -> None:
        candidates = " or ".join(folder.label for folder in typed.candidates)
        if typed.is_ambiguous:
            message = f"{typed.label!r} could be {candidates}. Give its whole path."
        elif typed.is_removed:
            message = f"The label {typed.label!r} was deleted."
        else:
            message = f"There is no label {typed.label!r}." + (f" Did you mean {candidates}?" if candidates else "")
        super().__init__(message)
        self.typed = typed


def stored_resource(library: Library, number: int) -> LabelledResource:
    if found := labelled_resource(library, number):
        return found
    raise HTTPException(404, "This is not in the library. It may have been removed.")


def existing_label(library: Library, typed: str, collection: Collection = Collection.ARTICLES) -> str:
    matched = match_label(library, typed, collection)
    if not matched.folder:
        raise UnclearLabel(matched)
    return matched.label


def correct_labels(
    library: Library, number: int, add: Sequence[str], remove: Sequence[str], create: Sequence[str], background: bool
) -> None:
    """All of it, or nothing. Only `create` makes a label, so that a slip of the hand makes none."""
    with library.writing() as connection:
        collection = stored_resource(library, number).tree.collection
        added = [existing_label(library, label, collection) for label in add]
        added += [_new_label(library, label, collection) for label in create]
        library.correct(number, add=added, remove=[existing_label(library, label, collection) for label in remove])
        if background:
            if collection is not Collection.ARTICLES or stored_resource(library, number).labels:
                raise ThemecrawlError("Only an article without labels can belong to no theme. Remove them first.")
            mark_background(connection, [number], Origin.USER)


def _new_label(library: Library, typed: str, collection: Collection) -> str:
    matched = match_label(library, typed, collection)
    while matched.removed:
        restore_label(library, matched.removed, collection)
        matched = match_label(library, matched.label, collection)
    return matched.label
