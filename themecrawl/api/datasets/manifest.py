"""The facts about a release. Its descriptions, for programs and for people, are all written from these."""

import platform
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import orjson

from themecrawl.api.datasets.citation import Citation
from themecrawl.ingest.formats import releases
from themecrawl.ingest.library.datasets.provenance import Provenance
from themecrawl.ingest.library.selection import Selection
from themecrawl.ingest.records import Split

_EXTRACTORS = ("themecrawl", "scrapy", "lxml", "trafilatura", "extruct", "rensa")
_CREDENTIALS = re.compile(r'(https?://)[^/?#\s"]*@')


@dataclass(frozen=True, slots=True)
class Release:
    folder: Path
    has_text: bool
    train: int
    validation: int
    test: int
    labels: int
    background: int
    """Articles that belong to none of the labels."""
    split_given: bool
    """Whether the articles came with their split. If not, it was made here."""
    near_duplicates: int
    """Articles that resemble an earlier one."""
    overlap: int
    """Test articles with a near-duplicate in another part."""
    unknown_pairs: int
    citation: Citation
    notes: tuple[str, ...]


def _versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in _EXTRACTORS}


@dataclass(frozen=True, slots=True)
class Manifest:
    release: Release
    selection: Selection
    min_count: int
    provenance: Provenance
    created: datetime = field(default_factory=lambda: datetime.now(UTC).replace(microsecond=0))
    versions: Mapping[str, str] = field(default_factory=_versions)

    @property
    def sizes(self) -> dict[Split, int]:
        """The number of articles in each part that has any."""
        made = self.release
        sizes = {Split.TRAIN: made.train, Split.VALIDATION: made.validation, Split.TEST: made.test}
        return {split: size for split, size in sizes.items() if size}

    @property
    def filters(self) -> dict[str, object]:
        chosen = asdict(self.selection) | {"min_count": self.min_count}
        return {name: value for name, value in chosen.items() if value and name != "collection"}

    @property
    def languages(self) -> list[str]:
        return sorted({language for source in self.provenance.sources for language in source.languages})

    @property
    def summary(self) -> str:
        articles = sum(self.sizes.values())
        return f"{articles:,} articles under {self.release.labels:,} labels, frozen on {self.created.date()}."

    @property
    def bibtex(self) -> str:
        return self.release.citation.bibtex(self.created.year)

    def to_json(self) -> str:
        facts = {name: value for name, value in asdict(self.release).items() if name != "folder"}
        manifest = {
            "format": releases.FORMAT,
            "created": self.created,
            **facts,
            "selection": self.filters,
            "versions": self.versions,
            "provenance": self.provenance,
        }
        return orjson.dumps(manifest, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE).decode()


def without_credentials(text: str) -> str:
    """The text without the user and password of any address in it."""
    return _CREDENTIALS.sub(r"\1", text)
