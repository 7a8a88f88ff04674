"""A release's metadata in MLCommons' Croissant 1.0, which dataset search engines and loaders read."""

import re
from pathlib import Path

import orjson

from themecrawl.api.datasets.manifest import Manifest
from themecrawl.ingest.formats.fields import FIELD_TYPES
from themecrawl.ingest.formats.files import checksum
from themecrawl.ingest.formats.releases import part_name, release_fields
from themecrawl.ingest.records import Split

_TERMS = (
    *("citeAs", "column", "extract", "field", "fileProperty", "fileObject", "fileSet", "format", "includes"),
    *("isLiveDataset", "jsonPath", "key", "md5", "parentField", "path", "recordSet", "references", "regex"),
    *("repeated", "replace", "separator", "source", "subField", "transform"),
)
_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    **{term: f"cr:{term}" for term in _TERMS},
}


def croissant(manifest: Manifest, folder: Path) -> str:
    """`folder` holds the parts' files."""
    made = manifest.release
    citation = made.citation
    is_spdx = re.fullmatch(r"[A-Z][\w.+-]*", citation.license)
    metadata = {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": citation.title,
        "description": manifest.summary,
        "creator": [{"@type": "sc:Person", "name": author} for author in citation.authors],
        "version": citation.version,
        "license": f"https://spdx.org/licenses/{citation.license}.html" if is_spdx else citation.license,
        "url": citation.url,
        "citeAs": manifest.bibtex,
        "datePublished": manifest.created.date(),
        "inLanguage": manifest.languages,
        "distribution": [_file(folder / part_name(split, made.has_text)) for split in manifest.sizes],
        "recordSet": [_record_set(split, made.has_text) for split in manifest.sizes],
    }
    stated = {key: value for key, value in metadata.items() if value}
    return orjson.dumps(stated, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE).decode()


def _file(path: Path) -> dict[str, str]:
    return {
        "@type": "cr:FileObject",
        "@id": path.name,
        "name": path.name,
        "contentUrl": path.name,
        "encodingFormat": "application/x-parquet" if path.suffix == ".parquet" else "application/jsonlines",
        "sha256": checksum(path),
    }


def _record_set(split: Split, has_text: bool) -> dict[str, object]:
    fields = [
        {
            "@type": "cr:Field",
            "@id": f"{split}/{name}",
            "name": name,
            "description": FIELD_TYPES[name].meaning,
            "dataType": "sc:Text" if FIELD_TYPES[name].dtype == "string" else "sc:Integer",
            "repeated": FIELD_TYPES[name].is_list,
            "source": {"fileObject": {"@id": part_name(split, has_text)}, "extract": {"column": name}},
        }
        for name in release_fields(has_text)
    ]
    return {"@type": "cr:RecordSet", "@id": split.value, "name": split.value, "field": fields}
