"""Each row of a mapping sees what the rows before it have done."""

import themecrawl
from tests.api.datasets.test_labels import file, labels_of


def test_a_row_follows_a_former_label_through_an_earlier_row_s_merge(library):
    file(library, "1", "Crude", "Oil", "Energy", "Brent")
    themecrawl.merge_labels(library, "Crude", "Oil")
    themecrawl.apply_labels(library, {"Oil": "Energy", "Brent": "Crude > Brent"})
    assert labels_of(library, "1") == ("Energy", "Energy > Brent")


def test_rows_reach_a_label_that_an_earlier_row_has_moved(library):
    file(library, "1", "Oil")
    file(library, "2", "Crude", "Brent")
    themecrawl.apply_labels(library, {"Oil": "Energy > Oil", "Crude": "Energy > Oil", "Brent": "Oil > Brent"})
    assert labels_of(library, "1") == ("Energy > Oil",)
    assert labels_of(library, "2") == ("Energy > Oil", "Energy > Oil > Brent")
