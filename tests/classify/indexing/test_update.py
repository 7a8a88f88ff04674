from tests.classify.themed import resource
from themecrawl import update_index
from themecrawl.classify.indexing.counts import stem_counts


def test_only_what_is_new_or_changed_is_indexed(any_library):
    any_library.add(resource("A turbine turns.", url=f"https://news.example/{n}", language="en") for n in range(3))
    assert [update_index(any_library).indexed for _ in range(2)] == [3, 0]
    any_library.add([resource("Ferries, ferries.", url="https://news.example/1")])
    assert update_index(any_library).indexed == 1
    stems, counts = stem_counts(any_library, any_library.numbers()[1:2])
    assert (stems, counts.toarray().tolist()) == (["ferri"], [[2]])
