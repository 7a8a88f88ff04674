"""Gives each block its chance of being body text. The model card is in docs/extraction.md."""

from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

from themecrawl.ingest.extraction.body.bags import Vocabulary
from themecrawl.ingest.extraction.body.features import block_table
from themecrawl.ingest.extraction.body.forest import Forest
from themecrawl.ingest.extraction.body.network import Network
from themecrawl.ingest.extraction.body.outline import Floats, Outline, Table
from themecrawl.ingest.extraction.metadata.reading import Metadata

WEIGHTS = Path(__file__).with_name("weights.npz")

_DOUBT = 0.05


@dataclass(frozen=True, slots=True)
class BodyModel:
    """Linear models of names and words feed a network. Where that has any doubt, a forest has an equal say."""

    names: Table
    words: Table
    forest: Forest
    network: Network

    def chances(self, outline: Outline, metadata: Metadata) -> Floats:
        table = block_table(Vocabulary.of(outline), metadata, self.names, self.words)
        chances = _chances(self.network.log_odds(table))
        doubted = ((chances > _DOUBT * chances.max()) & (chances < 1 - _DOUBT)).nonzero()[0]
        chances[doubted] = (chances[doubted] + _chances(self.forest.log_odds(table[doubted]))) / 2
        return chances

    def save(self, path: Path) -> None:
        arrays = {"names": self.names.astype(np.float16), "words": self.words.astype(np.float16)}
        for name, part in (("forest", self.forest), ("network", self.network)):
            arrays |= {f"{name} {field.name}": getattr(part, field.name) for field in fields(part)}
        np.savez_compressed(path, allow_pickle=False, **arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as arrays:
            forest = Forest(*(arrays[f"forest {field.name}"] for field in fields(Forest)))
            network = Network(*(arrays[f"network {field.name}"] for field in fields(Network)))
            return cls(arrays["names"].astype(np.float32), arrays["words"].astype(np.float32), forest, network)


@cache
def shipped_model() -> BodyModel:
    return BodyModel.load(WEIGHTS)


def _chances(log_odds: Floats) -> Floats:
    chances: Floats = 1 / (1 + np.exp(np.minimum(-log_odds, 30)))
    return chances
