"""A file of JSON and arrays that is replaced atomically, and mapped into memory rather than read."""

import mmap
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from themecrawl.ingest.formats.files import replacing

Array = NDArray[Any]
Sparse = Any
"""A scipy.sparse.csr_array."""

_ALIGNMENT = 64


def write_arrays(path: Path, values: Mapping[str, Any]) -> None:
    """One line of JSON with every value that is no array and with the arrays' places, then the arrays' bytes."""
    arrays = {name: np.ascontiguousarray(value) for name, value in values.items() if isinstance(value, np.ndarray)}
    places, offset = {}, 0
    for name, array in arrays.items():
        places[name] = (array.dtype.str, array.shape, offset)
        offset += _padded(array.nbytes)
    plain = {name: value for name, value in values.items() if name not in arrays}
    header = orjson.dumps({"values": plain, "arrays": places}, option=orjson.OPT_NON_STR_KEYS)
    with replacing(path) as file:
        file.write(header.ljust(_padded(len(header) + 1) - 1) + b"\n")
        for array in arrays.values():
            file.write(array.reshape(-1).view(np.uint8).data)
            file.write(bytes(_padded(array.nbytes) - array.nbytes))
        file.flush()
        os.fsync(file.fileno())


def read_arrays(path: Path) -> dict[str, Any]:
    """Raises ValueError if the file is damaged."""
    with path.open("rb") as file:
        line = file.readline()
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    try:
        header = orjson.loads(line)
        return dict(header["values"]) | {
            name: np.ndarray(shape, np.dtype(kind), data, len(line) + offset)
            for name, (kind, shape, offset) in header["arrays"].items()
        }
    except (KeyError, TypeError) as error:
        raise ValueError(error) from None


def _padded(size: int) -> int:
    return -(-size // _ALIGNMENT) * _ALIGNMENT
