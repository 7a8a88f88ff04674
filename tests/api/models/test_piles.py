import csv
import json
from datetime import UTC, date, datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.classify.themed import resource, resources
from themecrawl import Layout, NotAnArticle, ThemecrawlError, predict, train, write_predictions
from themecrawl.ingest.formats.warc import Archive, Capture
from themecrawl.ingest.records import RawPage

TENNIS = "The umpire called the serve out in the tiebreak."
OPERA = "The soprano and the orchestra at the premiere."
FETCHED = datetime(2026, 1, 1, tzinfo=UTC)
WANTED = [("Sport > Tennis",), (), ("Culture",)]
COLUMNS = {"id": ["a", "b", "c"], "Body": [TENNIS, None, OPERA], "page": [1, None, 3]}


def page(text):
    return f"<html><h1>News</h1><article>{''.join(f'<p>{n}. {text * 4}</p>' for n in range(4))}</article>"


@pytest.fixture
def trained(library):
    library.add(resources(40, split="train"))
    train(library)
    return library


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame(COLUMNS),
        pd.DataFrame(COLUMNS).convert_dtypes(),
        pa.table(COLUMNS),
        pa.table(COLUMNS).to_pylist(),
        COLUMNS,
    ],
    ids=["pandas", "nullable", "arrow", "dicts", "columns"],
)
def test_a_table_is_read_by_its_rows(trained, table):
    assert [(one.id, one.labels) for one in predict(trained, table)] == list(zip("abc", WANTED, strict=True))


def test_a_hugging_face_dataset_is_read_by_its_rows(trained):
    datasets = pytest.importorskip("datasets")
    dataset = datasets.Dataset.from_dict(COLUMNS)
    for pile in (dataset, dataset.to_iterable_dataset(), dataset["Body"]):
        assert [one.labels for one in predict(trained, pile)] == WANTED
    with pytest.raises(ThemecrawlError, match="splits train"):
        list(predict(trained, datasets.DatasetDict(train=dataset)))


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA])
def test_a_missing_text_keeps_its_place(trained, missing):
    for pile in ([TENNIS, missing, OPERA], pd.Series([TENNIS, missing, OPERA])):
        assert [one.labels for one in predict(trained, pile, force_label=True)] == WANTED


def test_what_is_no_text_is_explained(trained):
    frame = pd.DataFrame({"story": [TENNIS], "page": [1]})
    for pile, cause in [(frame, "no text column"), ([7], "type int"), (TENNIS.encode(), "type bytes")]:
        with pytest.raises(ThemecrawlError, match=cause):
            list(predict(trained, pile))
    assert next(predict(trained, frame, layout=Layout(text="story"))).labels == WANTED[0]
    assert next(predict(trained, {"text": TENNIS})).labels == WANTED[0]


def test_a_folder_gives_a_row_for_each_file_and_says_which_it_could_not_read(trained, cli, tmp_path):
    folder = tmp_path / "pile"
    (folder / "more").mkdir(parents=True)
    (folder / "a.txt").write_text(TENNIS)
    (folder / "b.png").write_bytes(b"\x89PNG\xff\xfe")
    (folder / ".hidden").write_text(TENNIS)
    (folder / "more" / "c.html").write_text(page(OPERA))
    lines = [json.loads(line) for line in cli("predict", folder, "--json").stdout.splitlines()]
    assert [tuple(line["labels"]) for line in lines] == WANTED
    assert ["problem" in line for line in lines] == [False, True, False]
    assert "not read" in cli("predict", folder).stdout


def test_a_page_that_is_no_article_is_an_error_only_when_it_comes_alone(trained, tmp_path):
    good, bad = tmp_path / "good.html", tmp_path / "bad.html"
    good.write_text(page(TENNIS))
    bad.write_text("<html></html>")
    assert [bool(one.problem) for one in predict(trained, [bad, good])] == [True, False]
    with pytest.raises(NotAnArticle):
        list(predict(trained, [bad]))


def test_a_web_archive_gives_a_row_for_each_page(trained, tmp_path):
    bodies = {"a": page(TENNIS), "empty": "<html></html>", "c": page(OPERA)}
    with (tmp_path / "pile.warc.gz").open("wb") as file:
        archive = Archive(file, gzip=True)
        archive.write(Capture(RawPage("https://news.example/logo", b"PNG", FETCHED, content_type="image/png")))
        for name, body in bodies.items():
            archive.write(Capture(RawPage(f"https://news.example/{name}", body.encode(), FETCHED)))
    found = list(predict(trained, tmp_path / "pile.warc.gz"))
    assert [one.id.rpartition("/")[2] for one in found] == list(bodies)
    assert [one.labels for one in found] == WANTED
    assert [bool(one.problem) for one in found] == [False, True, False]


def test_the_librarys_unlabelled_articles_are_labelled_and_stay_as_they_were(trained, cli):
    trained.add([resource(TENNIS, name="new"), resource(OPERA, background=True)])
    before = list(trained.resources())
    line = json.loads(cli("predict", "--unlabelled", "--json").stdout)
    assert (line["id"], line["labels"]) == ("new", ["Sport > Tennis"])
    assert list(trained.resources()) == before


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.jsonl", "out.parquet"])
def test_the_output_keeps_the_inputs_columns_and_is_not_imported_as_labels(trained, cli, tmp_path, name):
    pq.write_table(pa.table(COLUMNS), tmp_path / "pile.parquet")
    cli("predict", tmp_path / "pile.parquet", "--output", tmp_path / name)
    readers = {
        "out.csv": pd.read_csv,
        "out.tsv": pd.read_table,
        "out.jsonl": lambda path: pd.read_json(path, lines=True),
        "out.parquet": pd.read_parquet,
    }
    table = readers[name](tmp_path / name)
    assert list(table) == [*COLUMNS, "predicted_labels", "predicted_score", "ranked_labels", "ranked_scores"]
    assert (table["Body"][2], table["page"][2]) == (OPERA, 3)
    assert "Culture" in table["predicted_labels"][2]
    cli("import", tmp_path / name)
    assert train(trained).unlabelled == 2


def test_columns_that_come_late_or_change_their_type_are_kept(trained, tmp_path, monkeypatch):
    monkeypatch.setattr("themecrawl.ingest.formats.any_table._ROWS_AT_ONCE", 1)
    rows = [
        {"text": "", "size": 1, "note": "=1+1", "meta": {}},
        {"text": TENNIS, "size": 2.5, "note": 7, "day": date(2026, 1, 2), "meta": {"a": [1]}},
    ]
    write_predictions(trained, rows, tmp_path / "out.parquet")
    table = pq.read_table(tmp_path / "out.parquet").to_pydict()
    assert (table["size"], table["note"], table["day"]) == ([1, 2.5], ["=1+1", "7"], [None, date(2026, 1, 2)])
    assert table["predicted_labels"] == [[], ["Sport > Tennis"]]
    write_predictions(trained, rows, tmp_path / "out.csv")
    first, second = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert (first["note"], second["day"], json.loads(second["meta"])) == ("'=1+1", "2026-01-02", {"a": [1]})


def test_the_output_replaces_only_its_own_file(trained, cli, tmp_path):
    pile = tmp_path / "pile.csv"
    pile.write_text(f"text\n{TENNIS}\n")
    with pytest.raises(ThemecrawlError, match="--overwrite"):
        cli("predict", pile, "--output", pile)
    with pytest.raises(ThemecrawlError, match=r"\.parquet"):
        cli("predict", pile, "--output", tmp_path / "out.xlsx")
    for _ in range(2):
        cli("predict", pile, "--output", tmp_path / "out.csv")
    cli("predict", pile, "--output", pile, "--overwrite")
    assert pile.read_bytes() == (tmp_path / "out.csv").read_bytes()
