"""Turns a corpus into labelled blocks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from random import Random
from zlib import crc32

import numpy as np

from benchmarks.corpus import Gold, has_body
from themecrawl.ingest.extraction.body import second_opinion
from themecrawl.ingest.extraction.body.bags import Vocabulary
from themecrawl.ingest.extraction.body.outline import Floats, Outline
from themecrawl.ingest.extraction.metadata.reading import Metadata, read_metadata
from themecrawl.ingest.extraction.page import Page
from training.body.labels import Labels, from_snippets, from_text
from training.body.variants import plain_page, shortened

FOLDS = 5


@dataclass(frozen=True)
class LabelledPage:
    site: str
    vocabulary: Vocabulary
    metadata: Metadata
    labels: Labels
    weights: Floats
    is_real: bool

    @property
    def outline(self) -> Outline:
        return self.vocabulary.outline


def fold_of(site: str) -> int:
    """A site's pages, and the variants made from them, share a fold."""
    return crc32(site.encode()) % FOLDS


def examples_from(corpus: Iterable[tuple[Gold, bytes]]) -> Iterator[LabelledPage]:
    for gold, markup in corpus:
        page = Page(markup, gold["url"])
        if has_body(gold) and (example := _example(page, gold, is_real=True)):
            yield example
            if "text" in gold:
                for variant, body in _variants(page, example, Random(gold["id"])):
                    truth = {"site": gold["site"], "text": "\n".join(body)}
                    yield from filter(None, [_example(Page(variant, page.url), truth, is_real=False)])


def _variants(page: Page, example: LabelledPage, random: Random) -> Iterator[tuple[str, list[str]]]:
    is_body = example.labels.is_body
    if random.random() < 0.3:
        yield shortened(page, is_body, random)
    texts = [example.outline.texts[block] for block in np.flatnonzero(is_body & (example.outline.size > 80))]
    if len(texts) > 7:
        yield plain_page(texts[::2], texts[1::2], random)


def _example(page: Page, gold: Gold, is_real: bool) -> LabelledPage | None:
    if not page.layout.blocks:
        return None
    outline = Outline(page.layout)
    if "text" in gold:
        labels = from_text(outline, gold)
    else:
        votes = second_opinion.blocks_in(second_opinion.trafilatura_text(page.markup), outline)
        labels = from_snippets(outline, gold, votes)
    if labels is None:
        return None
    weights = _weights(outline, labels) * (1 if is_real else 0.3) * (0.6 if gold.get("set") == "wcxb" else 1)
    return LabelledPage(gold["site"], Vocabulary.of(outline), read_metadata(page), labels, weights, is_real)


def _weights(outline: Outline, labels: Labels) -> Floats:
    """Between what a block means for its page's F1, which is its share of the text, and one vote for each."""
    votes = (outline.size + 20) ** 0.6
    share = np.minimum(votes / votes[labels.is_body].sum() ** 0.8, 1.0)
    weights: Floats = 5 * share * labels.trust
    return weights
