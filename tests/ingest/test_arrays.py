import numpy as np
import pytest

from themecrawl.ingest.arrays import read_arrays, write_arrays

VALUES = {"weights": np.arange(6000, dtype=np.float16).reshape(60, 100), "names": ["ü", "b"], "none": np.empty((0, 3))}


def assert_same(found):
    assert found.keys() == VALUES.keys()
    for name, value in VALUES.items():
        np.testing.assert_array_equal(found[name], value, strict=True)


@pytest.mark.parametrize("compressed", [False, True])
def test_a_damaged_file_is_refused_or_reads_the_same(tmp_path, compressed):
    path = tmp_path / "arrays"
    write_arrays(path, VALUES, compressed)
    assert_same(read_arrays(path))
    whole = path.read_bytes()
    for start in range(0, len(whole), 37):
        path.write_bytes(whole[:start] + b"\0\xff\0" + whole[start + 3 :])
        try:
            found = read_arrays(path)
        except ValueError:
            continue
        for name in found.keys() & VALUES.keys():
            np.testing.assert_array_equal(found[name], VALUES[name])
    for damaged in (b"", whole[:-30], whole[: len(whole) // 2].ljust(len(whole), b"\0")):
        path.write_bytes(damaged)
        with pytest.raises(ValueError, match="is damaged"):
            read_arrays(path)
