"""The bookmarklet, and the dialog that it opens."""

import json
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Form, Request, Response

from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.records import Collection
from themecrawl.web.api import NewBookmark
from themecrawl.web.browsing import dossier
from themecrawl.web.desk import Desk, OpenDesk
from themecrawl.web.limits import LONGEST_NOTE, LONGEST_TITLE
from themecrawl.web.pages import Number
from themecrawl.web.rendering import link, render, see

# It opens a window of ours and sends nothing itself, so the visited page can neither read the suggestions nor save.
_BOOKMARKLET = (
    "void(window.open(%s+new URLSearchParams({url:location.href,title:document.title.slice(0,500),"
    "note:String(getSelection()).slice(0,500),popup:1}),'_blank','popup,noopener,width=520,height=760'))"
)

router = APIRouter(include_in_schema=False)


class FilledDialog(NewBookmark):
    popup: bool = False


@router.get("/bookmarklet")
def bookmarklet(request: Request) -> Response:
    script = _BOOKMARKLET % json.dumps(f"{request.base_url}bookmarks/new?")
    return render("bookmarklet", bookmarklet="javascript:" + quote(script, safe="(){}:,.'+/?="))


@router.get("/bookmarks/new")
def propose(desk: OpenDesk, url: str = "", title: str = "", note: str = "", popup: bool = False) -> Response:
    """Saves nothing: any site can lead a person here."""
    if not url.strip():
        return see("/bookmarklet")
    return _dialog(
        desk, FilledDialog.model_construct(url=url, title=title[:LONGEST_TITLE], note=note[:LONGEST_NOTE], popup=popup)
    )


@router.post("/bookmarks")
def save(desk: OpenDesk, filled: Annotated[FilledDialog, Form()]) -> Response:
    try:
        # The dialog shows every folder that the bookmark is in, so one that is no longer ticked is to be left.
        added = desk.suggester.add(filled.url, filled.title, filled.note, filled.folders, filled.tags, move=True)
    except ThemecrawlError as error:
        return _dialog(desk, filled, problem=str(error))
    return see(link(f"/bookmarks/{added.number}/saved", popup=filled.popup))


@router.get("/bookmarks/{number}/saved")
def saved(desk: OpenDesk, number: Number, popup: bool = False) -> Response:
    found = dossier(desk.library, number)
    return render("saved", resource=found.resource, popup=popup) if found else see("/")


def _dialog(desk: Desk, filled: FilledDialog, problem: str | None = None) -> Response:
    advice = desk.suggester.suggest(filled.url, filled.title, filled.note)
    tree = desk.library.tree(Collection.BOOKMARKS)
    return render("dialog", 400 if problem else 200, advice=advice, filled=filled, tree=tree, problem=problem)
