import json
import random

import pytest

import themecrawl
from themecrawl import Article, Resource, Selection, ThemecrawlError
from themecrawl.api.models.review import decide_review, review_labels, undo_review
from themecrawl.ingest.library.browsing.origins import labelled_resource
from themecrawl.ingest.records import Split

WORDS = {
    "Land > Water": "river flood reservoir rain dam canal",
    "Land > Energy": "turbine grid solar battery power cable",
    "Sport": "goal keeper penalty league referee pitch",
    "Music": "choir concert violin opera singer chorus",
}


def story(name, subjects, labels, **fields):
    chance = random.Random(name)
    words = [word for subject in subjects for word in chance.choices(WORDS[subject].split(), k=12)]
    return Resource(Article(title=name, summary=" ".join(words), language="en"), labels=labels, id=name, **fields)


def fill(library):
    """Right labels, and three errors."""
    subjects = [(subject,) for subject in WORDS] * 25 + [("Sport", "Music")] * 15
    library.add(story(f"right {n}", labels, labels) for n, labels in enumerate(subjects))
    errors = [
        story("swapped", ["Land > Water"], ("Sport",), split=Split.TEST),
        story("incomplete", ["Sport", "Music"], ("Music",)),
        story("overlooked", ["Land > Energy"], (), background=True),
        story("alone", ["Music"], ("Music", "Rare")),
    ]
    return dict(zip((one.id for one in errors), library.add(errors).numbers, strict=True))


def changes(queue):
    return {one.id: ([x.label for x in one.wrong], [x.label for x in one.missing]) for one in queue.articles}


def test_wrong_and_missing_labels_are_found_in_every_part_without_a_model(library):
    fill(library)
    queue = review_labels(library)
    assert changes(queue) == {
        "swapped": (["Sport"], ["Land > Water"]),
        "incomplete": ([], ["Sport"]),
        "overlooked": ([], ["Land > Energy"]),
    }
    assert (queue.articles[0].id, queue.articles[0].is_test) == ("swapped", True)
    assert list(changes(review_labels(library, Selection(labels="Music")))) == ["incomplete"]
    assert review_labels(library, limit=1, offset=1).articles == queue.articles[1:2]


def test_a_decision_takes_an_article_out_and_undoing_it_restores_all(any_library):
    numbers = fill(any_library)
    queue = review_labels(any_library)
    before = [labelled_resource(any_library, number) for number in numbers.values()]
    decide_review(any_library, numbers["swapped"], add=["Water"], remove=["Sport"])
    decide_review(any_library, numbers["overlooked"], add=["Energy"])
    decide_review(any_library, numbers["incomplete"])
    assert next(any_library.load([numbers["swapped"]])).labels == ("Land > Water",)
    assert review_labels(any_library, on_progress=lambda *_: pytest.fail("scored again")).total == 0
    with pytest.raises(ThemecrawlError, match="reviewed already"):
        decide_review(any_library, numbers["swapped"])

    assert [undo_review(any_library).number for _ in range(3)] == [
        numbers[n] for n in ("incomplete", "overlooked", "swapped")
    ]
    for was in before:
        now = labelled_resource(any_library, was.resource.number)
        assert (now.resource, now.labels, now.rejected) == (was.resource, was.labels, was.rejected)
    assert review_labels(any_library) == queue
    with pytest.raises(ThemecrawlError, match="no decision"):
        undo_review(any_library)


def test_the_queue_follows_corrections_imports_edits_and_removals(library):
    numbers = fill(library)
    review_labels(library)
    library.correct(numbers["swapped"], remove=["Sport"])
    assert changes(review_labels(library))["swapped"] == ([], ["Land > Water"])
    decide_review(library, numbers["swapped"], add=["Water"])
    library.delete([numbers["overlooked"]])
    library.add([story("late", ["Music"], ("Land > Energy",))])
    themecrawl.rename_label(library, "Land", "Nature")
    assert changes(review_labels(library)) == {"late": (["Nature > Energy"], ["Music"]), "incomplete": ([], ["Sport"])}
    undo_review(library)
    assert next(library.load([numbers["swapped"]])).labels == ()
    assert not library.tree().named("Land")


def test_the_command_prints_a_line_for_each_article(library, cli):
    fill(library)
    lines = cli("labels", "review", "--json", "--limit", 2).stdout.splitlines()
    assert (len(lines), json.loads(lines[0])["id"]) == (2, "swapped")
    assert cli("labels", "review").stdout.splitlines()[1].split()[1:] == [
        "swapped",
        "Sport",
        "Land",
        ">",
        "Water",
        "swapped",
    ]


def test_a_library_too_small_to_judge_has_no_doubts_or_says_why(library):
    with pytest.raises(ThemecrawlError, match="label"):
        review_labels(library)
    library.add([story("only", ["Sport"], ("Sport",))])
    assert review_labels(library).total == 0
