import pytest

from themecrawl import ThemecrawlError
from themecrawl.ingest.formats.mappings import read_mapping


@pytest.mark.parametrize(
    "rows",
    [
        "Drinks\xa0>\xa0Coffee\tLeisure\xa0>\xa0Cafe\u0301\n",
        '{"From": "Drinks > Coffee", "To": "Leisure > Café"}\n',
        '{"labels": ["Drinks > Coffee"], "Into": "Leisure > Café"}\n',
    ],
)
def test_a_pasted_or_retyped_row_reads_like_a_clean_one(tmp_path, rows):
    (tmp_path / "map.tsv").write_text(rows)
    assert read_mapping(tmp_path / "map.tsv") == {"Drinks > Coffee": "Leisure > Café"}


def test_a_row_whose_target_has_an_unknown_key_is_refused(tmp_path):
    (tmp_path / "map.jsonl").write_text('{"label": "Crude", "target": "Oil"}\n')
    with pytest.raises(ThemecrawlError, match='line 1: it has no "into"'):
        read_mapping(tmp_path / "map.jsonl")
