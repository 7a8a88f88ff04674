"""Finds, loads and verifies a library's model files."""

import os
import threading
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from themecrawl.classify.learning.model import Model
from themecrawl.ingest.errors import ThemecrawlError

if TYPE_CHECKING:
    from themecrawl.ingest.library import Library

Place: TypeAlias = "Library | str | os.PathLike[str]"
"""A library or its folder. Predicting needs no database, and starts sooner without."""


def model_path(library: Place) -> Path:
    folder = Path(library).expanduser() / "models" if isinstance(library, str | os.PathLike) else library.models
    return folder / "classifier.model"


def load_model(library: Place) -> Model:
    """The model that `train` saved."""
    path = model_path(library)
    if not path.is_file():
        raise ThemecrawlError(f"There is no model in {path.parent}. Run `themecrawl train` first.")
    return Model.load(path)


def damaged_models(library: Place) -> tuple[str, ...]:
    """A sentence, with the remedy, for each model that cannot be loaded.

    The bookmark suggestions are not among them: their file is rebuilt when it is found damaged.
    """
    if model_path(library).exists():
        try:
            load_model(library)
        except ThemecrawlError as error:
            return (str(error),)
    return ()


class CurrentModel:
    """A library's newest model, for one look at its file each time. Threads may share one."""

    def __init__(self, library: Place) -> None:
        self._library = library
        self._lock = threading.Lock()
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
