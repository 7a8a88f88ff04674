"""The JSON API. Its models and docstrings become the OpenAPI description."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Self

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field, model_validator

from themecrawl.api.models.review import ReviewQueue, decide_review, queue_page, undecided, undo_review
from themecrawl.classify.learning.model import Prediction
from themecrawl.classify.searching.search import SearchResults, search
from themecrawl.ingest.addresses import is_web
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.browsing.origins import LabelOrigin
from themecrawl.ingest.library.browsing.reviews import ReviewDecision
from themecrawl.ingest.library.selection import Selection
from themecrawl.ingest.records import Article, Collection, Resource, Split
from themecrawl.web.corrections import correct_labels, existing_label, stored_resource
from themecrawl.web.limits import (
    LAST_NUMBER,
    LAST_PAGE,
    LONGEST_QUERY,
    LONGEST_URL,
    MOST_HITS,
    LabelName,
    Labels,
    NumberField,
)
from themecrawl.web.state import State


class ErrorBody(BaseModel):
    detail: str = Field(description="The cause, and the way out.")


class _Strict(BaseModel):
    # A misspelt field must not pass for one that was left out.
    model_config = ConfigDict(extra="forbid")


class Document(_Strict):
    """Exactly one of `text`, `html`, `url` and `number`."""

    text: str = Field("", description="Plain text.", examples=["The river burst its banks after two days of rain."])
    html: str = Field("", description="A page, whose article is extracted.")
    url: str = Field("", max_length=LONGEST_URL, description="A public page to fetch. Private addresses are refused.")
    number: int | None = Field(None, ge=1, le=LAST_NUMBER, description="An article of the library.")
    top: int = Field(5, ge=0, description="The length of the ranking; 0 ranks every label.")
    explain: bool = Field(False, description="Add the words that speak most for each label.")
    force_label: bool = Field(False, description='Give at least the best label, instead of "none of these".')

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if sum(bool(source.strip()) for source in (self.text, self.html, self.url)) + bool(self.number) != 1:
            raise ValueError("give exactly one of text, html, url and number")
        return self


class ReviewParameters(_Strict):
    label: list[LabelName] = Field(default_factory=list, description="Only this folder and those below it. Repeatable.")
    site: list[LabelName] = Field(default_factory=list, description="Only this site. Repeatable.")
    language: list[LabelName] = Field(default_factory=list, description="Only this language, such as de. Repeatable.")
    since: date | None = Field(None, description="From this day on.")
    until: date | None = Field(None, description="Up to this day.")
    limit: int = Field(20, ge=1, le=MOST_HITS, description="How many to return.")
    offset: int = Field(0, ge=0, le=LAST_PAGE, description="How many to skip.")

    def selection(self, collection: Collection | None) -> Selection:
        return Selection(collection, self.label, self.site, self.language, self.since, self.until)


class SearchParameters(ReviewParameters):
    q: str = Field(
        min_length=1,
        max_length=LONGEST_QUERY,
        description='Any of these words. Narrow it with one AND other, "a phrase" or -word.',
        examples=["flood"],
    )
    collection: Collection | None = Field(None, description="By default the only one in use, else articles.")


class LabelChange(_Strict):
    number: NumberField
    add: Labels = Field([], description="Labels that exist.")
    remove: Labels = []


class LabelCorrection(LabelChange):
    create: Labels = Field([], description="Labels to add, which are made if need be.")
    background: bool = Field(False, description='"None of these": the article belongs to no theme.')


class UndoneDecision(_Strict):
    number: int | None = Field(None, ge=1, le=LAST_NUMBER, description="Its article. By default, the last decided.")


@dataclass(frozen=True, slots=True)
class ArticleLabels:
    number: int
    labels: Sequence[LabelOrigin]
    rejected: Sequence[str]
    background: bool
    split: Split | None


router = APIRouter(prefix="/api", responses={"4XX": {"model": ErrorBody, "description": "The request is refused."}})


@router.post("/predict", operation_id="predict")
def predict(state: State, document: Document) -> Prediction:
    """Label a text or a page with the newest trained model. No labels means "none of these"."""
    model = state.model.get()
    source = _source(state.library, document)
    return model.classify([source], top=document.top, explain=document.explain, force_label=document.force_label)[0]


@router.get("/search", operation_id="search", summary="Search")
def find(state: State, asked: Annotated[SearchParameters, Query()]) -> SearchResults:
    """Rank the library's articles, or its bookmarks, by how well they match some words."""
    return search(state.library, asked.q, asked.selection(asked.collection), limit=asked.limit, offset=asked.offset)


@router.get("/labels", operation_id="labels")
def labels(state: State, number: Annotated[NumberField, Query()]) -> ArticleLabels:
    """An article's labels, and where each came from."""
    found = stored_resource(state.library, number)
    return ArticleLabels(number, found.labels, found.rejected, found.resource.background, found.resource.split)


@router.post("/correct", operation_id="correct")
def correct(state: State, change: LabelCorrection) -> ArticleLabels:
    """Change an article's labels, or accept a prediction for it. No later crawl or import undoes this."""
    correct_labels(state.library, change.number, change.add, change.remove, change.create, change.background)
    return labels(state, change.number)


@router.get("/review", operation_id="review")
def review(state: State, asked: Annotated[ReviewParameters, Query()]) -> ReviewQueue:
    """The articles whose labels are probably wrong or incomplete, the most doubtful first."""
    suspects = state.suspects.get(patience=None)[0] or []
    queue = undecided(state.library, suspects, asked.selection(Collection.ARTICLES))
    return queue_page(state.library, queue, asked.limit, asked.offset)


@router.post("/review/decide", operation_id="decide")
def decide(state: State, change: LabelChange) -> ReviewDecision:
    """Correct a doubted article's labels, or with no change confirm them. It leaves the queue."""
    add = [existing_label(state.library, label) for label in change.add]
    remove = [existing_label(state.library, label) for label in change.remove]
    return decide_review(state.library, change.number, add=add, remove=remove)


@router.post("/review/undo", operation_id="undo")
def undo(state: State, undone: UndoneDecision) -> ReviewDecision:
    """Take back a decision. The article returns to the queue."""
    return undo_review(state.library, undone.number)


def _source(library: Library, document: Document) -> str | Article | Resource:
    if document.number:
        return stored_resource(library, document.number).resource
    return document.text if document.text.strip() else _article(document)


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
