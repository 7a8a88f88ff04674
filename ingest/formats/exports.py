"""A resource as the record that we export, and the files that hold such records."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from themecrawl.ingest.formats.fields import FIELD_TYPES
from themecrawl.ingest.formats.files import extension, plain_name, replacing
from themecrawl.ingest.formats.jsonl import write_typed_json_lines
from themecrawl.ingest.formats.tables import write_table
from themecrawl.ingest.library.packing import address_identity, text_digest
from themecrawl.ingest.records import Collection, Kind, Resource

Record = dict[str, Any]

PARQUET_FIELDS = tuple(name for name in FIELD_TYPES if name not in ("duplicate_group", "sha256"))
FIELDS = tuple(name for name in PARQUET_FIELDS if name != "text")
"""Those of a record, as JSON Lines holds it."""
_TABLE_FIELDS = tuple(name for name in PARQUET_FIELDS if not name.startswith("paragraph"))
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


def write_records(path: Path, records: Iterable[Record], parquet_fields: Sequence[str] = PARQUET_FIELDS) -> None:
    """In the format that the extension names."""
    with replacing(path) as file:
        match extension(path):
            case ".parquet":
                from themecrawl.ingest.formats.parquet import write_parquet

                write_parquet(file, parquet_fields, map(_with_text, records))
            case ".csv":
                write_table(file, _TABLE_FIELDS, map(_with_text, records), ",")
            case ".tsv":
                write_table(file, _TABLE_FIELDS, map(_with_text, records), "\t")
            case _:
                write_typed_json_lines(file, records, path.resolve().parent)


def _with_text(record: Record) -> Record:
    return record | {"text": "\n\n".join(record["paragraphs"])}
