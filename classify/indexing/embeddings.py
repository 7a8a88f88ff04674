"""Sentence embeddings: by sentence-transformers or, for a model that was exported to ONNX, without PyTorch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from themecrawl.classify.arrays import Array
from themecrawl.classify.indexing.onnx_encoder import ONNX_FILES, OnnxEncoder, Recipe, graph_in
from themecrawl.classify.indexing.texts import Readable
from themecrawl.ingest.errors import ThemecrawlError

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
VECTOR = np.dtype("<f2")
FORMAT_1_SUFFIX = " (mean of 128 tokens)"
"""After a model's name: its vectors as classifiers of model format 1 learned them."""

_MOST_CHARACTERS = 100_000
"""More than any model reads."""
_WEIGHTS = "model*.safetensors"


def model_name(name: str) -> str:
    """The name under which a model is found again from any working directory."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        return str(folder.resolve())
    return MULTILINGUAL if name == "multilingual" else name


@dataclass(frozen=True, slots=True)
class Embedder:
    encode: Callable[[list[str]], Array]
    characters: int = _MOST_CHARACTERS

    def __call__(self, texts: Sequence[Readable]) -> Array:
        """A row of unit length for each text's title and body, of which the model reads as much as it can."""
        vectors = self.encode([" ".join(f"{text.title} {text.body[: self.characters]}".split()) for text in texts])
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12), VECTOR)


@cache
def embedder(name: str) -> Embedder:
    """For a folder, or a model on the Hugging Face hub."""
    if name.endswith(FORMAT_1_SUFFIX):
        name = name.removesuffix(FORMAT_1_SUFFIX)
        return Embedder(OnnxEncoder(name, _model_folder(name, ONNX_FILES), Recipe("mean", 128)), characters=2000)
    has_library = find_spec("sentence_transformers") is not None
    if has_library and any(_model_folder(name, ["*.json", _WEIGHTS]).glob(_WEIGHTS)):
        return Embedder(_sentence_transformer(name))
    folder = _model_folder(name, ONNX_FILES)
    if has_library and not graph_in(folder):
        return Embedder(_sentence_transformer(name))
    return Embedder(OnnxEncoder(name, folder))


def _model_folder(name: str, patterns: Sequence[str]) -> Path:
    """A model on the hub is downloaded once, and needs no network from then on."""
    if Path(name).is_dir():
        return Path(name)
    try:
        from huggingface_hub import snapshot_download
    except ImportError:
        raise ThemecrawlError("Embeddings need more packages. Install themecrawl's embeddings extra.") from None
    try:
        return Path(snapshot_download(name, allow_patterns=list(patterns)))
    except Exception as error:  # The hub's errors share no base class.
        raise ThemecrawlError(
            f"{name} is no folder, and cannot be fetched from the Hugging Face hub ({type(error).__name__}). "
            "Check the name and the network."
        ) from None


def _sentence_transformer(name: str) -> Callable[[list[str]], Array]:
    from sentence_transformers import SentenceTransformer
    from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()
    try:
        model = SentenceTransformer(name)
    except Exception as error:  # Its loaders share no exception class.
        raise ThemecrawlError(f"Cannot load the embedding model {name}: {error}") from None
    return partial(model.encode, show_progress_bar=False)
