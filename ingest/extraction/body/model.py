"""Gives each block its chance of being body text. The model card is in docs/extraction.md."""

from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

from themecrawl.ingest.extraction.body.bags import name_bags, word_bags
from themecrawl.ingest.extraction.body.features import context_features, lexical_features, plain_features, table_of
from themecrawl.ingest.extraction.body.forest import Forest
from themecrawl.ingest.extraction.body.outline import Flags, Floats, Outline
from themecrawl.ingest.extraction.metadata import Metadata

WEIGHTS = Path(__file__).with_name("weights.npz")

_SURE = 0.9


@dataclass(frozen=True, slots=True)
class BodyModel:
    """Linear models of names and words feed a small forest; a larger one, which also sees what the small one
    made of each block's relatives, then judges the blocks that are still in question."""

    names: Floats
    words: Floats
    rough: Forest
    fine: Forest

    def chances(self, outline: Outline, metadata: Metadata) -> Floats:
        names, words = name_bags(outline).scores(self.names), word_bags(outline).scores(self.words)
        table = table_of(plain_features(outline, metadata) | lexical_features(outline, names, words))
        rough = self.rough.probabilities(table)
        chances = np.where(rough > _SURE, rough, 0)
        if (rows := in_question(rough) & (rough <= _SURE)).any():
            context = table_of(context_features(outline, rough))
            chances[rows] = self.fine.probabilities(np.hstack([table[rows], context[rows]]))
        return chances

    def save(self, path: Path) -> None:
        arrays = {"names": self.names.astype(np.float16), "words": self.words.astype(np.float16)}
        for stage, forest in (("rough", self.rough), ("fine", self.fine)):
            arrays |= {f"{stage} {part.name}": getattr(forest, part.name) for part in fields(Forest)}
        np.savez_compressed(path, allow_pickle=False, **arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as arrays:
            rough, fine = (
                Forest(*(arrays[f"{stage} {part.name}"] for part in fields(Forest))) for stage in ("rough", "fine")
            )
            return cls(arrays["names"].astype(float), arrays["words"].astype(float), rough, fine)


@cache
def shipped_model() -> BodyModel:
    return BodyModel.load(WEIGHTS)


def in_question(rough: Floats) -> Flags:
    """The blocks that the small forest does not rule out."""
    rows: Flags = rough >= 0.04 * rough.max()
    return rows
