"""The JSON API for bookmarks. Its models and docstrings become the OpenAPI description."""

from typing import Annotated

import orjson
from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from themecrawl.api.bookmarks.editing import edit_bookmark, require_bookmark
from themecrawl.api.bookmarks.suggester import Added, Advice
from themecrawl.api.bookmarks.tags import list_tags
from themecrawl.ingest.library.bookmarks.views import SavedBookmark
from themecrawl.web.api import ErrorBody
from themecrawl.web.limits import LONGEST_LABEL, LONGEST_NOTE, LONGEST_TITLE, LONGEST_URL, LabelName, Labels
from themecrawl.web.state import State, server_state


class BookmarkAddress(BaseModel):
    # A misspelt field must not pass for one that was left out.
    model_config = ConfigDict(extra="forbid")

    url: str = Field(max_length=LONGEST_URL, description="It is not fetched.", examples=["https://cooking.example/rye"])
    user: LabelName = Field("", description="Whose bookmark it is, in a library that several people share.")


class DescribedPage(BookmarkAddress):
    title: str = Field("", max_length=LONGEST_TITLE, description="The page's title.", examples=["Baking rye bread"])
    note: str = Field("", max_length=LONGEST_NOTE, description="A description, or a passage from the page.")


class BookmarkMarks(BaseModel):
    keyword: str | None = Field(None, max_length=LONGEST_LABEL, description="Opens it from a browser's address bar.")
    private: bool | None = Field(None, description="Marks it as private for bookmark services.")
    to_read: bool | None = Field(None, description="Marks it as unread.")


class NewBookmark(BookmarkMarks, DescribedPage):
    folders: Labels = Field(
        default_factory=list, description="Paths, made if need be.", examples=[["Cooking > Baking"]]
    )
    tags: Labels = Field(default_factory=list, description="Added to any that it has.")
    move: bool = Field(False, description="Take a known bookmark out of its other folders.")


class BookmarkChanges(BookmarkMarks, BookmarkAddress):
    """A field that is left out stays as it is."""

    title: str | None = Field(None, max_length=LONGEST_TITLE, description="Its new title.", examples=["Rye bread"])
    note: str | None = Field(None, max_length=LONGEST_NOTE, description='Its new note; "" clears it.')
    folders: Labels | None = Field(None, description="Replace all of its folders.")
    tags: Labels | None = Field(None, description="Replace all of its tags.")
    add_folders: Labels = Field(default_factory=list, description="Further folders, made if need be.")
    remove_folders: Labels = Field(default_factory=list, description="Folders to take it out of.")
    add_tags: Labels = Field(default_factory=list, description="Further tags.")
    remove_tags: Labels = Field(default_factory=list, description="Tags to take off.")


router = APIRouter(prefix="/api", responses={"4XX": {"model": ErrorBody, "description": "The request is refused."}})


@router.post("/suggest", operation_id="suggest", response_model=Advice)
async def suggest(request: Request, page: DescribedPage) -> Response:
    """Rank folders and tags for a bookmark. Nothing is saved."""
    # FastAPI would spend time on resolving the state as a dependency, and on validating the answer.
    state = await server_state(request)
    advice = await state.suggest(page.url, page.title, page.note, page.user)
    return Response(orjson.dumps(advice), media_type="application/json")


@router.post("/add", operation_id="add")
def add(state: State, new: NewBookmark) -> Added:
    """Save a bookmark. The next suggestion has learned from it."""
    return state.suggester.add(**new.model_dump())


@router.get("/bookmark", operation_id="bookmark", summary="Bookmark")
def read(state: State, address: Annotated[BookmarkAddress, Query()]) -> SavedBookmark:
    """Read a bookmark."""
    return require_bookmark(state.library, address.url, address.user)


@router.post("/edit", operation_id="edit")
def edit(state: State, changes: BookmarkChanges) -> SavedBookmark:
    """Change a bookmark. No later import undoes the change."""
    return edit_bookmark(state.library, **changes.model_dump())


@router.post("/delete", operation_id="delete")
def delete(state: State, address: BookmarkAddress) -> SavedBookmark:
    """Delete a bookmark, and answer with what it was. No later import brings it back."""
    saved = require_bookmark(state.library, address.url, address.user)
    state.suggester.delete(saved)
    return saved


@router.get("/tags", operation_id="tags")
def tags(state: State) -> dict[str, int]:
    """Count the bookmarks that have each tag, the most used first."""
    return list_tags(state.library)
