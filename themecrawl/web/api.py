"""The JSON API. Its models and docstrings become the OpenAPI description."""

from datetime import date
from typing import Annotated, Self

import orjson
from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field, model_validator

from themecrawl.api.bookmarks.suggester import Added, Advice
from themecrawl.classify.learning.model import Prediction
from themecrawl.classify.searching.search import SearchResults, search
from themecrawl.ingest.addresses import is_web
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.library.selection import Selection
from themecrawl.ingest.records import Article, Collection
from themecrawl.web.limits import (
    LAST_PAGE,
    LONGEST_LABEL,
    LONGEST_NOTE,
    LONGEST_QUERY,
    LONGEST_TITLE,
    LONGEST_URL,
    MOST_HITS,
    MOST_LABELS,
)
from themecrawl.web.state import State, server_state

Name = Annotated[str, Field(max_length=LONGEST_LABEL)]


class Problem(BaseModel):
    detail: str = Field(description="The cause, and the way out.")


class _Strict(BaseModel):
    # A misspelt field must not pass for one that was left out.
    model_config = ConfigDict(extra="forbid")


class Document(_Strict):
    """Exactly one of `text`, `html` and `url`."""

    text: str = Field("", description="Plain text.", examples=["The river burst its banks after two days of rain."])
    html: str = Field("", description="A page, whose article is extracted.")
    url: str = Field("", max_length=LONGEST_URL, description="A public page to fetch. Private addresses are refused.")
    top: int = Field(5, ge=0, description="The length of the ranking; 0 ranks every label.")
    explain: bool = Field(False, description="Add the words that speak most for each label.")

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if sum(bool(source.strip()) for source in (self.text, self.html, self.url)) != 1:
            raise ValueError("give exactly one of text, html and url")
        return self


class Link(_Strict):
    url: str = Field(max_length=LONGEST_URL, description="It is not fetched.", examples=["https://cooking.example/rye"])
    title: str = Field("", max_length=LONGEST_TITLE, description="The page's title.", examples=["Baking rye bread"])
    note: str = Field("", max_length=LONGEST_NOTE, description="A description, or a passage from the page.")
    user: Name = Field("", description="Whose bookmark it is, in a library that several people share.")


class NewBookmark(Link):
    folders: list[Name] = Field(
        default_factory=list,
        max_length=MOST_LABELS,
        description="Paths, made if need be.",
        examples=[["Cooking > Baking"]],
    )
    tags: list[Name] = Field(default_factory=list, max_length=MOST_LABELS, description="Added to any that it has.")
    move: bool = Field(False, description="Take a known bookmark out of its other folders.")


class Question(_Strict):
    q: str = Field(min_length=1, max_length=LONGEST_QUERY, description="The words to look for.", examples=["flood"])
    label: list[Name] = Field(default_factory=list, description="Only this folder and those below it. Repeatable.")
    site: list[Name] = Field(default_factory=list, description="Only this site. Repeatable.")
    language: list[Name] = Field(default_factory=list, description="Only this language, such as de. Repeatable.")
    since: date | None = Field(None, description="From this day on.")
    until: date | None = Field(None, description="Up to this day.")
    collection: Collection | None = Field(None, description="By default the only one in use, else articles.")
    limit: int = Field(20, ge=1, le=MOST_HITS, description="How many hits to return.")
    offset: int = Field(0, ge=0, le=LAST_PAGE, description="How many hits to skip.")


router = APIRouter(prefix="/api", responses={"4XX": {"model": Problem, "description": "The request is refused."}})


@router.post("/predict", operation_id="predict")
def predict(state: State, document: Document) -> Prediction:
    """Label a text or a page with the newest trained model."""
    model = state.model.get()
    text = document.text if document.text.strip() else _article(document)
    return model.classify([text], top=document.top, explain=document.explain)[0]


@router.post("/suggest", operation_id="suggest", response_model=Advice)
async def suggest(request: Request, link: Link) -> Response:
    """Rank folders and tags for a bookmark. Nothing is saved."""
    # FastAPI would spend time on resolving the state as a dependency, and on validating the answer.
    advice = await (await server_state(request)).suggest(link.url, link.title, link.note, link.user)
    return Response(orjson.dumps(advice), media_type="application/json")


@router.post("/add", operation_id="add")
def add(state: State, new: NewBookmark) -> Added:
    """Save a bookmark. The next suggestion has learned from it."""
    return state.suggester.add(new.url, new.title, new.note, new.folders, new.tags, new.user, move=new.move)


@router.get("/search", operation_id="search", summary="Search")
def find(state: State, asked: Annotated[Question, Query()]) -> SearchResults:
    """Rank the library's articles, or its bookmarks, by how well they match some words."""
    selection = Selection(asked.collection, asked.label, asked.site, asked.language, asked.since, asked.until)
    return search(state.library, asked.q, selection, limit=asked.limit, offset=asked.offset)


def _article(document: Document) -> Article:
    from themecrawl.api.plugins.extraction import extract_article
    from themecrawl.ingest.extraction.page import Page
    from themecrawl.spiders.fetching import fetch_page

    if document.html.strip():
        return extract_article(document.html)
    if not is_web(document.url):
        raise ThemecrawlError("The url is not a web address. Write it as https://news.example/story.")
    fetched = fetch_page(document.url, allow_private=False)
    return extract_article(Page(fetched.body, fetched.url, fetched.content_type).markup, fetched.url)
