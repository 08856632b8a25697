"""Presets and folders, run on ONNX Runtime from files that are prepared once."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from toolsearch.search.encoders.base import MAX_TOKENS, Floats, mean_rows
from toolsearch.search.encoders.sources import TOKENIZER, Folder, Preset, cache_folder

FORMAT = 1  # Raise it with any change to the prepared files or the vectors.


class OnnxEncoder:
    def __init__(self, name: str, source: Preset | Folder) -> None:
        self.name = name
        self.id = f"onnx{FORMAT}-{source.fingerprint()}"
        folder = cache_folder() / "models" / self.id
        if not folder.is_dir():
            _prepare(source, folder)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(folder / "graph.onnx", options, ["CPUExecutionProvider"])
        self._table = np.asarray(np.load(folder / "table.npy", mmap_mode="r"))
        self.dimensions: int = self._table.shape[1]
        tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        if hasattr(tokenizer, "compile"):
            tokenizer.padding = tokenizer.truncation = None
            tokenizer = tokenizer.compile()
        else:
            tokenizer.no_padding()
            tokenizer.no_truncation()
        self._tokenizer = tokenizer

    def embed(self, texts: Sequence[str]) -> Floats:
        vectors = np.empty((len(texts), self.dimensions), np.float32)
        for row, text in enumerate(texts):
            ids = self._tokenizer.encode(text).ids
            del ids[MAX_TOKENS - 1 : -1]
            vectors[row] = self._session.run(None, {"tokens": self._table[ids].astype(np.float32)[None]})[0]
        return vectors

    embed_goals = embed

    def word_vectors(self, words: Sequence[str]) -> Floats:
        encode = self._tokenizer.encode
        return mean_rows(self._table, [encode(f" {word}", add_special_tokens=False).ids for word in words])


def _prepare(source: Preset | Folder, folder: Path) -> None:
    """One process converts while the others wait. The folder appears whole or not at all."""
    from filelock import FileLock

    from toolsearch.search.encoders.convert import convert

    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if folder.is_dir():
            return
        partial = folder.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir()
        convert(source.fetch(), partial)
        partial.rename(folder)
