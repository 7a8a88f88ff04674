"""The whole main job, on the made-up site."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit

from themecrawl.api.bookmarks.collection import update_suggestions
from themecrawl.api.crawl.themes import crawl
from themecrawl.api.library.removal import remove
from themecrawl.api.models.evaluation import evaluate
from themecrawl.api.models.indexing import update_index
from themecrawl.api.models.prediction import predict
from themecrawl.api.models.training import train
from themecrawl.classify.evaluation.results import Evaluation
from themecrawl.classify.learning.model import Prediction
from themecrawl.demo.bookmarks import bookmarks
from themecrawl.demo.site import DemoSite, demo_site
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.bookmarks.storing import store_bookmarks
from themecrawl.ingest.workers.progress import OnProgress, unwatched
from themecrawl.spiders.crawl.reports import CrawlReport

NOTE = "The demo's stories, towns and bookmarks are all made up, so its scores say nothing about real news."
UNSEEN = (
    "The council wants solar panels and heat pumps for the new flats by the old mill. Tenants would pay a lower rent "
    "for the homes, the landlord says, and sell spare electricity to the grid."
)
_STEPS = 4
_MARKER = "demo-site.txt"
"""In a library's folder: the address that the demo last crawled into it."""


@dataclass(frozen=True, slots=True)
class Demo:
    crawl: CrawlReport
    evaluation: Evaluation
    text: str
    """A text that is not on the site."""
    prediction: Prediction
    note: str = NOTE


def run_demo(library: Library, *, on_progress: OnProgress = unwatched) -> Demo:
    """Serve a made-up news site on loopback, then crawl, index, train, evaluate and predict. It needs no network.

    The library must be empty, or one that the demo has filled before.
    """
    on_progress(0, _STEPS)
    with _site_for(library) as site:
        crawled = crawl(library, site=site.url, delay=0)
    store_bookmarks(library, bookmarks())
    steps: tuple[Callable[[Library], object], ...] = (update_suggestions, update_index, train)
    for done, step in enumerate(steps, 1):
        on_progress(done, _STEPS)
        step(library)
    [prediction] = predict(library, [UNSEEN], top=3)
    evaluation = evaluate(library)
    on_progress(_STEPS, _STEPS)
    return Demo(crawled, evaluation, UNSEEN, prediction)


@contextmanager
def _site_for(library: Library) -> Iterator[DemoSite]:
    """The site at the address that it had last time, so that a second run finds its stories known."""
    marker = library.path / _MARKER
    former = marker.read_text().strip() if marker.exists() else ""
    if not former and library.count():
        raise ThemecrawlError(
            f"{library.path} holds your own data, and the demo's is made up. Name a new folder with --library."
        )
    with ExitStack() as running:
        try:
            site = running.enter_context(demo_site(urlsplit(former).port or 0))
        except ThemecrawlError:
            site = running.enter_context(demo_site())
            remove(library, sites=former)
        marker.write_text(f"{site.url}\n")
        yield site
