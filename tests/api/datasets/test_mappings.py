import json

import pytest

import themecrawl
from tests.api.datasets.test_labels import file, labels_of
from themecrawl import ThemecrawlError


def tree(library):
    return [folder.label for folder in library.tree().by_name()]


def test_one_file_merges_renames_moves_and_removes(any_library, tmp_path):
    file(any_library, "1", "Öl", "Crude", "Ads", "Ads > Paid", "sport", "Politik > Wahl", "Kept")
    rows = (
        "Crude;Öl\nÖl;Energy > Oil\nAds;(removed)\nPaid;(removed)\nsport;Sport\nPolitik;Politics\nWahl;Votes\nKept;\n"
    )
    (tmp_path / "map.csv").write_text(f"My edits\n\nLabel;Into\n{rows}")
    assert len(themecrawl.apply_labels(any_library, tmp_path / "map.csv")) == 7
    assert tree(any_library) == ["Energy", "Energy > Oil", "Kept", "Politics", "Sport", "Votes"]
    assert file(any_library, "2", "Crude", "Ads") == ("Energy > Oil",)
    assert themecrawl.apply_labels(any_library, tmp_path / "map.csv") == ()
    assert themecrawl.check(any_library).is_sound


@pytest.mark.parametrize(
    ("rows", "problem"),
    [
        ("A\tB\nTypo\tB\n", "no label 'Typo'"),
        ("A\tB\nB\tA\n", "circle"),
        ("A\tB\nA\tC\n", "both 'B' and 'C'"),
        ("A\tB\nC\t(removed)\n", "has subfolders"),
        ('{"labels": 3}\n', "names no labels"),
    ],
)
def test_a_faulty_row_changes_nothing(library, tmp_path, rows, problem):
    file(library, "1", "A", "B", "C > D")
    (tmp_path / "map.tsv").write_text(rows)
    with pytest.raises(ThemecrawlError, match=problem):
        themecrawl.apply_labels(library, tmp_path / "map.tsv")
    assert labels_of(library, "1") == ("A", "B", "C > D")


def test_a_former_label_does_not_take_its_successor_along(library):
    file(library, "1", "A", "B", "C")
    themecrawl.apply_labels(library, {"A": "B"})
    with pytest.raises(ThemecrawlError, match="no label 'A'"):
        themecrawl.apply_labels(library, {"A": "C"})


def test_the_commands_take_many_labels(cli, library):
    file(library, "1", *"ABCDEFG", "Big > Rare")
    file(library, "2", "C", "Big")
    cli("labels", "merge", "A", "B", "C")
    cli("labels", "move", "D", "E", "Up")
    with pytest.raises(ThemecrawlError, match="no label"):
        cli("labels", "remove", "F", "Typo")
    assert tree(library) == ["Big", "Big > Rare", "C", "F", "G", "Up", "Up > D", "Up > E"]
    cli("labels", "remove", "--fewer-than", 2)
    assert tree(library) == ["Big", "C"]
    assert labels_of(library, "1") == ("Big", "C")


def test_a_merged_label_is_known_where_either_half_was(library, tmp_path):
    rows = [("Oil", ["Crude"]), ("Crude", ["Oil"]), ("Sport", ["Crude"]), ("Sport", ["Oil", "Crude"])]
    records = [{"text": f"Story {n}", "labels": [one], "unknown_labels": rest} for n, (one, rest) in enumerate(rows)]
    (tmp_path / "in.json").write_text(json.dumps(records))
    themecrawl.import_files(library, tmp_path / "in.json")
    themecrawl.apply_labels(library, {"Crude": "Oil"})
    themecrawl.export(library, tmp_path / "out.jsonl")
    unknown = [json.loads(line)["unknown_labels"] for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert unknown == [[], [], [], ["Oil"]]


def test_many_labels_merge_into_their_parent_with_few_redirects(library):
    file(library, "1", "Old > Inner > Deep", *(f"Old > Tag {number}" for number in range(40)))
    themecrawl.rename_label(library, "Old", "Tags")
    themecrawl.apply_labels(library, {"Inner": "Tags"} | {f"Tag {number}": "Tags" for number in range(40)})
    themecrawl.rename_label(library, "Deep", "Deeper")
    assert len(themecrawl.list_labels(library).redirects) < 100
    assert file(library, "2", "Old > Tag 7", "Old > Inner > Deep") == ("Tags", "Tags > Deeper")
