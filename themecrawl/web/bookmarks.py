"""The bookmarklet and its dialog, a bookmark's page, and the list of tags."""

import json
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Form, HTTPException, Query, Request, Response

from themecrawl.api.bookmarks.editing import get_bookmark, load_bookmarks
from themecrawl.api.bookmarks.tags import delete_tag, list_tags, rename_tag
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.labels import fold
from themecrawl.ingest.library.bookmarks.views import SavedBookmark
from themecrawl.ingest.library.browsing.typed_labels import TypedLabel
from themecrawl.ingest.records import Collection, storable
from themecrawl.web.bookmarks_form import (
    BookmarkForm,
    advice_for,
    choices_for,
    form_for_new,
    form_for_saved,
    open_question,
    submit,
)
from themecrawl.web.limits import LONGEST_NOTE, LONGEST_TITLE, LONGEST_URL, Number, PageNumber
from themecrawl.web.rendering import link, render, see
from themecrawl.web.state import ServerState, State

TAGS_A_PAGE = 500

# It opens a window of ours and sends nothing itself, so the visited page can neither read the suggestions nor save.
_BOOKMARKLET = (
    "void(window.open(%s+new URLSearchParams({url:location.href,title:document.title.slice(0,500),"
    "note:String(getSelection()).slice(0,500),popup:1}),'_blank','popup,noopener,width=520,height=760'))"
)

Filled = Annotated[BookmarkForm, Form()]

router = APIRouter(include_in_schema=False)


@router.get("/bookmarklet")
def bookmarklet(request: Request) -> Response:
    script = _BOOKMARKLET % json.dumps(f"{request.base_url}bookmarks/new?")
    return render("bookmarklet", bookmarklet="javascript:" + quote(script, safe="(){}:,.'+/?="))


@router.get("/bookmarks/new")
def open_dialog(
    state: State,
    url: Annotated[str, Query(max_length=LONGEST_URL - len("https://"))] = "",
    title: str = "",
    note: str = "",
    popup: bool = False,
) -> Response:
    """Saves nothing: any site can lead a person here. A saved bookmark shows its own title and note, not the page's."""
    if not url.strip():
        return see("/bookmarklet")
    title = storable(title[:LONGEST_TITLE])
    note = storable(note[:LONGEST_NOTE]).strip()
    saved = get_bookmark(state.library, url)
    if saved:
        form = form_for_saved(saved)
        form.title = saved.title or title
        form.selection = "" if note in saved.note else note
    else:
        form = form_for_new(state.suggester.suggest(url, title, note), note)
    form.in_dialog = True
    form.popup = popup
    return _form_page(state, form, saved)


@router.post("/bookmarks")
def save_new(state: State, form: Filled) -> Response:
    form.in_dialog = True
    return _save(state, form, None)


@router.get("/bookmarks/tags")
def show_tags(state: State, name: str = "", tag: str = "", page: PageNumber = 1) -> Response:
    """`name` narrows the list. `tag` is the one to rename or delete."""
    return _tags_page(state, name, tag, page)


@router.post("/bookmarks/tags")
def change_tag(
    state: State,
    tag: Annotated[str, Form()],
    new_name: Annotated[str, Form()] = "",
    delete: Annotated[bool, Form()] = False,
) -> Response:
    try:
        if delete:
            delete_tag(state.library, tag)
        else:
            rename_tag(state.library, tag, new_name)
    except ThemecrawlError as error:
        return _tags_page(state, "", tag, 1, new_name, str(error))
    return see("/bookmarks/tags")


@router.get("/bookmarks/{number}")
def show_bookmark(state: State, number: Number, user: str | None = None, done: bool = False) -> Response:
    saved = _saved(state, number, user)
    return _form_page(state, form_for_saved(saved), saved, done=done)


@router.post("/bookmarks/{number}")
def save_changes(state: State, number: Number, form: Filled) -> Response:
    bookmarks = [saved for saved in load_bookmarks(state.library, [number]) if saved.user == form.user]
    if not bookmarks and form.url:
        problem = "This bookmark has been deleted meanwhile. Saving adds it again."
        return _form_page(state, form.model_copy(update={"in_dialog": True}), None, problem=problem)
    return _save(state, form, _saved(state, number, form.user))


@router.post("/bookmarks/{number}/delete")
def delete(state: State, number: Number, form: Filled) -> Response:
    """A second click finds nothing to delete, and is answered like the first."""
    for saved in load_bookmarks(state.library, [number]):
        if saved.user == form.user:
            state.suggester.delete(saved)
    return see(link(f"/bookmarks/{number}/deleted", popup=form.popup))


@router.get("/bookmarks/{number}/saved")
def confirm_saving(state: State, number: Number, user: str | None = None, popup: bool = False) -> Response:
    return render("bookmark_done", saved=_saved(state, number, user), popup=popup)


@router.get("/bookmarks/{number}/deleted")
def confirm_deletion(number: Number, popup: bool = False) -> Response:
    return render("bookmark_done", saved=None, popup=popup)


def _saved(state: ServerState, number: int, user: str | None) -> SavedBookmark:
    """Without a user, the first one's."""
    for saved in load_bookmarks(state.library, [number]):
        if user in (None, saved.user):
            return saved
    raise HTTPException(404, "This bookmark is not in the library. It may have been deleted.")


def _save(state: ServerState, form: BookmarkForm, saved: SavedBookmark | None) -> Response:
    question = open_question(state.library, form)
    if question:
        return _form_page(state, form, saved, question=question)
    try:
        number = submit(state.library, state.suggester, form, saved)
    except ThemecrawlError as error:
        return _form_page(state, form, saved, problem=str(error))
    if form.in_dialog:
        return see(link(f"/bookmarks/{number}/saved", user=form.user, popup=form.popup))
    return see(link(f"/bookmarks/{number}", user=form.user, done=True))


def _form_page(
    state: ServerState,
    form: BookmarkForm,
    saved: SavedBookmark | None,
    *,
    question: TypedLabel | None = None,
    problem: str = "",
    done: bool = False,
) -> Response:
    users = [other.user for other in load_bookmarks(state.library, [saved.number])] if saved else []
    return render(
        "bookmark_dialog" if form.in_dialog else "bookmark",
        400 if problem else 200,
        form=form,
        saved=saved,
        users=users,
        choices=choices_for(advice_for(state.suggester, form, saved), form),
        tree=state.library.tree(Collection.BOOKMARKS),
        question=question,
        problem=storable(problem),
        done=done,
    )


def _tags_page(state: ServerState, name: str, tag: str, page: int, new_name: str = "", problem: str = "") -> Response:
    counts = list_tags(state.library)
    matching = [known for known in counts if fold(name) in fold(known)]
    return render(
        "bookmark_tags",
        400 if problem else 200,
        counts=counts,
        tags=matching[(page - 1) * TAGS_A_PAGE : page * TAGS_A_PAGE],
        has_next=len(matching) > page * TAGS_A_PAGE,
        page=page,
        name=name,
        chosen=tag if tag in counts else "",
        new_name=new_name or tag,
        problem=storable(problem),
    )
