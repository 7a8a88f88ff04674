from hypothesis import given
from hypothesis import strategies as st

from themecrawl.ingest.labels import fold, join_label, split_label

names = st.text(alphabet="ab >\\", min_size=1).map(str.strip).filter(bool)


@given(st.lists(names, max_size=4))
def test_any_path_survives_being_written_as_a_label(path):
    assert split_label(join_label(path)) == tuple(path)


def test_only_an_arrow_that_stands_alone_is_escaped():
    assert join_label(["a > b", "c->d"]) == r"a \> b > c->d"


def test_names_match_after_case_folding():
    assert fold("STRASSE  und Bahn") == fold("Straße\xa0und bahn")
