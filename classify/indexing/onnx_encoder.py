"""Runs a sentence embedding model on ONNX Runtime, as its sentence-transformers settings prescribe."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import orjson

from themecrawl.classify.arrays import Array
from themecrawl.ingest.errors import ThemecrawlError

_GRAPHS = ("onnx/model.onnx", "model.onnx")
ONNX_FILES = ("*.json", *(f"{graph}*" for graph in _GRAPHS))
"""The patterns of all that is needed. A large model has its weights in model.onnx_data."""
_USUAL_TOKENS = 512
_TOKENS_A_BATCH = 2048
_POOLING_FLAGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_sqrt_len_tokens": "mean",  # the same at unit length
    "pooling_mode_lasttoken": "lasttoken",
    "pooling_mode_weightedmean_tokens": "weightedmean",
}


@dataclass(frozen=True, slots=True)
class Recipe:
    """How a text becomes one vector."""

    pooling: str
    tokens: int
    prompt: str = ""
    lower_case: bool = False

    @classmethod
    def of(cls, folder: Path) -> Self:
        """A model without settings is mean-pooled, as in sentence-transformers. Steps that we lack are refused."""
        modules = {module["type"].rpartition(".")[2]: module["path"] for module in _settings(folder / "modules.json")}
        pooling = _settings(folder / f"{modules.get('Pooling', '1_Pooling')}/config.json")
        flagged = [mode for flag, mode in _POOLING_FLAGS.items() if pooling.get(flag)]
        mode = str(pooling.get("pooling_mode") or " and ".join(flagged) or "mean")
        general = _settings(folder / "config_sentence_transformers.json")
        prompt = general.get("prompts", {}).get(general.get("default_prompt_name"), "")
        lacking = [f"a {module} module" for module in modules if module not in ("Transformer", "Pooling", "Normalize")]
        if mode not in ("mean", "cls", "max", "lasttoken"):
            lacking.append(f"{mode} pooling")
        if prompt and not pooling.get("include_prompt", True):
            lacking.append("a prompt that is not pooled")
        if lacking:
            raise ThemecrawlError(
                f"The embedding model has {lacking[0]}, which needs sentence-transformers and PyTorch weights. "
                "Install themecrawl's embeddings extra, and name the original model."
            )
        own = _settings(folder / "sentence_bert_config.json")
        return cls(mode, own.get("max_seq_length") or _longest_input(folder), prompt, own.get("do_lower_case", False))


class OnnxEncoder:
    """A model with a tokenizer.json and a model.onnx."""

    def __init__(self, name: str, folder: Path, recipe: Recipe | None = None) -> None:
        try:
            import onnxruntime
            import tokenizers  # noqa: F401
        except ImportError:
            raise ThemecrawlError("Embeddings need more packages. Install themecrawl's embeddings extra.") from None
        graph = graph_in(folder)
        if not graph:
            raise ThemecrawlError(
                f"{name} has no model.onnx. For a model with PyTorch weights, install themecrawl's embeddings extra."
            )
        self._recipe = recipe or Recipe.of(folder)
        vocabulary = _settings(folder / "tokenizer.json")
        if not vocabulary:
            raise ThemecrawlError(f"{name} has no tokenizer.json. Export the model with its tokenizer.")
        # Threads that spin while they wait are ruinous on a busy machine.
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            self._tokenizer = _tokenizer(vocabulary, self._recipe.tokens)
            self._session = onnxruntime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])
        except Exception as error:  # Neither library has an exception class of its own to catch.
            raise ThemecrawlError(f"Cannot load the embedding model {name}: {error}") from None

    def __call__(self, texts: list[str]) -> Array:
        texts = [self._recipe.prompt + text for text in texts]
        texts = [text.lower() for text in texts] if self._recipe.lower_case else texts
        tokens = [list(encoding.ids) for encoding in self._tokenizer.encode_batch(texts)]
        # Texts of like length share a batch, so that little of it is padding.
        order = np.argsort([len(ids) for ids in tokens], kind="stable")
        size = max(1, _TOKENS_A_BATCH // max(len(tokens[order[-1]]), 1))
        batches = ([tokens[row] for row in order[start : start + size]] for start in range(0, len(order), size))
        return np.concatenate([self._encode(batch) for batch in batches])[np.argsort(order)]

    def _encode(self, tokens: list[list[int]]) -> Array:
        lengths = np.array([len(ids) for ids in tokens])
        mask = np.arange(max(lengths.max(), 1)) < lengths[:, None]
        ids = np.zeros(mask.shape, np.int64)
        ids[mask] = np.concatenate(tokens)
        offered = {
            "input_ids": ids,
            "attention_mask": mask.astype(np.int64),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.indices(ids.shape, np.int64)[1],
        }
        inputs = {wanted.name: offered[wanted.name] for wanted in self._session.get_inputs()}
        states: Array = self._session.run(None, inputs)[0]
        return states if states.ndim == 2 else _pooled(states, mask, self._recipe.pooling)


def _pooled(states: Array, mask: Array, pooling: str) -> Array:
    match pooling:
        case "cls":
            return states[:, 0]
        case "lasttoken":
            return np.asarray(states[np.arange(len(states)), mask.sum(axis=1) - 1])
        case "max":
            return np.asarray(np.where(mask[:, :, None], states, -1e9).max(axis=1))
        case _:
            return np.asarray((states * mask[:, :, None]).sum(axis=1) / mask.sum(axis=1, keepdims=True).clip(1))


def graph_in(folder: Path) -> Path | None:
    return next((folder / place for place in _GRAPHS if (folder / place).is_file()), None)


def _settings(path: Path) -> Any:
    """The content of one of a model's JSON files; empty if it has no such file."""
    try:
        return orjson.loads(path.read_bytes()) if path.is_file() else {}
    except orjson.JSONDecodeError:
        raise ThemecrawlError(f"{path} is not JSON. Fetch or export the model again.") from None


def _longest_input(folder: Path) -> int:
    """In tokens. A tokenizer without a limit states a huge one."""
    positions = _settings(folder / "config.json").get("max_position_embeddings") or _USUAL_TOKENS
    return int(min(positions, _settings(folder / "tokenizer_config.json").get("model_max_length") or positions))


def _tokenizer(vocabulary: dict[str, Any], most_tokens: int) -> Any:
    from tokenizers import Tokenizer

    truncation = {"direction": "Right", "max_length": most_tokens, "strategy": "LongestFirst", "stride": 0}
    tokenizer: Any = Tokenizer.from_str(orjson.dumps(vocabulary | {"truncation": truncation, "padding": None}).decode())
    # tokenizers 1 has this further step. transformers still needs the version before it.
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
