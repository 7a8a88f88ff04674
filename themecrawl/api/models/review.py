"""The review queue: the articles whose labels are probably wrong or incomplete, and decisions on them."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import orjson

from themecrawl.api.models.files import model_path
from themecrawl.classify.evaluation.doubts import DoubtedLabel, Suspect, suspects
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.formats.files import replacing
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.browsing import reviews
from themecrawl.ingest.library.browsing.reviews import ReviewDecision
from themecrawl.ingest.library.browsing.searchable import selected_numbers
from themecrawl.ingest.library.selection import EVERYTHING, Selection
from themecrawl.ingest.records import Collection, Resource, Split
from themecrawl.ingest.workers.progress import OnProgress, unwatched


@dataclass(frozen=True, slots=True)
class DoubtedArticle:
    number: int
    id: str
    """The one that it was imported with, else its address."""
    title: str
    url: str
    doubt: float
    """From 0 to 1."""
    labels: tuple[str, ...]
    wrong: tuple[DoubtedLabel, ...]
    """Those of its labels that it probably should not have."""
    missing: tuple[DoubtedLabel, ...]
    is_test: bool
    """It came as part of a test split, so no model is trained on its correction."""


@dataclass(frozen=True, slots=True)
class ReviewQueue:
    total: int
    articles: tuple[DoubtedArticle, ...]


def review_labels(
    library: Library,
    selection: Selection = EVERYTHING,
    limit: int = 20,
    offset: int = 0,
    *,
    on_progress: OnProgress = unwatched,
) -> ReviewQueue:
    """The selected articles whose labels are in doubt, the most doubtful first.

    Each is scored by a model that has not seen it. That takes about as long as training, so the scores are kept
    until the next crawl, import, edit of the tree or `train`. What a person has decided is not doubted.
    """
    if limit < 0 or offset < 0:
        raise ThemecrawlError("The limit and the offset of a review cannot be negative.")
    if library.collection(selection.collection) is not Collection.ARTICLES:
        raise ThemecrawlError("Only articles' labels are reviewed. For bookmarks, run `themecrawl suggest --misfiled`.")
    return queue_page(library, undecided(library, load_suspects(library, on_progress), selection), limit, offset)


def decide_review(
    library: Library, number: int, *, add: Iterable[str] = (), remove: Iterable[str] = ()
) -> ReviewDecision:
    """Correct an article's labels, or with no change confirm them. Either way it leaves the queue."""
    return reviews.store_decision(library, number, list(add), list(remove))


def undo_review(library: Library, number: int | None = None) -> ReviewDecision:
    """Take back the decision on this article, or else the last one. The article returns to the queue."""
    if number is None:
        last = reviews.last_decision(library)
        if not last:
            raise ThemecrawlError("There is no decision to undo.")
        number = last.number
    return reviews.undo_decision(library, number)


def scores_state(library: Library) -> str:
    """Differs whenever the held-out scores should be computed anew."""
    model = model_path(library)
    return f"{reviews.scored_state(library)} {model.exists() and model.stat().st_mtime_ns}"


def load_suspects(library: Library, on_progress: OnProgress = unwatched) -> list[Suspect]:
    """From the library's cache, if that is up to date."""
    path = library.path / "cache" / "articles.doubts.json"
    state = scores_state(library)
    with suppress(OSError, ValueError):
        stored = orjson.loads(path.read_bytes())
        if stored["state"] == state:
            return [
                Suspect(one["number"], one["doubt"], _labels(one["wrong"]), _labels(one["missing"]))
                for one in stored["suspects"]
            ]
    from themecrawl.classify.evaluation.held_out import held_out_scores

    found = suspects(held_out_scores(library, Collection.ARTICLES, on_progress=on_progress))
    with suppress(OSError, ThemecrawlError), replacing(path) as file:  # A read-only library can still be reviewed.
        file.write(orjson.dumps({"state": state, "suspects": found}))
    return found


def undecided(library: Library, found: Sequence[Suspect], selection: Selection = EVERYTHING) -> list[Suspect]:
    """The selected ones, without what people have decided or deleted since they were scored."""
    settled = reviews.load_settled(library)
    selected = set(selected_numbers(library, replace(selection, collection=Collection.ARTICLES))) - settled.reviewed
    folder_ids = {folder.label: folder.id for folder in library.tree(Collection.ARTICLES)}

    def still_open(number: int, doubted: Iterable[DoubtedLabel]) -> tuple[DoubtedLabel, ...]:
        corrected = settled.corrected.get(number, ())
        return tuple(one for one in doubted if one.label in folder_ids and folder_ids[one.label] not in corrected)

    queue = []
    for suspect in found:
        if suspect.number in selected:
            wrong = still_open(suspect.number, suspect.wrong)
            missing = still_open(suspect.number, suspect.missing)
            if wrong or missing:
                queue.append(Suspect(suspect.number, suspect.doubt, wrong, missing))
    return queue


def queue_page(library: Library, queue: Sequence[Suspect], limit: int, offset: int) -> ReviewQueue:
    page = {suspect.number: suspect for suspect in queue[offset : offset + limit]}
    resources = library.load(page, Collection.ARTICLES)
    return ReviewQueue(len(queue), tuple(_described(resource, page[resource.number]) for resource in resources))


def _described(resource: Resource, suspect: Suspect) -> DoubtedArticle:
    article = resource.article
    return DoubtedArticle(
        number=resource.number,
        id=resource.id or article.url,
        title=article.title or " ".join(article.text[:80].split()),
        url=article.url,
        doubt=suspect.doubt,
        labels=resource.labels,
        wrong=suspect.wrong,
        missing=suspect.missing,
        is_test=resource.split is Split.TEST,
    )


def _labels(stored: Iterable[Any]) -> tuple[DoubtedLabel, ...]:
    return tuple(DoubtedLabel(**one) for one in stored)
