"""Labels texts with a library's model."""

import os
import re
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from themecrawl.classify.indexing.documents import Text
from themecrawl.classify.learning.examples import Verdicts
from themecrawl.classify.learning.model import CHUNK, Model, Prediction, read_documents
from themecrawl.ingest.addresses import is_web
from themecrawl.ingest.errors import NotAnArticle, ThemecrawlError
from themecrawl.ingest.formats.files import LONGEST_RECORD, extension, reading, reading_text
from themecrawl.ingest.records import Article, Paragraph, Resource
from themecrawl.ingest.workers import cores, executor
from themecrawl.ingest.workers.progress import OnProgress, unwatched

if TYPE_CHECKING:
    from themecrawl.ingest.formats.layout import Layout
    from themecrawl.ingest.library import Library

Place: TypeAlias = "Library | str | os.PathLike[str]"
"""A library or its folder. Predicting needs no database, and starts sooner without."""
Item: TypeAlias = str | Article | Resource
Source: TypeAlias = Item | Path

_WORTH_PROCESSES = 4
"""Batches."""
_MARKUP = re.compile(rb"(?i)(?:\xef\xbb\xbf)?\s*<(?:!doctype html|!--|\?xml|html|head|body|meta|article|div|h1|p>)")


@dataclass(slots=True)
class _Share:
    batch: list[Item]
    sent: Future[Verdicts | None]
    verdicts: Verdicts | None = None
    """Set if the batch was taken back and judged here."""


def predict(
    library: Place,
    sources: Source | Iterable[Source],
    top: int = 5,
    explain: bool = False,
    *,
    layout: "Layout | None" = None,
    on_progress: OnProgress = unwatched,
) -> Iterator[Prediction]:
    """The labels of each text, in order, with the `top` best ranked (all of them, for 0).

    A `Path` is a text, a page or a corpus file, whose columns `layout` can name. A string is a text or, if it is
    nothing but a web address, the page there. With `explain`, the ten best labels come with the words behind them.
    """
    if top < 0:
        raise ThemecrawlError("The number of labels to rank cannot be negative. Give 0 for all of them.")
    given = [sources] if isinstance(sources, Source) else sources
    items = chain.from_iterable(_items(source, layout) for source in given)
    return _predictions(model_path(library), load_model(library), items, top, explain, on_progress)


def model_path(library: Place) -> Path:
    folder = Path(library).expanduser() / "models" if isinstance(library, str | os.PathLike) else library.models
    return folder / "classifier.model"


def load_model(library: Place) -> Model:
    """The model that `train` saved."""
    if not (path := model_path(library)).is_file():
        raise ThemecrawlError(f"There is no model in {path.parent}. Run `themecrawl train` first.")
    return Model.load(path)


class CurrentModel:
    """A library's newest model, for one look at its file each time. Threads may share one."""

    def __init__(self, library: Place) -> None:
        self._library, self._lock = library, threading.Lock()
        self._loaded: tuple[object, Model] | None = None

    def get(self) -> Model:
        try:
            status = model_path(self._library).stat()
        except FileNotFoundError:
            return load_model(self._library)
        version = (status.st_ino, status.st_mtime_ns, status.st_size)
        with self._lock:
            if not self._loaded or self._loaded[0] != version:
                self._loaded = version, load_model(self._library)
            return self._loaded[1]


def _predictions(
    path: Path, model: Model, items: Iterator[Item], top: int, explain: bool, on_progress: OnProgress
) -> Iterator[Prediction]:
    done = 0
    for batch, verdicts in _judged(path, model, iter(lambda: list(islice(items, CHUNK)), [])):
        yield from model.present(batch, verdicts, top, model.read(batch) if explain else None, first=done + 1)
        on_progress(done := done + len(batch), None)


def _judged(path: Path, model: Model, batches: Iterator[list[Item]]) -> Iterator[tuple[list[Item], Verdicts]]:
    """A long input is shared with a worker process on each further core, which maps the model's file."""
    opening = list(islice(batches, _WORTH_PROCESSES))
    if len(opening) < _WORTH_PROCESSES or model.settings.embeddings or cores() < 2:
        yield from ((batch, model.judge(batch)) for batch in chain(opening, batches))
        return
    under_way: deque[_Share] = deque()
    with executor(workers=cores() - 1, preload=(__name__,)) as pool:
        for batch in chain(opening, batches):
            sent = pool.submit(_judge_in_worker, path, model.history["id"], [*map(Text.of, batch)])
            under_way.append(_Share(batch, sent))
            if len(under_way) > 2 * cores():
                yield _oldest(under_way, model)
        while under_way:
            yield _oldest(under_way, model)


def _oldest(under_way: deque[_Share], model: Model) -> tuple[list[Item], Verdicts]:
    """Rather than wait for it, this process takes back batches that no worker has begun."""
    for share in under_way:
        if under_way[0].sent.done():
            break
        if not share.verdicts and share.sent.cancel():
            share.verdicts = model.judge(share.batch)
    share = under_way.popleft()
    return share.batch, share.verdicts or share.sent.result() or model.judge(share.batch)


def _judge_in_worker(path: Path, model_id: str, texts: list[Text]) -> Verdicts | None:
    """None if a newer model has taken the file's place: one answer never mixes two models."""
    model = _worker_model(path, model_id)
    if model.history["id"] != model_id:
        return None
    return model.classifier.judge(read_documents(texts, model.language, None))


@lru_cache(1)
def _worker_model(path: Path, model_id: str) -> Model:
    return Model.load(path)


def _items(source: Source, layout: "Layout | None") -> Iterable[Item]:
    if isinstance(source, Path):
        return _read(source, layout)
    if isinstance(source, str) and len(source.split(maxsplit=1)) == 1 and is_web(source):
        return [_extracted(source)]
    return [source]


def _read(path: Path, layout: "Layout | None") -> Iterable[Resource]:
    from themecrawl.ingest.formats.corpus import corpus_format, read_corpus
    from themecrawl.ingest.formats.layout import Layout

    if corpus_format(path):
        return read_corpus(path, layout or Layout(), labelled=False)
    with reading(path) as file:
        opening = file.read(1024)
    if _MARKUP.match(opening) or extension(path) in (".html", ".htm"):
        return [_extracted(str(path))]
    with reading_text(path, layout.encoding if layout else None) as file:
        text = file.read(LONGEST_RECORD + 1)
    if len(text) > LONGEST_RECORD:
        raise ThemecrawlError(f"{path} has over {LONGEST_RECORD:,} characters. Give many texts as JSON Lines or CSV.")
    return [Resource(Article(content=(Paragraph(text),)), id=str(path))]


def _extracted(source: str) -> Resource:
    from themecrawl.api.plugins.extraction import extract

    [found] = extract(source)
    if found.article:
        return Resource(found.article, id=source)
    raise NotAnArticle(found.refusal, source) if found.refusal else ThemecrawlError(found.error)
