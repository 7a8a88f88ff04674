"""A plugin's fixtures: saved pages, each with the values that the plugin must find on it.

For `site.py` they are `fixtures/site/NAME.html` and `NAME.json`, in the same folder.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from pathlib import Path

import orjson

from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.records import Paragraph, Theme
from themecrawl.ingest.wrappers.base import ARTICLE_SELECTORS, INDEX_SELECTORS, LISTING_SELECTORS
from themecrawl.ingest.wrappers.reading import FIELDS, Reading

Values = Mapping[str, str | bool | list[str]]
"""What was found, by selector, as JSON holds it."""


class PageKind(StrEnum):
    INDEX = "index"
    LISTING = "listing"
    ARTICLE = "article"

    @property
    def selectors(self) -> tuple[str, ...]:
        return {"index": INDEX_SELECTORS, "listing": LISTING_SELECTORS, "article": ARTICLE_SELECTORS}[self]


@dataclass(frozen=True, slots=True)
class Fixture:
    path: Path
    """Its JSON file."""
    url: str
    kind: PageKind
    expected: Values
    live: bool = True
    """The address is a real one, which a live check may request."""

    @classmethod
    def load(cls, path: Path) -> "Fixture":
        try:
            stored = orjson.loads(path.read_text("utf-8-sig"))
            kind, expected = PageKind(stored["kind"]), dict(stored["expected"])
            return cls(path, str(stored["url"]), kind, expected, bool(stored.get("live", True)))
        except (ValueError, KeyError, TypeError) as error:
            needs = "url, kind (article, listing or index) and expected"
            raise ThemecrawlError(f"{path} is no fixture ({error}). It must be a JSON object with {needs}.") from None

    def page(self) -> Page:
        # It is saved as UTF-8, whatever its markup declares.
        return Page(self.path.with_suffix(".html").read_bytes(), self.url, "text/html; charset=utf-8")

    def save(self, page: Page | None = None) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        if page:
            self.path.with_suffix(".html").write_bytes(page.markup.encode(errors="replace"))
        stored = {"url": self.url, "live": self.live, "kind": self.kind, "expected": self.expected}
        self.path.write_bytes(orjson.dumps(stored, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))


def fixture_folder(plugin_file: Path) -> Path:
    return plugin_file.parent / "fixtures" / plugin_file.stem


def fixture_paths(plugin_file: Path) -> list[Path]:
    return sorted(fixture_folder(plugin_file).glob("*.json"))


def values_of(reading: Reading, kind: PageKind) -> Values:
    found = {name: getattr(reading, FIELDS.get(name, name)) for name in kind.selectors}
    return {
        name: [*map(_spelled, value)] if isinstance(value, tuple) else value is True or _spelled(value)
        for name, value in found.items()
        if value
    }


def _spelled(value: object) -> str:
    match value:
        case Paragraph():
            return value.marked
        case Theme():
            return f"{value.name} <{value.url}>"
        case date():
            return value.isoformat()
        case _:
            return str(value)
