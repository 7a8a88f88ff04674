import random

import numpy as np

from themecrawl import Article, Paragraph, Resource
from themecrawl.ingest.library.datasets import duplicates
from themecrawl.ingest.library.datasets.duplicates import duplicate_groups, group, overlap, sign


def story(seed, words=200):
    chance = random.Random(seed)
    return " ".join(f"w{int(chance.paretovariate(0.3)) % 5000}" for _ in range(words))


def resource(name, text):
    return Resource(Article(f"https://a.example/{name}", content=(Paragraph(text),)))


def test_an_agency_story_is_one_group_however_a_site_trims_it():
    original = story(0)
    copies = [
        original.upper().replace(" ", ", "),
        "Our own headline " + original[: len(original) * 4 // 5] + " (agency)",
    ]
    others = [story(seed) for seed in range(1, 300)]
    assert group(sign([original, *others, *copies])).tolist() == [*range(300), 0, 0]


def test_texts_without_spaces_are_compared_by_characters():
    chance = random.Random(0)
    one, other = ("".join(chr(0x4E00 + chance.randrange(900)) for _ in range(300)) for _ in range(2))
    assert group(sign([one, other, "新" + one[20:]])).tolist() == [0, 1, 0]


def test_empty_texts_resemble_nothing():
    assert group(sign(["", "…", "Hi", "hi!"])).tolist() == [0, 1, 2, 2]
    assert group(sign([""])).tolist() == [0]


def test_signatures_are_kept_until_the_text_changes(any_library, monkeypatch):
    numbers = any_library.add([resource(1, story(1)), resource(2, story(2)), resource(3, story(1))]).numbers
    one, two, three = duplicate_groups(any_library, numbers).tolist()
    assert one == three != two
    assert duplicate_groups(any_library, numbers[1:] + numbers[:1]).tolist() == [two, three, one]
    signed = []
    monkeypatch.setattr(duplicates, "sign", lambda texts: signed.extend(texts) or sign(texts))
    any_library.add([resource(3, story(2))])
    one, two, three = duplicate_groups(any_library, numbers).tolist()
    assert one != two == three
    assert len(signed) == 1
    assert duplicate_groups(any_library, []).tolist() == []


def test_overlap_counts_test_documents_with_a_twin_in_training():
    assert overlap(np.array([0, 0, 0, 3, 3, 5]), np.array([0, 1, 1, 1, 1, 0], bool)) == 2
