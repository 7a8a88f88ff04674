"""The review queue, an article at a time."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Response
from pydantic import BaseModel, Field

from themecrawl.api.models.review import decide_review, undecided, undo_review
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.library.browsing.reviews import last_decision
from themecrawl.ingest.library.browsing.typed_labels import match_label
from themecrawl.ingest.library.selection import Selection
from themecrawl.ingest.records import Collection
from themecrawl.web.limits import LAST_PAGE, LabelQuery, Labels, NumberField
from themecrawl.web.rendering import link, render, see
from themecrawl.web.state import State

router = APIRouter(prefix="/review")


class ReviewForm(BaseModel):
    label: str = ""
    """The folder that is reviewed."""
    skipped: int = Field(0, ge=0, le=LAST_PAGE)
    number: NumberField
    add: Labels = []
    remove: Labels = []


@router.get("")
def show(
    state: State, label: LabelQuery = "", skipped: Annotated[int, Query(ge=0, le=LAST_PAGE)] = 0, back_to: int = 0
) -> Response:
    """The first article after the skipped ones, or else the one whose decision was undone."""
    library = state.library
    tree = library.tree(Collection.ARTICLES)
    if label:
        typed = match_label(library, label, Collection.ARTICLES)
        if not typed.folder:
            return render("which_label", 404, typed=typed, tree=tree, collection=tree.collection, path="/review", q="")
        label = typed.label
    try:
        suspects = state.suspects.get()[0]
    except ThemecrawlError as error:
        return render("review_waiting", problem=str(error))
    if suspects is None:
        return render("review_waiting", problem="")
    queue = undecided(library, suspects, Selection(labels=label))
    skipped = next((place for place, suspect in enumerate(queue) if suspect.number == back_to), skipped)
    suspect = queue[skipped] if skipped < len(queue) else None
    return render(
        "review",
        tree=tree,
        label=label,
        skipped=skipped,
        total=len(queue),
        suspect=suspect,
        resource=suspect and next(library.load([suspect.number], Collection.ARTICLES), None),
        last=last_decision(library),
    )


@router.post("/accept")
def accept(state: State, form: Annotated[ReviewForm, Form()]) -> Response:
    decide_review(state.library, form.number, add=form.add, remove=form.remove)
    return see(link("/review", label=form.label, skipped=form.skipped))


@router.post("/reject")
def reject(state: State, form: Annotated[ReviewForm, Form()]) -> Response:
    decide_review(state.library, form.number)
    return see(link("/review", label=form.label, skipped=form.skipped))


@router.post("/skip")
def skip(form: Annotated[ReviewForm, Form()]) -> Response:
    return see(link("/review", label=form.label, skipped=form.skipped + 1))


@router.post("/undo")
def undo(state: State, form: Annotated[ReviewForm, Form()]) -> Response:
    undo_review(state.library, form.number)
    return see(link("/review", label=form.label, skipped=form.skipped, back_to=form.number))
