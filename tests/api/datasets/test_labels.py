import json

import pytest
from sqlalchemy import select

import themecrawl
from themecrawl import Article, Resource, ThemecrawlError
from themecrawl.api.datasets.labels import ConfusedLabel
from themecrawl.ingest.library.schema.crawls import listings
from themecrawl.ingest.records import Collection, Split


def file(library, name, *labels, collection=Collection.ARTICLES):
    """Stores a resource as a crawl or an import would. Returns the labels that it ends up with."""
    library.add([Resource(Article(f"https://a.example/{name}", name), labels)], collection)
    return labels_of(library, name, collection)


def labels_of(library, name, collection=Collection.ARTICLES):
    return library.get(f"https://a.example/{name}", collection).labels


@pytest.mark.parametrize("collection", Collection)
def test_later_arrivals_follow_a_chain_of_edits(any_library, collection):
    library = any_library
    file(library, "old", "Politik > Energie", collection=collection)
    themecrawl.rename_label(library, "Politik", "Politics")
    themecrawl.rename_label(library, "Energie", "Energy")
    edit = themecrawl.move_label(library, "Energy", "Economy")
    assert edit == themecrawl.LabelEdit("Politics > Energy", "Economy > Energy", 1)
    assert labels_of(library, "old", collection) == ("Economy > Energy",)
    for number, label in enumerate(["Politik > Energie", "Politics > Energie", "Politik > Energy"]):
        assert file(library, str(number), f"{label} > Wind", collection=collection) == ("Economy > Energy > Wind",)
    assert file(library, "new", "Politik > Wahl", collection=collection) == ("Politics > Wahl",)
    assert themecrawl.check(library).is_sound


def test_a_merge_takes_subfolders_listings_and_corrections_along(any_library):
    library = any_library
    file(library, "1", "Soccer", "Football")
    file(library, "2", "Soccer > Cup", "Soccer > League")
    file(library, "3", "Football > Cup", "Soccer")
    library.correct(3, remove=["Soccer"])
    with library.writing() as connection:
        connection.execute(listings.insert().values(url="u", site="s", folder_id=library.tree().lookup("Soccer").id))
    themecrawl.merge_labels(library, "Soccer", "Football")
    assert [folder.label for folder in library.tree()] == ["Football", "Football > League", "Football > Cup"]
    assert labels_of(library, "1") == ("Football",)
    assert labels_of(library, "2") == ("Football > Cup", "Football > League")
    assert file(library, "3", "Soccer") == ("Football > Cup",)
    assert file(library, "4", "Soccer > Cup") == ("Football > Cup",)
    with library.reading() as connection:
        assert connection.scalar(select(listings.c.folder_id)) == library.tree().lookup("Football").id
    assert themecrawl.check(library).is_sound


def test_a_folder_merges_into_its_parent(library):
    file(library, "1", "A > B", "A > B > B")
    themecrawl.merge_labels(library, "A > B", "A")
    assert labels_of(library, "1") == ("A", "A > B")


def test_a_removed_label_stays_away_until_it_is_restored(any_library):
    library = any_library
    file(library, "1", "Ads > Cars", "News")
    with pytest.raises(ThemecrawlError, match="--subfolders"):
        themecrawl.remove_label(library, "Ads")
    themecrawl.remove_label(library, "Ads", subfolders=True)
    assert file(library, "1", "Ads > Cars", "ads") == ("News",)
    assert themecrawl.check(library).is_sound
    themecrawl.restore_label(library, "ads")
    assert file(library, "1", "Ads > Cars") == ("Ads > Cars", "News")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (("rename", "A", "c"), "C exists already"),
        (("rename", "A", " "), "cannot be empty"),
        (("move", "A", "A > B > New"), "into itself"),
        (("merge", "A", "B"), "into itself"),
        (("remove", "Z"), "no label 'Z'"),
        (("restore", "A"), "no former label"),
    ],
)
def test_an_impossible_edit_changes_nothing(cli, library, command, message):
    file(library, "1", "A > B", "C")
    with pytest.raises(ThemecrawlError, match=message):
        cli("labels", *command)
    assert [folder.label for folder in library.tree()] == ["A", "A > B", "C"]


def test_the_list_points_out_overlaps_but_not_a_folder_with_its_parent(cli, library):
    for number in range(6):
        file(library, str(number), "Crops", "Crops > Corn", *["Maize"] * (number > 0), *["Rain"] * (number < 2))
    cli("labels", "move", "Rain", "Weather")
    found = json.loads(cli("labels", "list", "--json").stdout)
    assert {(pair["label"], pair["within"]) for pair in found["overlaps"]} == {
        ("Maize", "Crops"),
        ("Maize", "Crops > Corn"),
    }
    assert found["redirects"] == {"Rain": "Weather > Rain"}
    assert "Mostly within" in cli("labels", "list").stdout


def test_the_list_points_out_labels_that_the_model_confuses(library):
    words = {"Soccer": "goal keeper penalty", "Football": "goal keeper penalty", "Wind": "turbine blade gale"}

    def stories(split, counts):
        for label, count in zip(words, counts, strict=True):
            for number in range(count):
                yield Resource(
                    Article(title=words[label], language="en"), (label,), id=f"{split}{label}{number}", split=split
                )

    library.add([*stories(Split.TRAIN, (2, 20, 20)), *stories(Split.TEST, (4, 4, 4))])
    themecrawl.train(library, "1")
    assert themecrawl.list_labels(library).confusions == ()
    themecrawl.evaluate(library)
    assert themecrawl.list_labels(library).confusions == (ConfusedLabel("Soccer", "Football", 4, 1.0),)
    themecrawl.merge_labels(library, "Soccer", "Football")
    assert themecrawl.list_labels(library).confusions == ()
