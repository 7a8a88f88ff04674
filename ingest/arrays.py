"""The one way in which arrays are stored: NumPy's .npz, without pickles.

A zip file has a checksum for each member. safetensors has none, and loads a file whose second half is zeroed.
Nothing is mapped into memory, since Windows cannot replace a mapped file.
"""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from themecrawl.ingest.formats.files import replacing

_JSON = "__json__"
"""The member that holds every value that is no array."""


def write_arrays(path: Path, values: Mapping[str, Any], compressed: bool = False) -> None:
    """Store arrays and JSON values by name. The file is replaced only once the new one is whole."""
    arrays = {name: value for name, value in values.items() if isinstance(value, np.ndarray)}
    others = {name: value for name, value in values.items() if name not in arrays}
    arrays[_JSON] = np.frombuffer(orjson.dumps(others, option=orjson.OPT_NON_STR_KEYS), np.uint8)
    save = np.savez_compressed if compressed else np.savez
    with replacing(path) as file:
        save(file, allow_pickle=False, **arrays)
        file.flush()
        os.fsync(file.fileno())


def read_arrays(path: Path) -> dict[str, Any]:
    """What `write_arrays` stored. Raises ValueError if the file is damaged."""
    with path.open("rb") as file:
        try:
            with np.lib.npyio.NpzFile(file) as stored:
                values = dict(stored)
        except MemoryError:
            raise
        except Exception as error:  # zipfile, zlib and NumPy's header parser raise many unrelated classes.
            raise ValueError(f"{path} is damaged: {error}") from None
    if _JSON in values:
        values |= orjson.loads(values.pop(_JSON).tobytes())
    return values
