"""The pages for browsing, searching, reading, correcting and classifying."""

from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Path, Query, Request, Response

from themecrawl.classify.searching.search import search
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.labels import fold, split_label
from themecrawl.ingest.library.selection import Selection
from themecrawl.ingest.records import Collection, storable
from themecrawl.web.browsing import PAGE_SIZE, Dossier, dossier, newest, side_tree
from themecrawl.web.limits import LAST_PAGE, LONGEST_LABEL, LONGEST_QUERY
from themecrawl.web.rendering import render, see
from themecrawl.web.state import ServerState, State

LABELS_A_PAGE = 200
WORTH_PROPOSING = 0.05

PageNumber = Annotated[int, Query(ge=1, le=LAST_PAGE)]
Number = Annotated[int, Path(ge=1, lt=2**31)]
Label = Annotated[str, Form(max_length=LONGEST_LABEL)]

router = APIRouter(include_in_schema=False)


@router.get("/")
def browse(
    state: State,
    collection: Collection | None = None,
    label: str = "",
    q: Annotated[str, Query(max_length=LONGEST_QUERY)] = "",
    page: PageNumber = 1,
) -> Response:
    tree, counts = state.library.tree(collection), state.counts.get()[0] or {}
    folder = tree.lookup(label) if label else None
    values: dict[str, object] = {
        "collection": tree.collection,
        "folder": folder,
        "level": side_tree(tree, counts, folder),
    }
    values |= {"counts": counts, "q": q.strip(), "page": page, "size": PAGE_SIZE}
    if not q.strip():
        return render("browse", **values, resources=newest(state.library, tree, folder, page))
    selection = Selection(tree.collection, [folder.label] if folder else ())
    found = search(state.library, q, selection, limit=PAGE_SIZE, offset=(page - 1) * PAGE_SIZE)
    return render("search", **values, found=found)


@router.get("/labels")
def labels(state: State, collection: Collection | None = None, name: str = "", page: PageNumber = 1) -> Response:
    tree, wanted = state.library.tree(collection), fold(name)
    matching = [
        folder for folder in tree.by_name() if not wanted or wanted in fold(f"{folder.label} {folder.title or ''}")
    ]
    return render(
        "labels",
        collection=tree.collection,
        name=name,
        page=page,
        total=len(matching),
        folders=matching[(page - 1) * LABELS_A_PAGE : page * LABELS_A_PAGE],
        has_next=len(matching) > page * LABELS_A_PAGE,
        counts=state.counts.get()[0] or {},
    )


@router.get("/resources/{number}")
def read(state: State, number: Number) -> Response:
    return _reading_page(state, _found(state, number))


@router.post("/resources/{number}/labels")
def correct(state: State, number: Number, add: Label = "", remove: Label = "", create: Label = "") -> Response:
    """A label that is not there is made only on a second request, so that a slip of the hand makes none."""
    found = _found(state, number)
    added = [create] if create else []
    if add := add.strip():
        if not (found.tree.find(split_label(add)) or found.tree.named(add)):
            return _reading_page(state, found, unknown=storable(add))
        added.append(found.tree.lookup(add).label)
    state.library.correct(number, add=added, remove=[remove] if remove else [])
    return see(f"/resources/{number}#labels")


def _found(state: ServerState, number: int) -> Dossier:
    if found := dossier(state.library, number):
        return found
    raise HTTPException(404, "This is not in the library. It may have been removed.")


def _reading_page(state: ServerState, found: Dossier, unknown: str = "") -> Response:
    proposals = []
    if found.tree.collection is Collection.ARTICLES:
        with suppress(ThemecrawlError):  # An article can be read without a model.
            [prediction] = state.model.get().classify([found.resource.article], top=len(found.filings) + 5)
            settled = [*(filing.folder for filing in found.filings), *found.rejected]
            for ranked in (ranked for ranked in prediction.ranking if ranked.score >= WORTH_PROPOSING):
                folder = found.tree.find(split_label(ranked.label))
                if folder and not any(other.path[: len(folder.path)] == folder.path for other in settled):
                    proposals.append(ranked)
    return render("resource", dossier=found, collection=found.tree.collection, proposals=proposals[:3], unknown=unknown)


@router.get("/classify")
def paste(state: State) -> Response:
    try:
        state.model.get()
    except ThemecrawlError as error:
        return render("classify", text="", prediction=None, problem=str(error))
    return render("classify", text="", prediction=None, problem=None)


@router.post("/classify")
def classify(state: State, text: Annotated[str, Form()] = "") -> Response:
    try:
        if not text.strip():
            raise ThemecrawlError("There is no text to classify. Paste some first.")
        [prediction] = state.model.get().classify([text], top=8, explain=True)
    except ThemecrawlError as error:
        return render("classify", 400, text=text, prediction=None, problem=str(error))
    return render("classify", text=text, prediction=prediction, problem=None)


@router.get("/report")
def report(state: State) -> Response:
    body, is_fresh = state.report.get()
    return render("report_page", body=body, is_fresh=is_fresh)


@router.get("/api")
def api(request: Request) -> Response:
    return render("api", specification=request.app.openapi(), base=request.base_url)
