"""Listing, renaming, merging and deleting labels."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response
from pydantic import BaseModel

from themecrawl.api.datasets.labels import merge_labels, remove_label, rename_label
from themecrawl.api.datasets.mappings import apply_labels
from themecrawl.api.datasets.matching import match_labels
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.labels import fold, join_label
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.browsing.titles import set_title
from themecrawl.ingest.library.browsing.typed_labels import match_label, typed_path
from themecrawl.ingest.library.selection import Selection
from themecrawl.ingest.records import Collection
from themecrawl.web.corrections import existing_label
from themecrawl.web.limits import LabelName, LabelQuery, Labels, PageNumber
from themecrawl.web.rendering import link, render, see
from themecrawl.web.state import State

LABELS_A_PAGE = 200

router = APIRouter(prefix="/labels")


class LabelForm(BaseModel):
    collection: Collection
    label: LabelName
    action: Literal["retitle", "rename", "merge", "delete"]
    target: LabelName = ""
    """The new name, or the label that stays."""
    confirmed: bool = False


class MergeForm(BaseModel):
    labels: Labels = []
    into: LabelName


@router.get("")
def list_labels(
    state: State,
    collection: Collection | None = None,
    name: LabelQuery = "",
    page: PageNumber = 1,
    edited: bool = False,
) -> Response:
    tree = state.library.tree(collection)
    wanted = [fold(part) for part in typed_path(name)]
    searched = {folder: fold(f"{folder.label} {folder.title or ''}") for folder in tree.by_name()}
    matching = [folder for folder, text in searched.items() if all(part in text for part in wanted)]
    return render(
        "labels",
        collection=tree.collection,
        tree=tree,
        name=name,
        page=page,
        edited=edited,
        total=len(matching),
        folders=matching[(page - 1) * LABELS_A_PAGE : page * LABELS_A_PAGE],
        has_next=len(matching) > page * LABELS_A_PAGE,
        counts=(state.counts.get(patience=None) if edited else state.counts.get())[0],
    )


@router.get("/edit")
def show_label(state: State, label: LabelQuery, collection: Collection | None = None) -> Response:
    return _editing_page(state.library, state.library.collection(collection), label)


@router.post("/edit")
def edit_label(state: State, form: Annotated[LabelForm, Form()]) -> Response:
    """A merge or a deletion cannot be undone, so it is carried out only when it is sent a second time."""
    library = state.library
    try:
        label = existing_label(library, form.label, form.collection)
        if form.action == "merge":
            form.target = existing_label(library, form.target, form.collection)
        if form.action == "retitle":
            set_title(library, label, form.target, form.collection)
        elif form.action == "rename":
            rename_label(library, label, _new_name(library, form), form.collection)
        elif not form.confirmed:
            return _editing_page(library, form.collection, label, form)
        elif form.action == "merge":
            merge_labels(library, label, form.target, form.collection)
        else:
            remove_label(library, label, form.collection, subfolders=True)
    except ThemecrawlError as error:
        return _editing_page(library, form.collection, form.label, form, str(error))
    return see(link("/labels", collection=form.collection, edited=1))


@router.get("/matches")
def show_matches(state: State, edited: bool = False) -> Response:
    tree = state.library.tree(Collection.ARTICLES)
    return render("label_matches", matches=match_labels(state.library), tree=tree, edited=edited)


@router.post("/matches")
def merge_matches(state: State, form: Annotated[MergeForm, Form()]) -> Response:
    into = existing_label(state.library, form.into)
    apply_labels(state.library, dict.fromkeys(form.labels, into), Collection.ARTICLES)
    return see(link("/labels/matches", edited=int(bool(form.labels))))


def _new_name(library: Library, form: LabelForm) -> str:
    """In a whole path, the parent is spelled as the tree spells it."""
    path = typed_path(form.target)
    if len(path) < 2:
        return join_label(path)
    parent = match_label(library, join_label(path[:-1]), form.collection)
    return join_label((*parent.folder.path, path[-1]) if parent.folder else path)


def _editing_page(
    library: Library, collection: Collection, label: str, form: LabelForm | None = None, problem: str = ""
) -> Response:
    tree = library.tree(collection)
    typed = match_label(library, label, collection)
    if not typed.folder:
        return render("which_label", 404, typed=typed, tree=tree, collection=collection, path="/labels/edit", q="")
    return render(
        "label",
        400 if problem else 200,
        collection=collection,
        tree=tree,
        edited=typed.folder,
        size=library.count(Selection(collection, [typed.label])),
        form=form,
        problem=problem,
    )
