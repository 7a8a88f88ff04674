"""The item pipeline that stores articles in the library."""

from collections.abc import Callable, Mapping
from typing import Any

from itemadapter import ItemAdapter


class LibraryPipeline:
    """The last pipeline, so that the library gets each article as the user's own pipelines have left it."""

    def __init__(self) -> None:
        self._store: Callable[[Mapping[str, Any]], None] | None = None

    def attach(self, store: Callable[[Mapping[str, Any]], None]) -> None:
        self._store = store

    def process_item(self, item: Any) -> Any:
        if self._store:
            self._store(ItemAdapter(item))
        return item
