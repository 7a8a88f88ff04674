import pytest

from tests.classify.themed import resources
from themecrawl import Settings, ThemecrawlError, predict, train
from themecrawl.classify.indexing import embeddings, vectors

MODEL = "Xenova/all-MiniLM-L6-v2"
pytest.importorskip("onnxruntime")


def test_embeddings_know_words_that_training_never_saw(library, monkeypatch):
    try:
        embeddings.embedder(MODEL)
    except ThemecrawlError as error:
        pytest.skip(str(error))
    library.add(resources(12, split="train"))
    train(library, Settings(embeddings=MODEL))
    best = [one.ranking[0].label for one in predict(library, ["Wimbledon", "electricity from nuclear power"])]
    assert best == ["Sport > Tennis", "Politics > Energy"]
    monkeypatch.setattr(vectors, "embedder", None)  # They are stored, so the model is not needed again.
    assert vectors.library_vectors(library, MODEL, library.numbers()).shape == (12, 384)


def test_a_folder_without_a_model_is_explained(library, tmp_path):
    library.add(resources(8))
    with pytest.raises(ThemecrawlError, match=r"has no model\.onnx"):
        train(library, Settings(embeddings=str(tmp_path)))
