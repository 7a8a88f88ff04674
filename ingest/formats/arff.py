"""Sparse ARFF, and the XML file that tells Mulan which attributes are labels."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from lxml import etree
from scipy.sparse import csr_array

from themecrawl.ingest.formats.exports import label_file_of
from themecrawl.ingest.formats.files import replacing
from themecrawl.ingest.masks import UnknownPairs

_MULAN = "http://mulan.sourceforge.net/labels"
_ESCAPES = {"\n": "\\n", "\r": "\\r", "\t": "\\t"}


def write_arff(
    path: Path,
    relation: str,
    features: Any,
    feature_names: Sequence[str],
    truth: Any,
    label_names: Sequence[str],
    unknown: UnknownPairs | None = None,
    label_file: bool = True,
) -> None:
    """A row for each document: its features, then 0 or 1 for each label, or "?" where that is unknown."""
    with replacing(path) as file:
        file.writelines(line.encode() for line in _header(relation, feature_names, label_names))
        file.writelines(line.encode() for line in _data(csr_array(features), csr_array(truth), unknown))
        if label_file:
            with replacing(label_file_of(path)) as beside:
                beside.write(_mulan_labels(label_names))


def _header(relation: str, feature_names: Sequence[str], label_names: Sequence[str]) -> Iterator[str]:
    yield f"@relation {_quoted(relation)}\n\n"
    labels = set(label_names)
    taken = labels | set(feature_names)
    for name in feature_names:
        # No two attributes may share a name, and "wheat" is both a stem and a label.
        if name in labels:
            while name in taken:
                name += "_"
            taken.add(name)
        yield f"@attribute {_quoted(name)} numeric\n"
    for name in label_names:
        yield f"@attribute {_quoted(name)} {{0,1}}\n"
    yield "\n@data\n"


def _quoted(name: str) -> str:
    return "'" + re.sub(r"""[\\'"%\n\r\t]""", lambda found: _ESCAPES.get(found[0], "\\" + found[0]), name) + "'"


def _data(features: csr_array, truth: csr_array, unknown: UnknownPairs | None) -> Iterator[str]:
    features = features if features.has_sorted_indices else features.sorted_indices()
    offset = features.shape[1]
    cell = "{} {}" if features.dtype.kind in "iu" else "{} {:.6g}"
    for row in range(features.shape[0]):
        own = slice(*features.indptr[row : row + 2])
        given = slice(*truth.indptr[row : row + 2])
        cells = list(map(cell.format, features.indices[own].tolist(), features.data[own].tolist()))
        labels = dict.fromkeys(np.flatnonzero(unknown.take([row]).toarray()).tolist(), "?") if unknown else {}
        labels |= dict.fromkeys(truth.indices[given][truth.data[given] != 0].tolist(), "1")
        cells += [f"{offset + label} {value}" for label, value in sorted(labels.items())]
        yield "{" + ",".join(cells) + "}\n"


def _mulan_labels(label_names: Sequence[str]) -> bytes:
    """Flat: Mulan takes nesting to mean that a child's documents all carry its parent, which ours need not."""
    root = etree.Element(f"{{{_MULAN}}}labels", nsmap={None: _MULAN})
    for name in label_names:
        etree.SubElement(root, f"{{{_MULAN}}}label", name=name)
    return etree.tostring(root, encoding="utf-8", xml_declaration=True, pretty_print=True)
