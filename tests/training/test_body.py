from itertools import islice

import lightgbm
import numpy as np

from benchmarks.corpus import body_f1, saved_pages
from themecrawl import Page
from themecrawl.ingest.extraction.article import read_article
from themecrawl.ingest.extraction.body.model import BodyModel
from themecrawl.ingest.extraction.body.outline import Outline
from training.body.examples import examples_from
from training.body.fitting import FOREST, fit, forest_of
from training.body.labels import from_text


def test_numpy_evaluates_the_trees_as_lightgbm_does():
    table = np.random.default_rng(0).integers(0, 20, (600, 5)).astype(np.float32)
    settings = {"objective": "binary", "num_leaves": 32, "min_data_in_leaf": 3, "num_threads": 1, "verbose": -1}
    booster = lightgbm.train(settings, lightgbm.Dataset(table, table[:, 0] * table[:, 1] % 7 > 3), 20)
    assert np.allclose(forest_of(booster).log_odds(table), booster.predict(table, raw_score=True), atol=1e-5)


def test_gold_text_labels_its_own_blocks_and_not_a_pull_quote():
    first, second = (
        "The council has approved eleven turbines off the pier.",
        "Building is to begin in the coming spring.",
    )
    markup = f"<div><p>{first}</p><aside>{first[:35]}</aside><h2>Next</h2><p>{second}</p></div><p>Next</p>"
    labels = from_text(Outline(Page(markup).layout), {"text": f"{first}\nNext\n{second}"})
    assert labels.is_body.tolist() == [True, False, True, True, False]


def test_a_model_can_be_trained_saved_and_used(corpora, tmp_path, monkeypatch):
    monkeypatch.setitem(FOREST, "num_iterations", 40)
    monkeypatch.setattr("themecrawl.ingest.extraction.body.reading.UNSURE", 0)
    pages = list(islice(saved_pages(corpora / "articles/train"), 50))
    fit(list(examples_from(pages[:40])))[-1].save(tmp_path / "weights.npz")
    model = BodyModel.load(tmp_path / "weights.npz")
    scores = [body_f1(gold, read_article(Page(markup, gold["url"]), model=model).text) for gold, markup in pages[40:]]
    assert np.mean(scores) > 0.8
