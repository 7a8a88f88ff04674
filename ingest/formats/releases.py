"""The files of a release, and the checksums that freeze them."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.formats.entries import Entries, Entry, Rows
from themecrawl.ingest.formats.exports import PARQUET_FIELDS
from themecrawl.ingest.formats.files import checksum, read_lines
from themecrawl.ingest.formats.jsonl import JsonLines
from themecrawl.ingest.formats.layout import USUAL_LAYOUT
from themecrawl.ingest.formats.tables import read_table
from themecrawl.ingest.records import Article, Split, storable

FORMAT = 2
MANIFEST = "release.json"
DATASHEET = "DATASHEET.md"
CARD = "README.md"
CROISSANT = "croissant.json"
CHECKSUMS = "SHA256SUMS"
LABELS = "labels.tsv"


def release_fields(has_text: bool) -> tuple[str, ...]:
    """All that a release says about an article."""
    shareable = ("url", "labels", "unknown_labels", "split", "flags")
    return (*(PARQUET_FIELDS if has_text else shareable), "duplicate_group", "sha256")


def text_hash(article: Article) -> str:
    """SHA-256 of the title, the summary and the paragraphs, joined by line feeds."""
    return hashlib.sha256(
        storable("\n".join((article.title, article.summary, *article.paragraphs))).encode()
    ).hexdigest()


def part_name(split: Split, has_text: bool) -> str:
    """A release without text is meant for sharing, so it comes in a format that anybody can look through."""
    return f"{split}.parquet" if has_text else f"{split}.jsonl"


def write_checksums(folder: Path) -> None:
    """In the format of `sha256sum`."""
    lines = [f"{checksum(path)}  {path.name}\n" for path in sorted(folder.iterdir())]
    (folder / CHECKSUMS).write_bytes("".join(lines).encode())


def is_release(path: Path) -> bool:
    return (path / MANIFEST).is_file()


@dataclass(frozen=True, slots=True)
class ReleaseFolder:
    """A release whose files were found to be as they were frozen."""

    folder: Path
    has_text: bool
    has_validation: bool

    @property
    def parts(self) -> list[Path]:
        splits = [split for split in Split if self.has_validation or split is not Split.VALIDATION]
        return [self.folder / part_name(split, self.has_text) for split in splits]

    @property
    def labels(self) -> Path:
        return self.folder / LABELS

    def titles(self) -> dict[str, str]:
        """What the labels that are codes stand for."""
        rows = read_table(self.labels, ("label", "title"))
        return {row["label"]: row["title"] for _, row in rows if row.get("label") and row.get("title")}

    def entries(self) -> Iterator[tuple[Entry, str]]:
        """Each article with its text's hash."""
        for path in self.parts:
            rows = self._rows(path)
            hashes = (str(row.get("sha256")) for _, row in rows)
            yield from zip(Entries(path, rows, USUAL_LAYOUT).read(labelled=True), hashes, strict=True)

    def _rows(self, path: Path) -> Rows:
        if not self.has_text:
            return JsonLines(path)
        from themecrawl.ingest.formats.parquet import ParquetRows

        return ParquetRows(path)


def open_release(folder: Path) -> ReleaseFolder:
    """The files' names are our own. Nothing in a release says what to open."""
    manifest = _manifest(folder)
    release = ReleaseFolder(folder, bool(manifest.get("has_text")), bool(manifest.get("validation")))
    frozen = {}
    for line in read_lines(folder / CHECKSUMS):
        value, _, name = line.strip().partition(" ")
        frozen[name.lstrip(" *")] = value
    for path in (*release.parts, release.labels):
        if not path.is_file() or frozen.get(path.name) != checksum(path):
            raise ThemecrawlError(f"{path} does not match its checksum in {CHECKSUMS}. Fetch the release again.")
    return release


def _manifest(folder: Path) -> dict[str, Any]:
    if not is_release(folder):
        raise ThemecrawlError(f"{folder} has no {MANIFEST}. Name a folder that `export --release` made.")
    try:
        manifest = dict(orjson.loads("".join(read_lines(folder / MANIFEST))))
        is_newer = manifest["format"] > FORMAT
    except (ValueError, TypeError, KeyError):
        raise ThemecrawlError(f"{folder / MANIFEST} is damaged. Fetch the release again.") from None
    if is_newer:
        raise ThemecrawlError(f"{folder} was made by a newer themecrawl. Upgrade to read it.")
    return manifest
