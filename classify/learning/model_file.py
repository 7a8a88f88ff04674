"""Stores a model's named values, sparse matrices among them, and reads those of every earlier format."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from scipy.sparse import csr_array, issparse

from themecrawl.classify.indexing.embeddings import FORMAT_1_SUFFIX
from themecrawl.classify.learning.auto.classifier import with_linear_term
from themecrawl.ingest.arrays import read_arrays, write_arrays
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.network import Network

FORMAT = 2

_SPARSE_PARTS = ("data", "indices", "indptr")
_FORMAT_1_FEATURES = (
    *("score", "gap to the best", "name's words", "bias", "share of the best", "rank", "best", "second best", "total"),
    *("root of the score", "rarity", "score, if rare", "share, if rare", "name's words, if rare", "name's spelling"),
    *("name's meaning", "parent", "has no parent", "gap to the best sibling", "share of the parent", "best child"),
    *("has children", "length", "best stem's precision", "best stem's precision times recall", "stems' mean precision"),
    *("implied by the others", "companions present", "companion missing"),
)


def write_state(path: Path, state: Mapping[str, Any]) -> None:
    shapes = {name: value.shape for name, value in state.items() if issparse(value)}
    values = {name: value for name, value in state.items() if name not in shapes}
    for name in shapes:
        values |= {f"{name}.{part}": getattr(state[name], part) for part in _SPARSE_PARTS}
    write_arrays(path, values | {"format": FORMAT, "sparse": shapes})


def read_state(path: Path) -> dict[str, Any]:
    """Raises ValueError, KeyError or TypeError if the file is damaged."""
    with path.open("rb") as file:
        if file.peek(1).startswith(b"{"):
            return _read_format_1(file.readline(), file.read())
    state = read_arrays(path)
    if state["format"] != FORMAT:
        raise ThemecrawlError(f"{path} has model format {state['format']}. Upgrade themecrawl, or train again.")
    for name, shape in state["sparse"].items():
        state[name] = csr_array(tuple(state.pop(f"{name}.{part}") for part in _SPARSE_PARTS), tuple(shape))
    return state


def _read_format_1(first_line: bytes, data: bytes) -> dict[str, Any]:
    """A line of JSON with the plain values and the arrays' places, and then the arrays' bytes."""
    header = orjson.loads(first_line)
    state: dict[str, Any] = dict(header["values"])
    for name, (kind, shape, offset) in header["arrays"].items():
        state[name] = np.ndarray(shape, np.dtype(kind), data, offset)
    # There is no checksum. But the arrays at the end of the file are never all zeros.
    if state["settings"]["approach"] != "auto":
        if not state["priors"].all():
            raise ValueError("zeroed")
        return state
    if any(state[name].size and not state[name].any() for name in ("calibration.linear", "calibration.output")):
        raise ValueError("zeroed")
    if (state["implies"] == np.arange(len(state["implies"]))).any():
        raise ValueError("a label is its own parent")
    if state["settings"]["embeddings"]:
        state["settings"]["embeddings"] += FORMAT_1_SUFFIX
    return state | {
        "keywords.together": csr_array(state["keywords.together"].astype(np.float32)),
        "relations.rare_boost": 0,
        "gate.weights": np.zeros(len(state["thresholds"])),
        "gate.threshold": -1,  # so that every text is on topic
        "calibration_features": _FORMAT_1_FEATURES,
        **_format_1_calibration(state).arrays("calibration."),
    }


def _format_1_calibration(state: Mapping[str, Any]) -> Network:
    output = state["calibration.output"]
    biases = [np.zeros_like(output), np.zeros(1, np.float32)]
    network = Network([state["calibration.hidden"], output[:, None]], biases)
    return with_linear_term(network, state["calibration.linear"])
