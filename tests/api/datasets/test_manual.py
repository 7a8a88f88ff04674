"""Runs the examples of docs/datasets.md and docs/formats.md."""

import gzip
import json
import re

import pytest
from lxml import etree

from tests import manual
from themecrawl import Article, Resource, apply_labels, import_files
from themecrawl.ingest.formats.exports import FIELDS
from themecrawl.ingest.formats.layout import USUAL_NAMES
from themecrawl.ingest.library.xml import XSD


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    labels = ["Wind", "Turbines", "Soccer", "Advertorial"]
    records = [
        {
            "url": f"https://a.example/{n}",
            "text": f"Story {n} of {label}",
            "labels": [label],
            "date": "2026-03-01",
            "lang": "en",
        }
        for n, label in enumerate(labels * 5)
    ]
    (tmp_path / "train.jsonl.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, records)).encode()))
    (tmp_path / "test.csv").write_text("url,story,rubric\nhttps://a.example/test,A gale,Wind\n")
    (tmp_path / "others.csv").write_text("text\nA recipe for bread\n")
    (tmp_path / "hierarchy.tsv").write_text("Root\tEnergy\nEnergy\tWind\nEnergy\tTurbines\n")
    (tmp_path / "names.tsv").write_text("Wind\tWind power\n")
    return tmp_path


def test_the_commands(cli, library, files):
    for command in manual.commands("docs/datasets.md"):
        cli(*command)
    assert [folder.label for folder in library.tree()] == ["Energy", "Energy > Wind", "Leisure", "Leisure > Football"]
    assert (files / "energy-v1-public" / "DATASHEET.md").exists()


def test_the_python_example(files):
    names = {}
    exec(manual.blocks("docs/datasets.md", "python")[0], names)
    assert names["frozen"].train + names["frozen"].test == 21


def test_the_sample_files(library, tmp_path):
    [record], [tree], [article] = (manual.blocks("docs/formats.md", kind) for kind in ("json", "tsv", "xml"))
    (tmp_path / "a.jsonl").write_text(record)
    (tmp_path / "tree.tsv").write_text(tree)
    import_files(library, tmp_path / "a.jsonl", hierarchy=tmp_path / "tree.tsv")
    assert next(library.resources()).labels == ("Politics > Energy",)
    etree.XMLSchema(etree.fromstring(XSD.read_bytes())).assertValid(etree.fromstring(article))


def test_the_sample_mapping(library, tmp_path):
    library.add([Resource(Article(title="One"), ("Crude oil", "Oil", "Soccer", "Advertorial"))])
    (tmp_path / "map.csv").write_text(manual.blocks("docs/formats.md", "csv")[0])
    apply_labels(library, tmp_path / "map.csv")
    assert next(library.resources()).labels == ("Oil", "Sport > Football")


def test_every_field_and_column_name_is_in_the_reference():
    mentioned = set(re.findall(r"`(\w+)`", (manual.ROOT / "docs/formats.md").read_text()))
    assert {*FIELDS, *(name for names in USUAL_NAMES.values() for name in names)} <= mentioned
