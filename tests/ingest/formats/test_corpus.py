import gzip
import json
from datetime import UTC, date, datetime

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from themecrawl import Layout, ThemecrawlError
from themecrawl.ingest.formats.corpus import corpus_format, read_corpus
from themecrawl.ingest.formats.files import LONGEST_RECORD
from themecrawl.ingest.records import Split

CLEAN = 'id,text,labels,date\n1,"Wind, at sea",Energy|Coast,2026-03-01\n2,Käse,Food,2026-03-25\n'
MEANT = [("1", "Wind, at sea", ("Energy", "Coast"), date(2026, 3, 1)), ("2", "Käse", ("Food",), date(2026, 3, 25))]


@pytest.fixture
def read(tmp_path):
    def read(content, name="corpus.csv", **layout):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_corpus(tmp_path / name, Layout(**layout)))

    return read


def facts(resources):
    return [(r.id, r.article.text, r.labels, r.article.published) for r in resources]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        gzip.compress(CLEAN.encode()),
        "My corpus, March\n\n" + CLEAN + ",,,\n\n",
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("id,text,labels,date", " ID , Text,LABELS,Date"),
        CLEAN.replace("\n2,", "\nid,text,labels,date\n2,"),
        "sep=;\nid;text;labels;date\n1;Wind, at sea;Energy|Coast;01.03.2026\n2;Käse;Food;25.03.2026",
        "id\ttext\tlabels\tdate\n1\tWind, at sea\tEnergy; Coast\t3/1/2026\n2\tKäse\tFood\t3/25/2026\n",
        CLEAN.replace("2026-03-01", "01/03/2026").replace("2026-03-25", "25/03/2026"),
        CLEAN.replace("2026-03-01", "1 March 2026").replace("2026-03-25", '"Mar 25, 2026"'),
        CLEAN.replace("Energy|Coast", '"Energy,Coast"'),
        CLEAN.replace("Energy|Coast", "\"['Energy', 'Coast']\"").replace("Food", "['Food']"),
        CLEAN.replace("Energy|Coast", "['Energy' 'Coast']"),
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(read, content):
    assert facts(read(content)) == MEANT


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,headline,story\n1,a,b\n", r"no text column \(found: id, headline, story\).*--text-column"),
        ("words,kind\nWind,Brief\nSun,Article\n", r"found: words, kind"),
        ("text,date\na,01/02/2026\n", "line 2: '01/02/2026'.*--date-order"),
        ("text,date\na,soon\n", "line 2: 'soon' is not a date"),
        ('text,labels\na,"War, peace"\nb,Sport\n', "line 2.*--label-separator"),
        ("text,label\nWind, at sea,Energy\n", "line 2: it has 3 cells for 2 columns"),
        ('text,label\na,b\n"open,c\nd,e\n', "line 3.*quotes"),
        ('text\tlabel\n"two\nlines"\tA\n"cut', "line 4: unexpected end"),
        ("text,label,Label\na,b,c\n", "two columns named 'label'"),
        ("text,split\na,later\n", "line 2: the split 'later'"),
        (CLEAN.encode("cp1252"), "not UTF-8.*--encoding"),
        (CLEAN.encode("utf-16"), "not UTF-8.*--encoding"),
        (gzip.compress(CLEAN.encode())[:-12], "damaged gzip"),
        ("", "no rows"),
    ],
)
def test_what_is_ambiguous_or_broken_is_named(read, content, message):
    with pytest.raises(ThemecrawlError, match=message):
        read(content)


def test_the_options_settle_what_a_file_leaves_open(read):
    [one] = read(
        'key,story,cats,when\n7,Käse,"War, peace",01/02/2026\n'.encode("utf-16"),
        id="key",
        text="Story",
        labels=("cats",),
        date="when",
        date_order="mdy",
        label_separator="|",
        encoding="utf-16",
    )
    assert facts([one]) == [("7", "Käse", ("War, peace",), date(2026, 1, 2))]
    assert read("text,date\na,soon\n", date="")[0].article.published is None


def test_commas_part_labels_that_also_turn_up_alone(read):
    assert read('text,labels\na,"War, Peace"\nb,War\n')[0].labels == ("War", "Peace")
    assert read('text,label\na,"Books, old"\nb,Sport\n')[0].labels == ("Books, old",)


def test_a_table_without_a_header_and_with_other_quotes(read):
    found = read("Sport;'A \"win\"; at last'\nWeb;'It''s up'\n", header=("label", "text"), quote="'")
    assert [(r.labels, r.article.text) for r in found] == [(("Sport",), 'A "win"; at last'), (("Web",), "It's up")]


def test_quotes_may_be_plain_text_in_tsv(read):
    found = read('text\tlabel\n"No," she said\tA\n"Half open\tB\n', "corpus.tsv")
    assert [r.article.text for r in found] == ['"No," she said', '"Half open']


def test_columns_of_zeros_and_ones_are_labels(read):
    found = read("text,war,sport\na,1,0\nb,1,1\nc,0,\n", labels=("war", "sport"))
    assert [r.labels for r in found] == [("war",), ("war", "sport"), ()]


def test_json_lines_take_either_name_and_what_python_writes(read):
    records = [
        {"id": 1, "paragraphs": ["One.", "Two."], "published": "2026-03-01T09:30:00+01:00", "labels": ["a, b", 3]},
        {"ID": "x", "Text": "Hard\nwrapped.\n  Next \ud800", "date": 1772357400, "label": "c", "title": float("nan")},
    ]
    first, second = read("\ufeff" + "\r\n\r\n".join(map(json.dumps, records)), "corpus.txt")
    assert (first.id, first.article.paragraphs, first.labels) == ("1", ["One.", "Two."], ("a, b", "3"))
    assert first.article.published.isoformat() == "2026-03-01T09:30:00+01:00"
    assert (second.id, second.article.title, second.labels) == ("x", "", ("c",))
    assert second.article.paragraphs == ["Hard wrapped.", "Next \ud800"]
    assert second.article.published == datetime(2026, 3, 1, 9, 30, tzinfo=UTC)


@pytest.mark.parametrize("line", ['{"text": "cut', "[1]", '{"text": {"a": 1}}', '{"text":' + "[" * 100_000])
def test_a_bad_json_line_is_named(read, line):
    with pytest.raises(ThemecrawlError, match="line 2"):
        read('{"text": "a"}\n' + line, "corpus.jsonl")


def test_an_array_of_objects_reads_like_its_lines(read):
    records = [{"text": "Wind", "language": "en-GB"}, {"text": "Käse", "language": "German"}]
    found = read(json.dumps(records, indent=2), "corpus.json")
    assert [(r.article.text, r.article.language) for r in found] == [("Wind", "en"), ("Käse", None)]


def test_an_endless_line_is_refused(read):
    with pytest.raises(ThemecrawlError, match=r"line 1.*characters long"):
        read(gzip.compress(b"a" * (LONGEST_RECORD + 9), 1), "corpus.jsonl.gz")


def test_reading_for_prediction_minds_neither_dates_nor_labels(tmp_path):
    (path := tmp_path / "new.csv").write_text('text,date,labels\nWind,soon,"a, b"\n,x,\n')
    assert [(r.article.text, r.labels) for r in read_corpus(path, labelled=False)] == [("Wind", ()), ("", ())]


@pytest.mark.parametrize("text", ["Wind at sea.\n", "<p>Wind</p>", "{curly} prose", "Score 2 1\n"])
def test_prose_is_no_corpus(tmp_path, text):
    (path := tmp_path / "story.txt").write_text(text)
    assert corpus_format(path) is None


def test_parquet_from_pandas(tmp_path):
    frame = pd.DataFrame(MEANT, columns=["id", "text", "labels", "date"])
    frame.to_parquet(tmp_path / "corpus.bin")
    assert facts(read_corpus(tmp_path / "corpus.bin")) == MEANT


def test_parquet_with_numbered_classes(tmp_path):
    features = {"info": {"features": {"text": {"dtype": "string"}, "label": {"names": ["neg", "pos"]}}}}
    table = pa.table({"text": ["a", "b"], "label": [1, -1]}, metadata={"huggingface": json.dumps(features)})
    pq.write_table(table, tmp_path / "corpus.parquet")
    assert [r.labels for r in read_corpus(tmp_path / "corpus.parquet")] == [("pos",), ()]


def test_reuters_as_its_collectors_wrote_it(corpora):
    native = {r.id: r for r in read_corpus(corpora / "texts/reuters21578/native/reut2-021.sgm")}
    converted = [r for r in read_corpus(corpora / "texts/reuters21578/test.jsonl.gz") if r.id in native]
    assert len(native) == 578
    assert len(converted) > 200
    for story in converted:
        assert native[story.id].split is Split.TEST
        assert set(story.labels) <= set(native[story.id].labels)
        assert native[story.id].article.day == story.article.day
        assert native[story.id].article.title.split() == story.article.title.split()
