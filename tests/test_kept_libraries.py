import json
import shutil

import pytest

import themecrawl
from tests.kept_library import KEPT, observed


@pytest.mark.parametrize("release", sorted(path.stem for path in KEPT.glob("*.json")))
def test_a_released_library_opens_whole(release, tmp_path):
    shutil.unpack_archive(KEPT / f"{release}.zip", tmp_path)
    expected = json.loads((KEPT / f"{release}.json").read_text())
    with themecrawl.Library(tmp_path, create=False) as library:
        found = observed(library)
        assert found.pop("scores") == pytest.approx(expected.pop("scores"), abs=1e-4)
        assert sorted(found.pop("hits")) == sorted(expected.pop("hits"))
        assert found == expected
        assert themecrawl.check(library).is_sound
        assert themecrawl.evaluate(library).labels
        assert themecrawl.train(library).documents == library.count()
