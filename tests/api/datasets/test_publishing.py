"""Releases and exports, read by the tools that their users have."""

import json
from datetime import UTC, date, datetime

import datasets
import mlcroissant
import pytest
import yaml
from huggingface_hub import DatasetCard

import themecrawl
from tests.api.datasets.test_releases import story
from tests.manual import ROOT
from themecrawl import Article, Paragraph, Resource
from themecrawl.api.datasets.citation import Citation
from themecrawl.ingest.records import Kind

CITATION = Citation("Wind: 100% {news}", ["Test Author", "Wind and Rain Lab"], "2.1.0", "CC-BY-4.0")


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    return lambda *arguments, **options: datasets.load_dataset(*arguments, cache_dir=tmp_path / "cache", **options)


@pytest.mark.parametrize("text", [True, False])
def test_hugging_face_and_croissant_read_a_release(library, tmp_path, load, text):
    library.add(story(number, language="no", published=date(2026, 3, 1)) for number in range(30))
    library.add([Resource(Article("https://a.example/none", "Bread"), background=True)])
    made = themecrawl.release(library, tmp_path / "v1", text=text, validation=True, citation=CITATION)
    sizes = {"train": made.train, "validation": made.validation, "test": made.test}
    assert sizes == {"train": 22, "validation": 3, "test": 6}

    loaded = load(str(made.folder))
    assert loaded.num_rows == sizes
    assert loaded["test"].features["unknown_labels"] == datasets.List(datasets.Value("string"))
    assert [row["labels"] for part in loaded.values() for row in part if row["flags"] == ["background"]] == [[]]
    card = DatasetCard.load(made.folder / "README.md")
    assert (card.data.pretty_name, card.data.license, card.data.language) == (CITATION.title, "cc-by-4.0", ["no"])
    assert r"title = {{Wind: 100\% \textbraceleft{}news\textbraceright{}}}" in card.text
    assert "author = {Test Author and {Wind and Rain Lab}}" in card.text

    described = mlcroissant.Dataset(made.folder / "croissant.json")
    assert (described.metadata.version, len(described.metadata.creators)) == ("2.1.0", 2)
    assert not described.metadata.issues.errors
    for part, size in sizes.items():
        records = list(described.records(part))
        assert len(records) == size
        assert [[label.decode() for label in row[f"{part}/labels"]] for row in records] == list(loaded[part]["labels"])


def test_a_release_without_a_test_part_or_a_citation_loads_too(library, tmp_path, load):
    library.add([story(1)])
    made = themecrawl.release(library, tmp_path / "tiny")
    assert load(str(made.folder)).num_rows == {"train": 1}
    assert mlcroissant.Dataset(made.folder / "croissant.json").metadata.name == "tiny"
    assert "author" not in (made.folder / "README.md").read_text().partition("## Citation")[2]


def test_an_export_loads_though_its_lists_are_empty_for_ten_megabytes(library, tmp_path, load):
    content = (Paragraph("Wind " * 20_000),)
    library.add(Resource(Article(f"https://a.example/{number}", content=content)) for number in range(120))
    late = Article(published=datetime.now(UTC), authors=("Test Author",), content=(Paragraph("Hi", Kind.HEADING),))
    library.add([Resource(late, ("Energy",))])
    for name, builder in (("all.jsonl", "json"), ("all.parquet", "parquet")):
        themecrawl.export(library, tmp_path / name)
        loaded = load(builder, data_files=str(tmp_path / name))["train"]
        assert sorted(loaded["labels"]) == [[]] * 120 + [["Energy"]]
    assert loaded[120]["text"] == "Hi"


def test_the_command_takes_the_citation(cli, library, tmp_path):
    library.add(map(story, range(10)))
    options = "--title", "Wind", "--author", "A", "--author", "B", "--version", "3", "--licence", "Ask us"
    cli("export", "--release", tmp_path / "v1", *options)
    stated = json.loads((tmp_path / "v1/release.json").read_text())["citation"]
    assert stated == {"title": "Wind", "authors": ["A", "B"], "version": "3", "license": "Ask us", "url": ""}
    assert "license: other\nlicense_name: ask-us\n" in (tmp_path / "v1/README.md").read_text()
    assert "for a release" in cli("export", tmp_path / "a.csv", "--title", "Wind", exit_code=2).stderr


def test_the_project_can_be_cited():
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text())
    assert {"cff-version", "message", "title", "authors"} <= citation.keys()
