"""Sentence embeddings on ONNX Runtime."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from themecrawl.classify.arrays import Array
from themecrawl.classify.indexing.documents import Readable
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.workers.progress import OnProgress, unwatched

if TYPE_CHECKING:
    from themecrawl.ingest.library import Library

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_TOKENS, _BATCH = 128, 16
_VECTOR = np.dtype("<f2")


def model_name(name: str) -> str:
    """The name under which a model is found again from any working directory."""
    if (folder := Path(name).expanduser()).is_dir():
        return str(folder.resolve())
    return MULTILINGUAL if name == "multilingual" else name


class Embedder:
    """A model with a tokenizer.json and a model.onnx, in a folder or on the Hugging Face hub."""

    def __init__(self, name: str) -> None:
        try:
            import onnxruntime
            from tokenizers import Padding, Tokenizer, Truncation
        except ImportError:
            raise ThemecrawlError("Embeddings need ONNX Runtime. Install themecrawl's embeddings extra.") from None
        graph, vocabulary = _file(name, "onnx/model.onnx", "model.onnx"), _file(name, "tokenizer.json")
        # Threads that spin while they wait are ruinous on a busy machine.
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            tokenizer = Tokenizer.from_file(vocabulary)
            self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # Neither library has an exception class of its own to catch.
            raise ThemecrawlError(f"Cannot load the embedding model {name}: {error}") from None
        tokenizer.truncation, tokenizer.padding = Truncation(_TOKENS), Padding()
        self._tokenizer = tokenizer.compile()

    def __call__(self, texts: Sequence[Readable]) -> Array:
        """For each text, the mean over its first tokens, at unit length."""
        openings = [" ".join(f"{text.title} {text.body[:2000]}".split()) for text in texts]
        order = np.argsort([len(opening) for opening in openings], kind="stable")
        batches = ([openings[row] for row in order[start : start + _BATCH]] for start in range(0, len(order), _BATCH))
        vectors = np.concatenate([self._embed(batch) for batch in batches])[np.argsort(order)]
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), _VECTOR)

    def _embed(self, texts: list[str]) -> Array:
        encoded = self._tokenizer.encode_batch(texts)
        ids, mask = np.array([one.ids for one in encoded]), np.array([one.attention_mask for one in encoded])
        offered = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        states = self._session.run(None, {wanted.name: offered[wanted.name] for wanted in self._session.get_inputs()})[
            0
        ]
        return np.asarray(states if states.ndim == 2 else (states * mask[:, :, None]).sum(axis=1))


@cache
def embedder(name: str) -> Embedder:
    return Embedder(name)


def library_vectors(
    library: "Library", name: str, numbers: Sequence[int], on_progress: OnProgress = unwatched
) -> Array:
    """The resources' embeddings. Each is computed once, and kept in the library."""
    from themecrawl.ingest.library import tokens
    from themecrawl.ingest.library.database import batches

    found: dict[int, bytes] = {}
    for batch in batches(numbers, 256):
        with library.reading() as connection:
            found |= tokens.load_vectors(connection, name, batch)
            missing = tokens.stored_texts(connection, [number for number in batch if number not in found])
        if missing:
            made = {text.number: row.tobytes() for text, row in zip(missing, embedder(name)(missing), strict=True)}
            with library.writing() as connection:
                tokens.store_vectors(connection, name, made)
            found |= made
        on_progress(len(found), len(numbers))
    return np.frombuffer(b"".join(found[number] for number in numbers), _VECTOR).reshape(len(numbers), -1)


def _file(name: str, *places: str) -> str:
    if (folder := Path(name)).is_dir():
        for place in places:
            if (folder / place).is_file():
                return str(folder / place)
        raise ThemecrawlError(f"{name} has no {places[-1]}. Name the folder of a model that was exported to ONNX.")
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(name, places[0])
        return cached if isinstance(cached, str) else hf_hub_download(name, places[0])
    except Exception as error:  # The hub's errors share no base class.
        raise ThemecrawlError(
            f"Cannot get {places[0]} of {name} ({type(error).__name__}). Name a folder, or a hub model with ONNX files."
        ) from None
