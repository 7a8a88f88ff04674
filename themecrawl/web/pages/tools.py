"""Classifying a pasted text, the report, and the API's reference."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.web.rendering import render
from themecrawl.web.state import State

router = APIRouter()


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
        model = state.model.get()
        [prediction] = model.classify([text], top=8, explain=True)
    except ThemecrawlError as error:
        return render("classify", 400, text=text, prediction=None, problem=str(error))
    tree = state.library.tree(model.history["collection"])
    return render("classify", text=text, prediction=prediction, tree=tree, problem=None)


@router.get("/report")
def report(state: State) -> Response:
    body, is_fresh = state.report.get()
    return render("report_page", body=body, is_fresh=is_fresh)


@router.get("/api")
def api(request: Request) -> Response:
    return render("api", specification=request.app.openapi(), base=request.base_url)
