import pytest

from themecrawl import ThemecrawlError
from themecrawl.ingest.formats.hierarchy import read_hierarchy, read_label_names

PATHS = {("News",), ("News", "Wind, sun"), ("News", "Wind, sun", "Offshore")}


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "tree.tsv").write_bytes(content.encode())
        return tmp_path / "tree.tsv"

    return save


@pytest.mark.parametrize(
    "content",
    [
        "Root\tNews\nNews\tWind, sun\nWind, sun\tOffshore\n",
        "Wind, sun\tOffshore\nNews\tWind, sun",
        "\ufeffOur tree\r\n\r\nParent;Child\r\nROOT;News;;\r\nnews;Wind, sun\r\nWind, sun;Offshore\r\n;\r\n",
        'child,parent\nNews,\n"Wind, sun",News\nOffshore,"Wind, sun"\n',
    ],
)
def test_a_tree_as_people_save_it(saved, content):
    assert set(read_hierarchy(saved(content)).paths) == PATHS


def test_a_cycle_is_named(saved):
    with pytest.raises(ThemecrawlError, match="cycle: A > B > A"):
        read_hierarchy(saved("Root\tA\nA\tB\nB\tA\n"))


def test_swapped_columns_are_noticed(saved):
    with pytest.raises(ThemecrawlError, match="Root as a child"):
        read_hierarchy(saved("A\tRoot\nB\tA\n"))


def test_a_graph_that_unfolds_without_end_is_refused(saved):
    ladder = "".join(f"{a}{n}\t{b}{n + 1}\n" for n in range(60) for a in "ab" for b in "ab")
    with pytest.raises(ThemecrawlError, match="over 100,000 folders"):
        read_hierarchy(saved(ladder))


def test_label_names(saved):
    assert read_label_names(saved("Code\tName\nC15\tPerformance, in all\n")) == {"C15": "Performance, in all"}
    with pytest.raises(ThemecrawlError, match="line 1: it has 3 cells"):
        read_label_names(saved("C15\tPerformance\t4\n"))
