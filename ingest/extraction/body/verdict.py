"""What the model makes of a page."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from themecrawl.ingest.extraction.body.hidden import hidden_extras
from themecrawl.ingest.extraction.body.model import BodyModel
from themecrawl.ingest.extraction.body.outline import Flags, Floats, Outline
from themecrawl.ingest.extraction.body.stories import first_story
from themecrawl.ingest.extraction.body.surroundings import headline_of
from themecrawl.ingest.extraction.metadata.reading import Metadata
from themecrawl.ingest.extraction.page import Page

CUT = 0.37


@dataclass(frozen=True)
class Verdict:
    outline: Outline
    probabilities: Floats
    """Each block's probability of being body text."""
    hidden: Flags | None = None
    """The blocks that are ruled out because no reader sees them."""

    @classmethod
    def on(cls, page: Page, metadata: Metadata, model: BodyModel) -> Self:
        """The page must have a block."""
        outline = first_story(Outline(page.layout), metadata)
        verdict = cls(outline, model.probabilities(outline, metadata))
        hidden = hidden_extras(outline, verdict.chosen, headline_of(outline, metadata), metadata)
        return cls(outline, verdict.probabilities * ~hidden, hidden) if hidden.any() else verdict

    @cached_property
    def chosen(self) -> Flags:
        """The bar is the best block's, as the question is which text is the body and not whether there is one."""
        chosen: Flags = self.probabilities > CUT * self.probabilities.max()
        return chosen

    @cached_property
    def mass(self) -> Floats:
        """How much body text each block is expected to hold."""
        return self.probabilities * self.outline.size

    @cached_property
    def confidence(self) -> float:
        """The F1 that the chosen blocks would score if the probabilities were right."""
        size, chosen, mass = self.outline.size, self.chosen, self.mass
        return float(2 * mass[chosen].sum() / (size[chosen].sum() + mass.sum()))

    def joined_by(self, votes: Flags) -> Self:
        """The verdict after hearing another extractor."""
        return replace(self, probabilities=0.55 * self.probabilities + 0.45 * votes)
