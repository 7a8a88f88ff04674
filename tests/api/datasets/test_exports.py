import csv
import json
from dataclasses import replace
from datetime import date, datetime

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from themecrawl import Article, Library, Paragraph, Resource, Selection, ThemecrawlError, export, import_files
from themecrawl.ingest.formats.corpus import read_corpus
from themecrawl.ingest.formats.exports import to_record, write_records
from themecrawl.ingest.records import Collection, Kind, Split, storable

WIND = Article(
    url="https://a.example/wind",
    title="=1+1",
    published=datetime.fromisoformat("2026-03-01T23:30:00-05:00"),
    summary='He said "so",\u2028twice',
    authors=("Author, Test",),
    topics=("sea|sky",),
    language="en",
    content=(Paragraph("Wind farms", Kind.HEADING), Paragraph("-5 degrees at sea", page=2)),
    has_lead=True,
    paywalled=True,
)
RESOURCES = [
    Resource(WIND, ("Energy", "Politics > Energy", r"a \> b; c"), ("@home", "x"), id="w", split=Split.TEST),
    Resource(
        Article(content=(Paragraph("wheat Käse"),), language="de"), ("wheat",), source="a.csv", id="1", stemmed=True
    ),
    Resource(Article(title="Same id", published=date(2025, 1, 1)), source="b.csv", id="1", split=Split.TRAIN),
]


def whole(library):
    return [replace(resource, number=0) for resource in library.resources()]


@pytest.mark.parametrize("name", ["a.jsonl", "a.jsonl.gz", "a.parquet", "a.csv", "a.tsv.gz"])
def test_an_export_comes_back_whole(library, tmp_path, name):
    library.add(RESOURCES)
    assert export(library, tmp_path / name).written == 3
    expected = whole(library)
    if "sv" in name:
        expected[0] = replace(expected[0], article=replace(WIND, content=tuple(map(Paragraph, WIND.paragraphs))))
    with Library(tmp_path / "other") as other:
        assert import_files(other, tmp_path / name).files[0].notes == ()
        assert whole(other) == expected
    back = import_files(library, tmp_path / name)
    assert (back.new, back.changed) == (0, 0)


names = st.text(min_size=1).map(lambda text: storable(text).replace("\r", "").strip()).filter(bool)


@given(title=names, labels=st.lists(names, unique=True, max_size=3))
def test_any_title_and_labels_survive_a_table(tmp_path_factory, title, labels):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    write_records(path, [to_record(Resource(Article(title=title), tuple(labels)), Collection.ARTICLES)])
    [back] = read_corpus(path)
    assert (back.article.title, list(back.labels)) == (title, labels)


def test_no_cell_of_a_table_is_a_formula(library, tmp_path):
    library.add(RESOURCES)
    export(library, tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert (rows[0]["title"], rows[0]["tags"]) == ("'=1+1", "'@home|x")
    assert len(pd.read_csv(tmp_path / "a.csv")["id"]) == 3


def test_pandas_loads_parquet(library, tmp_path):
    library.add(RESOURCES)
    export(library, tmp_path / "a.parquet")
    assert list(pd.read_parquet(tmp_path / "a.parquet")["labels"][1]) == ["wheat"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (("--label", "Politics"), ["w"]),
        (("--site", "a.example"), ["w"]),
        (("--language", "de"), ["1"]),
        (("--since", "2025-01-01", "--until", "2026-02-28"), ["1"]),
        (("--split", "test"), ["w"]),
    ],
)
def test_filters(cli, library, tmp_path, options, expected):
    library.add(RESOURCES)
    cli("export", tmp_path / "a.jsonl", *options)
    assert [json.loads(line)["id"] for line in (tmp_path / "a.jsonl").read_text().splitlines()] == expected


def test_a_failed_export_leaves_the_older_file(library, tmp_path):
    def interrupt(done, total):
        raise KeyboardInterrupt

    library.add(RESOURCES)
    (path := tmp_path / "a.jsonl").write_text("good")
    with pytest.raises(KeyboardInterrupt):
        export(library, path, overwrite=True, on_progress=interrupt)
    with pytest.raises(ThemecrawlError, match="No articles match"):
        export(library, path, Selection(sites=["typo.example"]))
    with pytest.raises(ThemecrawlError, match="Cannot tell the format"):
        export(library, library.path / "library.db")
    assert path.read_text() == "good"
    assert {entry.name for entry in tmp_path.iterdir()} == {"library", "a.jsonl"}


def test_bookmarks_are_exported_only_by_name_and_come_back_as_bookmarks(library, tmp_path):
    library.add(RESOURCES)
    library.add([Resource(Article("https://bank.example/", "Bank"), ("Private",), ("money",))], Collection.BOOKMARKS)
    export(library, tmp_path / "a.jsonl")
    assert "bank" not in (tmp_path / "a.jsonl").read_text()
    export(library, tmp_path / "b.csv", Selection(Collection.BOOKMARKS))
    with Library(tmp_path / "other") as other:
        import_files(other, tmp_path / "b.csv")
        assert other.count(Selection(Collection.ARTICLES)) == 0
        assert [(r.labels, r.tags) for r in other.resources()] == [(("Private",), ("money",))]


def test_arff_has_counts_labels_and_unknowns(library, tmp_path):
    (corpus := tmp_path / "in.jsonl").write_text(
        '{"text": "wheat wheat", "language": "en", "labels": ["wheat"], "unknown_labels": ["it\'s"]}\n'
        '{"text": "wheat", "language": "en", "labels": ["it\'s"]}\n'
    )
    import_files(library, corpus)
    arff, labels = export(library, tmp_path / "a.arff").files
    assert [line for line in arff.read_text().splitlines() if line] == [
        "@relation 'themecrawl'",
        "@attribute 'wheat_' numeric",
        r"@attribute 'it\'s' {0,1}",
        "@attribute 'wheat' {0,1}",
        "@data",
        "{0 2,1 ?,2 1}",
        "{0 1,1 1}",
    ]
    assert [label.get("name") for label in etree.parse(labels).getroot()] == ["it's", "wheat"]


def test_a_file_that_cannot_be_written_is_named_as_it_was_given(library, tmp_path):
    library.add(RESOURCES)
    (notes := tmp_path / "notes").write_text("Kept.")
    with pytest.raises(ThemecrawlError, match=r"Cannot write .*all\.csv: .*notes is not a folder"):
        export(library, notes / "all.csv")
    assert notes.read_text() == "Kept."


@pytest.mark.parametrize(("name", "theirs"), [("a.csv", "a.csv"), ("news.arff", "news.xml"), ("a.html", "a.html")])
def test_only_our_own_unchanged_file_is_replaced_unasked(cli, library, tmp_path, name, theirs):
    library.add([Resource(Article("https://a.example/1", "Wind"), ("Energy",))])
    cli("add", "https://b.example/", "--title", "Mine", "--folder", "Reading")
    target = tmp_path / theirs
    target.write_text("mine")
    with pytest.raises(ThemecrawlError, match=f"{theirs} exists"):
        cli("export", tmp_path / name)
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(["library", theirs])
    assert target.read_text() == "mine"
    cli("export", tmp_path / name, "--overwrite")
    cli("export", tmp_path / name)
    target.write_bytes(target.read_bytes() + b"a note")
    with pytest.raises(ThemecrawlError, match="changed since"):
        cli("export", tmp_path / name)


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.jsonl", "a.parquet"])
def test_line_breaks_within_a_paragraph_come_back(library, tmp_path, name):
    texts = [["One\nline"], ["def f():\n    pass", "Next"]]
    library.add(Resource(Article(content=tuple(map(Paragraph, paragraphs))), ("A",)) for paragraphs in texts)
    export(library, tmp_path / name)
    with Library(tmp_path / "other") as other:
        assert import_files(other, tmp_path / name).files[0].notes == ()
        assert [resource.article.paragraphs for resource in other.resources()] == texts


def test_an_export_from_before_exports_were_recorded_is_replaced(library, tmp_path):
    library.add([Resource(Article("https://a.example/1", "New"))])
    export(library, path := tmp_path / "news.jsonl")
    record = json.loads(path.read_text()) | {"title": "Old"}
    path.write_text(json.dumps(record))
    with pytest.raises(ThemecrawlError, match="--overwrite"):
        export(library, path)
    del record["kind"]
    path.write_text(json.dumps(record))
    export(library, path)
    assert json.loads(path.read_text())["title"] == "New"
