"""Any other model, through the `sentence-transformers` extra."""

import copy
import hashlib
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import Any

import numpy as np

from toolsearch.definitions.text import well_formed
from toolsearch.search.encoders.base import FUNCTION_TOKENS, GOAL_TOKENS, Floats, mean_rows


class TorchEncoder:
    def __init__(self, name: str, location: str, needed_because: str) -> None:
        if find_spec("sentence_transformers") is None:
            raise ImportError(f"{needed_because}, so it needs the sentence-transformers extra")
        import torch

        torch.set_num_threads(1)  # Embedding in the background must leave the other cores to searches.
        model = _load(location).float()
        self.name = name
        self.id = f"torch1-{_fingerprint(model)[:16]}"
        tables = [
            m.weight for m in model.modules() if isinstance(m, torch.nn.Embedding | torch.nn.EmbeddingBag)
        ]
        self._table = max(tables, key=len).detach().numpy()
        self._tokenizer = model.tokenizer
        self._encode_function = _cut_at(model, FUNCTION_TOKENS).encode_document
        self._encode_goal = _cut_at(model, GOAL_TOKENS).encode_query
        self.dimensions = len(_vector(self._encode_goal, ""))
        # A tokenizer stores its settings on first use, which must not happen on two threads at once.
        self.embed([""])
        self.word_vectors([""])

    def embed(self, texts: Sequence[str]) -> Floats:
        return self._vectors(self._encode_function, texts)

    def embed_goals(self, texts: Sequence[str]) -> Floats:
        return self._vectors(self._encode_goal, texts)

    def word_vectors(self, words: Sequence[str]) -> Floats:
        encoded = (
            self._tokenizer.encode(f" {well_formed(word)}", add_special_tokens=False) for word in words
        )
        return mean_rows(self._table, [getattr(tokens, "ids", tokens) for tokens in encoded])

    def _vectors(self, encode: Callable[..., Any], texts: Sequence[str]) -> Floats:
        return np.array([_vector(encode, text) for text in texts], np.float32).reshape(-1, self.dimensions)


def _vector(encode: Callable[..., Any], text: str) -> Any:
    """One text at a time, since padding changes a vector's last bits."""
    return encode(well_formed(text), normalize_embeddings=True, show_progress_bar=False)


def _load(location: str) -> Any:
    from sentence_transformers import SentenceTransformer

    try:
        return SentenceTransformer(location, device="cpu", local_files_only=True)
    except OSError:
        return SentenceTransformer(location, device="cpu")


def _cut_at(model: Any, most_tokens: int) -> Any:
    """A copy with a tokenizer of its own, which shares the weights."""
    clone = copy.deepcopy(model, {id(weight): weight for weight in model.parameters()})
    if model.max_seq_length != float("inf"):  # A static model has no limit, and none can be set.
        clone.max_seq_length = min(model.max_seq_length or most_tokens, most_tokens)
    return clone


def _fingerprint(model: Any) -> str:
    """By content, since a name on the hub can come to mean other weights."""
    pooling = [getattr(module, "pooling_mode", None) for module in model]
    digest = hashlib.sha256(repr((pooling, sorted(model.prompts.items()))).encode())
    for weight in model.parameters():
        digest.update(weight.detach().contiguous().numpy())
    return digest.hexdigest()
