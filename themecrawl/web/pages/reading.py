"""An article beside its labels."""

from dataclasses import dataclass, field
from typing import Annotated

from fastapi import APIRouter, Form, Response
from pydantic import BaseModel

from themecrawl.classify.learning.model import Ranked
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.labels import split_label
from themecrawl.ingest.library.browsing.origins import LabelledResource
from themecrawl.ingest.library.browsing.typed_labels import TypedLabel
from themecrawl.ingest.records import Collection, storable
from themecrawl.web.corrections import UnclearLabel, correct_labels, stored_resource
from themecrawl.web.limits import Labels, Number
from themecrawl.web.rendering import render, see
from themecrawl.web.state import ServerState, State

MOST_PROPOSALS = 3
WORTH_PROPOSING = 0.05

router = APIRouter()


class CorrectionForm(BaseModel):
    add: Labels = []
    remove: Labels = []
    create: Labels = []
    background: bool = False


@dataclass(frozen=True, slots=True)
class Proposals:
    """What the model says about an article, without the labels that are settled."""

    predicted: list[Ranked] | None = None
    """Its answer, for an article that has no label. An empty one is "none of these"."""
    plausible: list[Ranked] = field(default_factory=list)


@router.get("/resources/{number}")
def read(state: State, number: Number) -> Response:
    found = stored_resource(state.library, number)
    if found.tree.collection is Collection.BOOKMARKS:
        return see(f"/bookmarks/{number}")
    return _page(state, found)


@router.post("/resources/{number}/labels")
def correct(state: State, number: Number, form: Annotated[CorrectionForm, Form()]) -> Response:
    try:
        correct_labels(state.library, number, form.add, form.remove, form.create, form.background)
    except UnclearLabel as error:
        return _page(state, stored_resource(state.library, number), error.typed, storable("".join(form.add[:1])))
    return see(f"/resources/{number}#labels")


def _page(state: ServerState, found: LabelledResource, unclear: TypedLabel | None = None, typed: str = "") -> Response:
    return render(
        "resource",
        found=found,
        tree=found.tree,
        collection=found.tree.collection,
        proposals=_proposals(state, found),
        unclear=unclear,
        typed=typed,
    )


def _proposals(state: ServerState, found: LabelledResource) -> Proposals:
    try:
        model = state.model.get()
    except ThemecrawlError:  # An article can be read without a model.
        return Proposals()
    if model.history["collection"] != found.tree.collection:
        return Proposals()
    [prediction] = model.classify([found.resource], top=0)
    filed = [split_label(label) for label in found.resource.labels]

    def is_open(label: str) -> bool:
        path = split_label(label)
        is_implied = any(other[: len(path)] == path for other in filed)
        return not is_implied and label not in found.rejected and found.tree.find(path) is not None

    plausible = [one for one in prediction.ranking if one.score >= WORTH_PROPOSING and is_open(one.label)]
    predicted = [one for one in prediction.ranking if one.label in prediction.labels and is_open(one.label)]
    if filed or found.resource.background or (prediction.labels and not predicted):
        return Proposals(None, plausible[:MOST_PROPOSALS])
    return Proposals(predicted, [one for one in plausible if one not in predicted][:MOST_PROPOSALS])
