import re

from hypothesis import given
from hypothesis import strategies as st

from themecrawl.ingest.extraction.body.name_kinds import KINDS, kinds_of
from themecrawl.ingest.extraction.body.words import Words


def spelled(keys):
    return [int(key).to_bytes(8, "little").rstrip(b"\0").decode() for key in keys]


@given(st.lists(st.text("abcXY -_.", max_size=20), min_size=1, max_size=5))
def test_words_are_those_that_a_regular_expression_finds(texts):
    expected = [(n, word.lower()) for n, text in enumerate(texts) for word in re.findall("[XY]+[abc]*|[abc]+", text)]
    words = Words.of([text.encode() for text in texts])
    assert list(zip(words.rows.tolist(), spelled(words.stems), strict=True)) == [(n, word[:6]) for n, word in expected]
    assert words.lengths.tolist() == [len(word) for _, word in expected]


def test_pieces_stay_within_their_word():
    keys, rows = Words.of([b"ad", b"credit-box"]).pieces(5)
    assert (spelled(keys), rows.tolist()) == (["ad", "credi", "redit", "edit", "box"], [0, 1, 1, 1, 1])


def test_names_are_sorted_into_kinds_however_they_are_joined():
    kinds = kinds_of(Words.of([b"div commentlist", b"div myPopup", b"div address"]))
    named = [[kind for kind, flag in zip(KINDS, row, strict=True) if flag] for row in kinds]
    assert named == [["comments"], ["overlays"], []]
