import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from themecrawl.classify.indexing.documents import count_stems
from themecrawl.classify.indexing.languages import detect_language
from themecrawl.classify.indexing.texts import Text
from themecrawl.classify.indexing.words import spelled_words, words


def stems(text, language=None):
    """In the order in which they first occur."""
    return count_stems([Text(body=text, language=language)], "en")[0].stems


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("The banks are raising interest rates", "en-GB", ["bank", "rais", "interest", "rate"]),
        ("Die Häuser in der Stadt sind mit dem Ver\xadkehr belastet", None, ["haus", "stadt", "verkehr", "belastet"]),
        ("東京都の選挙", None, ["東京", "京都", "都の", "の選", "選挙"]),
        ("G7 ＧＤＰ snake_case", "xx", ["g7", "gdp", "snake", "case"]),
        ("हिन्दी समाचार", "hi", ["हिन्दी", "समाचार"]),
    ],
)
def test_stems(text, language, expected):
    assert stems(text, language) == expected


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "The council voted on Monday to close the bridge, which has been in need of repair for years."),
        ("de", "Der Rat hat am Montag beschlossen, die Brücke zu sperren, weil sie seit Jahren nicht sicher ist."),
        ("fr", "Le conseil a décidé lundi de fermer le pont, qui est en mauvais état depuis des années."),
        ("es", "El consejo decidió el lunes cerrar el puente, que está en mal estado desde hace años y no se usa."),
        ("nl", "De raad heeft maandag besloten de brug te sluiten, omdat die al jaren niet meer veilig is."),
        ("ru", "Совет решил закрыть мост, потому что он уже много лет не ремонтировался и его нельзя было спасти."),
        (None, "COCOA REVIEW"),
    ],
)
def test_the_language_is_detected_only_on_evidence(language, text):
    assert detect_language(words(text)) == language


def test_words_can_keep_their_spelling_and_their_symbols():
    assert spelled_words("C++, C# and my_iPhone #1", with_symbols=True) == ["C++", "C#", "and", "my", "iPhone", "1"]
    assert words("C++ and C#") == ["c", "and", "c"]


@given(st.text(st.characters(max_codepoint=127)))
def test_the_quick_path_for_ascii_agrees_with_the_general_one(text):
    assert [*words(text), "é"] == words(f"{text} é")


@given(st.lists(st.text(st.characters()), max_size=4), st.sampled_from(["en", "de", "ar", "fi", "ru"]))
def test_any_text_is_counted_as_its_stems(texts, language):
    documents, _ = count_stems([Text(body=text, language=language) for text in texts], "en")
    assert documents.counts.sum(axis=1).tolist() == [len(stems(text, language)) for text in texts]


def test_a_text_that_came_as_stems_keeps_them():
    documents, _ = count_stems([Text(body="increas the univers", stemmed=True)], "en")
    assert documents.stems == ["increas", "the", "univers"]


def test_stemming_needs_no_nltk_data(tmp_path):
    script = "from themecrawl.classify.indexing.stemming import stemmer; print(stemmer('en')('running'))"
    bare = os.environ | {"HOME": str(tmp_path), "NLTK_DATA": str(tmp_path)}
    assert subprocess.check_output([sys.executable, "-c", script], env=bare, text=True).strip() == "run"
