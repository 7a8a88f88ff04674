"""Gives each block its probability of being body text. The model card is in docs/methods/extraction.md."""

from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

from themecrawl.ingest.arrays import read_arrays, write_arrays
from themecrawl.ingest.extraction.body.bags import Vocabulary
from themecrawl.ingest.extraction.body.features import block_table, feature_names
from themecrawl.ingest.extraction.body.forest import Forest
from themecrawl.ingest.extraction.body.network_inputs import inputs_of
from themecrawl.ingest.extraction.body.outline import Floats, Outline, Table
from themecrawl.ingest.extraction.metadata.reading import Metadata
from themecrawl.ingest.network import Network, check_features

WEIGHTS = Path(__file__).with_name("weights.npz")

_DOUBT = 0.05
_BATCH = 12


@dataclass(frozen=True, slots=True)
class BodyModel:
    """Linear models of names and words feed a network. Where that has any doubt, a forest has an equal say."""

    names: Table
    words: Table
    forest: Forest
    network: Network

    def probabilities(self, outline: Outline, metadata: Metadata) -> Floats:
        table = block_table(Vocabulary.of(outline), metadata, self.names, self.words)
        probabilities = _probabilities(self._network_log_odds(table))
        doubted = ((probabilities > _DOUBT * probabilities.max()) & (probabilities < 1 - _DOUBT)).nonzero()[0]
        probabilities[doubted] = (probabilities[doubted] + _probabilities(self.forest.log_odds(table[doubted]))) / 2
        return probabilities

    def _network_log_odds(self, table: Table) -> Floats:
        """In small batches, since for one large product BLAS would wake its threads, at more than the product costs."""
        padded = table.take(np.arange(len(table) + -len(table) % _BATCH), axis=0, mode="clip")
        inputs = inputs_of(padded)
        log_odds = self.network.log_odds(inputs.reshape(-1, _BATCH, inputs.shape[1]))
        return log_odds.ravel()[: len(table)].astype(float)

    def save(self, path: Path) -> None:
        values = {
            "features": feature_names(self.names, self.words),
            "names": self.names.astype(np.float16),
            "words": self.words.astype(np.float16),
        }
        trees = {f"forest {field.name}": getattr(self.forest, field.name) for field in fields(Forest)}
        write_arrays(path, values | trees | self.network.arrays("network "), compressed=True)

    @classmethod
    def load(cls, path: Path) -> Self:
        """Raises `ThemecrawlError` if the weights were trained on other features."""
        values = read_arrays(path)
        names = values["names"].astype(np.float32)
        words = values["words"].astype(np.float32)
        check_features(values["features"], feature_names(names, words), "Run python -m training.body.")
        forest = Forest(*(values[f"forest {field.name}"] for field in fields(Forest)))
        return cls(names, words, forest, Network.from_arrays(values, "network "))


@cache
def shipped_model() -> BodyModel:
    return BodyModel.load(WEIGHTS)


def _probabilities(log_odds: Floats) -> Floats:
    probabilities: Floats = 1 / (1 + np.exp(np.minimum(-log_odds, 30)))
    return probabilities
