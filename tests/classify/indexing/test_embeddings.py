import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.classify.themed import resources
from themecrawl import Settings, ThemecrawlError, predict, train
from themecrawl.classify.indexing import vectors
from themecrawl.classify.indexing.embeddings import FORMAT_1_SUFFIX, MULTILINGUAL, embedder
from themecrawl.classify.indexing.texts import Text

MODEL = "Xenova/all-MiniLM-L6-v2"
pytest.importorskip("onnxruntime")


@pytest.fixture(scope="module")
def downloaded():
    from huggingface_hub import try_to_load_from_cache

    try:
        embedder(MODEL)
    except ThemecrawlError as error:
        pytest.skip(str(error))
    return Path(try_to_load_from_cache(MODEL, "tokenizer.json")).parent


@pytest.fixture
def variant(downloaded, tmp_path):
    """Makes a copy of the model with other sentence-transformers settings."""

    def make(settings):
        folder = tmp_path / str(len(list(tmp_path.iterdir())))
        (folder / "1_Pooling").mkdir(parents=True)
        shutil.copy(downloaded / "tokenizer.json", folder)
        (folder / "model.onnx").symlink_to((downloaded / "onnx" / "model.onnx").resolve())
        for name, content in settings.items():
            (folder / name).write_text(json.dumps(content))
        return str(folder)

    return make


def embedded(name, *texts):
    return embedder(name)([Text(body=text) for text in texts]).astype(float)


def test_embeddings_know_words_that_training_never_saw(downloaded, library, monkeypatch):
    library.add(resources(12, split="train"))
    train(library, Settings(embeddings=MODEL))
    best = [one.ranking[0].label for one in predict(library, ["Wimbledon", "electricity from nuclear power"])]
    assert best == ["Sport > Tennis", "Politics > Energy"]
    monkeypatch.setattr(vectors, "embedder", None)  # They are stored, so the model is not needed again.
    assert vectors.library_vectors(library, MODEL, library.numbers()).shape == (12, 384)


@pytest.mark.parametrize(
    ("pooling", "first_values"),
    [
        # What sentence-transformers 6.3 gives with sentence-transformers/all-MiniLM-L6-v2, at unit length.
        ({"pooling_mode_mean_tokens": True}, [-0.0629, 0.0793, -0.0089]),
        ({"pooling_mode_cls_token": True}, [-0.0548, 0.0767, -0.0055]),
        ({"pooling_mode": "max"}, [-0.0065, 0.0683, 0.0286]),
        ({"pooling_mode": "lasttoken"}, [-0.0554, 0.0458, -0.0412]),
    ],
)
def test_each_pooling_gives_the_vectors_of_sentence_transformers(variant, pooling, first_values):
    name = variant({"1_Pooling/config.json": pooling})
    found = embedded(name, "a longer text, so that the other is padded in its batch", "Wind turbines")
    assert found[1, :3] == pytest.approx(first_values, abs=5e-4)


def test_a_text_is_read_as_far_as_the_model_prescribes(variant):
    texts = ["news " * 150 + ending for ending in ("tennis " * 30, "opera " * 30)]
    short = variant({"sentence_bert_config.json": {"max_seq_length": 100}})
    assert not np.allclose(*embedded(MODEL, *texts), atol=0.01)
    assert np.allclose(*embedded(short, *texts), atol=1e-3)
    assert np.allclose(*embedded(MODEL + FORMAT_1_SUFFIX, *texts), atol=1e-3)


def test_a_step_that_onnx_alone_cannot_take_is_refused(variant):
    name = variant({"modules.json": [{"type": "sentence_transformers.models.Dense", "path": "2_Dense"}]})
    with pytest.raises(ThemecrawlError, match="a Dense module"):
        embedder(name)


def test_the_multilingual_model_gives_the_vectors_of_sentence_transformers():
    library = pytest.importorskip("sentence_transformers")
    wanted = library.SentenceTransformer(MULTILINGUAL).encode(["Windräder"], normalize_embeddings=True)
    assert embedded(MULTILINGUAL, "Windräder") == pytest.approx(wanted, abs=5e-4)


def test_a_folder_without_a_model_is_explained(library, tmp_path):
    library.add(resources(8))
    with pytest.raises(ThemecrawlError, match=r"has no model\.onnx|Cannot load the embedding model"):
        train(library, Settings(embeddings=str(tmp_path)))
