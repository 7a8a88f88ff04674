"""A resource as the record that we export, and the files that hold such records."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from themecrawl.ingest.formats.files import extension, plain_name, replacing
from themecrawl.ingest.formats.jsonl import write_json_lines
from themecrawl.ingest.formats.tables import write_table
from themecrawl.ingest.library.rows import address_identity, text_digest
from themecrawl.ingest.records import Collection, Kind, Resource

Record = dict[str, Any]

FIELDS = (
    "id",
    "url",
    "title",
    "published",
    "summary",
    "authors",
    "topics",
    "language",
    "paragraphs",
    "labels",
    "tags",
    "unknown_labels",
    "split",
    "collection",
    "origin",
    "kind",
    "flags",
    "paragraph_kinds",
    "paragraph_pages",
)
RECORD_EXTENSIONS = (".jsonl", ".ndjson", ".csv", ".tsv", ".parquet")


def to_record(
    resource: Resource, collection: Collection = Collection.ARTICLES, unknown_labels: Sequence[str] = ()
) -> Record:
    """The fields of the resource's line in a JSON Lines export, as plain strings, numbers and lists."""
    article = resource.article
    flags = {
        "has_lead": article.has_lead,
        "paywalled": article.paywalled,
        "cut_short": article.cut_short,
        "mining_reserved": article.mining_reserved,
        "stemmed": resource.stemmed,
        "background": resource.background,
    }
    is_plain = all(paragraph.kind is Kind.PARAGRAPH and paragraph.page == 1 for paragraph in article.content)
    shaped = () if is_plain else article.content
    return {
        "id": resource.id or (address_identity(article.url, collection) if article.url else text_digest(article)),
        "url": article.url,
        "title": article.title,
        "published": article.published and article.published.isoformat(),
        "summary": article.summary,
        "authors": list(article.authors),
        "topics": list(article.topics),
        "language": article.language,
        "paragraphs": article.paragraphs,
        "labels": list(resource.labels),
        "tags": list(resource.tags),
        "unknown_labels": list(unknown_labels),
        "split": resource.split and resource.split.value,
        "collection": collection.value,
        "origin": resource.source,
        "kind": article.kind.value,
        "flags": [flag for flag, is_set in flags.items() if is_set],
        "paragraph_kinds": [paragraph.kind.value for paragraph in shaped],
        "paragraph_pages": [paragraph.page for paragraph in shaped],
    }


def label_file_of(path: Path) -> Path:
    """Where Mulan looks for an ARFF file's labels."""
    return plain_name(path).with_suffix(".xml")


def write_records(path: Path, records: Iterable[Record], fields: Sequence[str] = FIELDS) -> None:
    """In the format that the extension names."""
    with replacing(path) as file:
        match extension(path):
            case ".parquet":
                from themecrawl.ingest.formats.parquet import write_parquet

                write_parquet(file, fields, records)
            case ".csv" | ".tsv" as kind:
                columns = ["text" if name == "paragraphs" else name for name in fields if "paragraph_" not in name]
                rows = (record | {"text": "\n\n".join(record["paragraphs"])} for record in records)
                write_table(file, columns, rows, "," if kind == ".csv" else "\t")
            case _:
                write_json_lines(file, records)
