"""Browsing and searching."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from themecrawl.classify.searching.search import search
from themecrawl.ingest.library.browsing.lists import newest
from themecrawl.ingest.library.browsing.typed_labels import match_label
from themecrawl.ingest.library.selection import Selection
from themecrawl.ingest.records import Collection
from themecrawl.web.limits import LONGEST_QUERY, LabelQuery, PageNumber
from themecrawl.web.rendering import render
from themecrawl.web.side_tree import side_tree
from themecrawl.web.state import State

PAGE_SIZE = 25

router = APIRouter()


@router.get("/")
def browse(
    state: State,
    collection: Collection | None = None,
    label: LabelQuery = "",
    tag: LabelQuery = "",
    unfiled: bool = False,
    q: Annotated[str, Query(max_length=LONGEST_QUERY)] = "",
    page: PageNumber = 1,
) -> Response:
    tree = state.library.tree(collection)
    counts = state.counts.get()[0]
    folder = None
    if label:
        typed = match_label(state.library, label, tree.collection)
        if not typed.folder:
            return render("which_label", 404, typed=typed, tree=tree, collection=tree.collection, path="/", q=q)
        folder = typed.folder
    selection = Selection(tree.collection, labels=folder.label if folder else "", tags=tag, unfiled=unfiled)
    offset = (page - 1) * PAGE_SIZE
    values = {
        "collection": tree.collection,
        "tree": tree,
        "folder": folder,
        "tag": tag,
        "unfiled": unfiled,
        "level": side_tree(tree, counts.by_folder if counts else {}, folder),
        "counts": counts,
        "q": q.strip(),
        "page": page,
        "size": PAGE_SIZE,
    }
    if q.strip():
        return render("search", **values, found=search(state.library, q, selection, PAGE_SIZE, offset))
    # One more than is shown tells whether another page follows.
    return render("browse", **values, resources=newest(state.library, selection, PAGE_SIZE + 1, offset))
