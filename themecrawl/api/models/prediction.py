"""Labels texts with a library's model."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path

from themecrawl.api.models.files import Place, load_model, model_path
from themecrawl.api.models.piles import PileItem, Sources, read_pile
from themecrawl.classify.indexing.documents import read_documents
from themecrawl.classify.indexing.texts import Text
from themecrawl.classify.learning.examples import Verdicts
from themecrawl.classify.learning.model import CHUNK, Model, Prediction
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.formats.layout import Layout
from themecrawl.ingest.workers import cores, executor
from themecrawl.ingest.workers.progress import OnProgress, unwatched

_WORTH_PROCESSES = 8
"""Batches. A worker takes over a second to start."""


def predict(
    library: Place,
    sources: Sources,
    top: int = 5,
    explain: bool = False,
    *,
    force_label: bool = False,
    layout: Layout | None = None,
    on_progress: OnProgress = unwatched,
) -> Iterator[Prediction]:
    """The labels of each text, in order, with the `top` best ranked (all of them, for 0).

    A string is a text or, if it is nothing but a web address, the page there. A `Path` is a text, a page, a corpus
    file, a WARC file or a folder of those. A data frame, a dataset or a dict has columns as a corpus file does, which
    `layout` can name. A text that is about none of the labels gets none, unless `force_label` is set.
    With `explain`, the ten best labels come with the words behind them.
    """
    labeller = Labeller.of(library, top, explain, force_label)
    return (prediction for _, prediction in labeller.label(read_pile(sources, layout or Layout()), on_progress))


@dataclass(slots=True)
class _SentBatch:
    items: list[PileItem]
    answer: Future[Verdicts | None]
    verdicts: Verdicts | None = None
    """Set if the batch was taken back and judged here."""


@dataclass(frozen=True, slots=True)
class Labeller:
    """Runs a model over a pile of any length, a batch at a time."""

    path: Path
    model: Model
    top: int
    explain: bool
    force_label: bool

    @classmethod
    def of(cls, library: Place, top: int, explain: bool, force_label: bool) -> "Labeller":
        if top < 0:
            raise ThemecrawlError("The number of labels to rank cannot be negative. Give 0 for all of them.")
        return cls(model_path(library), load_model(library), top, explain, force_label)

    def label(self, items: Iterator[PileItem], on_progress: OnProgress) -> Iterator[tuple[PileItem, Prediction]]:
        done = 0
        for batch, verdicts in self._judged(iter(lambda: list(islice(items, CHUNK)), [])):
            contents = [item.content for item in batch]
            explained = self.model.read(contents) if self.explain else None
            predictions = self.model.present(contents, verdicts, self.top, explained, first=done + 1)
            for item, prediction in zip(batch, predictions, strict=True):
                yield item, replace(prediction, ranking=(), problem=item.problem) if item.problem else prediction
            done += len(batch)
            on_progress(done, None)

    def _judge(self, batch: list[PileItem]) -> Verdicts:
        return self.model.judge([item.content for item in batch], self.force_label)

    def _judged(self, batches: Iterator[list[PileItem]]) -> Iterator[tuple[list[PileItem], Verdicts]]:
        """A long input is shared with a worker process on each further core."""
        opening = list(islice(batches, _WORTH_PROCESSES))
        if len(opening) < _WORTH_PROCESSES or self.model.settings.embeddings or cores() < 2:
            yield from ((batch, self._judge(batch)) for batch in chain(opening, batches))
            return
        under_way: deque[_SentBatch] = deque()
        with executor(workers=cores() - 1, preload=(__name__,)) as pool:
            for batch in chain(opening, batches):
                texts = [Text.of(item.content) for item in batch]
                answer = pool.submit(_judge_in_worker, self.path, self.model.history["id"], texts, self.force_label)
                under_way.append(_SentBatch(batch, answer))
                if len(under_way) > 2 * cores():
                    yield self._oldest(under_way)
            while under_way:
                yield self._oldest(under_way)

    def _oldest(self, under_way: deque[_SentBatch]) -> tuple[list[PileItem], Verdicts]:
        """Rather than wait for it, this process takes back batches that no worker has begun."""
        for sent in under_way:
            if under_way[0].answer.done():
                break
            if not sent.verdicts and sent.answer.cancel():
                sent.verdicts = self._judge(sent.items)
        sent = under_way.popleft()
        return sent.items, sent.verdicts or sent.answer.result() or self._judge(sent.items)


def _judge_in_worker(path: Path, model_id: str, texts: list[Text], force_label: bool) -> Verdicts | None:
    """None if a newer model has taken the file's place: one answer never mixes two models."""
    model = _worker_model(path, model_id)
    if model.history["id"] != model_id:
        return None
    return model.classifier.judge(read_documents(texts, model.language, None), force_label)


@lru_cache(1)
def _worker_model(path: Path, model_id: str) -> Model:
    return Model.load(path)
