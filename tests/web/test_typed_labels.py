import pytest

import themecrawl
from themecrawl import Article, Resource
from themecrawl.ingest.library.browsing.typed_labels import match_label
from themecrawl.ingest.records import Collection

LABELS = ["Food > Cakes", "Land > Energy", "Land > News", "Sport > News", "Social", "A->B", "Old > Inner", "Gone"]


@pytest.fixture(params=list(Collection))
def tree_library(request, library):
    library.add([Resource(Article("https://a.example/1", "A story"), labels=tuple(LABELS))], request.param)
    themecrawl.rename_label(library, "Old", "New")
    themecrawl.remove_label(library, "Gone")
    return library


def test_a_label_is_found_however_it_is_typed(tree_library):
    for typed, label in {
        "Land › Energy": "Land > Energy",
        "food>cakes": "Food > Cakes",
        " energy ": "Land > Energy",
        "social": "Social",
        "a->b": "A->B",
        "old": "New",
        "Old › inner": "New > Inner",
    }.items():
        assert match_label(tree_library, typed).folder.label == label, typed


def test_a_label_that_is_not_one_folder_says_why(tree_library):
    ambiguous = match_label(tree_library, "news")
    assert ambiguous.is_ambiguous
    assert [folder.label for folder in ambiguous.candidates] == ["Land > News", "Sport > News"]
    assert match_label(tree_library, "gone").is_removed
    assert match_label(tree_library, "gone > Child").removed == "Gone"
    new = match_label(tree_library, "food›Cake")
    assert (new.label, new.folder, new.candidates[0].label) == ("Food > Cake", None, "Food > Cakes")
    assert match_label(tree_library, " > ").label == ""
