"""The shipped weights, on pages of our own."""

from dataclasses import replace

import numpy as np
import pytest

from tests.ingest.extraction.test_article import BODY, URL, paragraphs, story, teasers
from themecrawl import Page, ThemecrawlError
from themecrawl.ingest.arrays import read_arrays, write_arrays
from themecrawl.ingest.extraction.body.model import WEIGHTS, BodyModel, shipped_model
from themecrawl.ingest.extraction.body.outline import Outline
from themecrawl.ingest.extraction.body.verdict import CUT
from themecrawl.ingest.extraction.metadata.reading import read_metadata
from themecrawl.ingest.network import Network

CLUTTER = [
    '<div class="caption">The northern pier at dawn, seen from the lighthouse. Photo: Harbour News</div>',
    '<div class="newsletter"><p>Sign up for our newsletter and get the best stories in your inbox.</p></div>',
    '<div class="author-bio"><p>The author has covered the harbour for ten years. Follow her on Twitter.</p></div>',
    "<p><b>Read more:</b> <a href='/ferry'>The ferry is late again, and nobody knows why</a></p>",
]
COMMENT = '<div class="comment-body"><p>I never liked that pier, and I like the turbines even less.</p></div>'
PAGE = story(paragraphs(BODY[:2]) + CLUTTER[0] + paragraphs(BODY[2:]) + "".join(CLUTTER[1:]), COMMENT * 3 + teasers(3))


def scores(model):
    """The probabilities of the body's blocks, and those of all that follows or interrupts it."""
    page = Page(PAGE, URL)
    outline = Outline(page.layout)
    probabilities = model.probabilities(outline, read_metadata(page))
    is_body = np.isin(outline.texts, BODY)
    return probabilities[is_body], probabilities[~is_body & (outline.order > is_body.argmax())]


def test_the_model_is_sure_of_a_cluttered_page():
    body, clutter = scores(shipped_model())
    assert body.min() > 0.9
    assert clutter.max() < CUT


def test_every_part_of_the_model_counts_on_that_page():
    model = shipped_model()
    network = Network([weights[::-1] for weights in model.network.weights], model.network.biases)
    broken = [
        replace(model, names=-model.names),
        replace(model, words=-model.words),
        replace(model, network=network),
        replace(model, forest=replace(model.forest, leaves=-model.forest.leaves)),
    ]
    assert not any(body.min() > 0.9 and clutter.max() < CUT for body, clutter in map(scores, broken))


def test_weights_for_other_features_are_refused_on_loading(tmp_path):
    values = read_arrays(WEIGHTS)
    values["features"][3] = "weight"
    write_arrays(tmp_path / "weights.npz", values)
    with pytest.raises(ThemecrawlError, match="size, weight"):
        BodyModel.load(tmp_path / "weights.npz")
