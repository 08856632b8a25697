"""Presets and folders, run on ONNX Runtime from files that are prepared once."""

import ctypes
import shutil
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from toolsearch.definitions.text import well_formed
from toolsearch.search.encoders.base import FUNCTION_TOKENS, GOAL_TOKENS, Floats, mean_rows, usable_cores
from toolsearch.search.encoders.sources import TOKENIZER, Folder, Preset, cache_folder
from toolsearch.search.encoders.tokens import load_tokenizer, slim_tokenizer

FORMAT = 2  # Part of the id: raise it with any change to the prepared files or the vectors.
GRAPH = "graph.onnx"
PROBE = "probe.onnx"
TABLE = "table.npy"

# Someone waits for a goal. On a text so short, more threads would only wait for each other.
_GOAL_THREADS = 2


def open_model(name: str, source: Preset | Folder) -> "OnnxEncoder":
    """Prepares the model if its files are missing or damaged, in one process while any others wait."""
    folder = cache_folder() / "models" / f"onnx{FORMAT}-{source.fingerprint[:16]}"
    with suppress(Exception):
        return OnnxEncoder(name, folder)

    from filelock import FileLock

    lock = folder.with_suffix(".lock")
    try:
        lock.parent.mkdir(parents=True, exist_ok=True)
        lock.touch()
    except OSError as error:
        raise OSError(f"{error}; set TOOLSEARCH_CACHE_DIR to a folder that can be written") from error
    with FileLock(lock):
        with suppress(Exception):
            return OnnxEncoder(name, folder)
        _prepare(name, source, folder)
        return OnnxEncoder(name, folder)


def _prepare(name: str, source: Preset | Folder, folder: Path) -> None:
    from toolsearch.search.encoders.convert import convert
    from toolsearch.search.encoders.graph import overflow_probe

    print(f"Preparing the embedding model {name!r}, once, in {folder.parent}", file=sys.stderr)
    files = source.fetch()
    unfinished = folder.with_suffix(".partial")
    unfinished.mkdir(exist_ok=True)
    (unfinished / TOKENIZER).write_bytes(slim_tokenizer(files / TOKENIZER))
    (unfinished / PROBE).write_bytes(overflow_probe().SerializeToString())
    # Without VNNI, floats are quicker than integers that have a scale for each block.
    use_floats = source.precision == "int8-blocks" and _signed_weights_overflow(unfinished / PROBE)
    graph, table = convert(files, "float32" if use_floats else source.precision)
    (unfinished / GRAPH).write_bytes(graph.SerializeToString())
    np.save(unfinished / TABLE, table)
    shutil.rmtree(folder, ignore_errors=True)
    unfinished.rename(folder)


class OnnxEncoder:
    """Runs each text alone, without the GIL and without a lock.

    So a vector cannot depend on its batch, and no time goes to padding.
    """

    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        self.id = folder.name
        self._table = np.asarray(np.load(folder / TABLE, mmap_mode="r"))
        session_on = partial(_session, folder / GRAPH, _signed_weights_overflow(folder / PROBE))
        self._for_goals = session_on(min(_GOAL_THREADS, usable_cores()))
        # Functions take one core each, and most starts have none to embed.
        self._for_functions, self._opening = cache(session_on), threading.Lock()
        self._tokenizer = load_tokenizer(folder / TOKENIZER)
        self._inputs = [each.name for each in self._for_goals.get_inputs()]
        self._helpers = ThreadPoolExecutor(max(1, usable_cores() - 1), "clauses")
        self.dimensions = len(self._goal_vector(""))
        _return_freed_memory()

    def embed(self, texts: Sequence[str]) -> Floats:
        with self._opening:
            session = self._for_functions()
        return self._matrix([self._vector(session, text, FUNCTION_TOKENS) for text in texts])

    def embed_goals(self, texts: Sequence[str]) -> Floats:
        """The first text runs here, and the others beside it: a goal's clauses take about as long as it does."""
        others = [self._helpers.submit(self._goal_vector, text) for text in texts[1:]]
        rows = [self._goal_vector(text) for text in texts[:1]]
        # What no helper has begun is done here, from the far end, so a busy helper holds nothing up.
        late = [
            self._goal_vector(text) if other.cancel() else other.result()
            for text, other in zip(reversed(texts), reversed(others), strict=False)
        ]
        return self._matrix(rows + late[::-1])

    def word_vectors(self, words: Sequence[str]) -> Floats:
        # With the space, a word has the tokens that it has inside a sentence.
        spaced = (f" {well_formed(word)}" for word in words)
        return mean_rows(
            self._table, [self._tokenizer.encode(w, add_special_tokens=False).ids for w in spaced]
        )

    def _matrix(self, rows: list[Floats]) -> Floats:
        return np.array(rows, np.float32).reshape(len(rows), self.dimensions)

    def _goal_vector(self, text: str) -> Floats:
        return self._vector(self._for_goals, text, GOAL_TOKENS)

    def _vector(self, session: Any, text: str, most_tokens: int) -> Floats:
        tokens = self._tokenizer.encode(well_formed(text)).ids
        del tokens[most_tokens - 1 : -1]  # The end mark stays.
        ids = np.array([tokens], np.int64)
        feed: dict[str, Any]
        if self._inputs == ["tokens"]:
            feed = {"tokens": self._table[ids].astype(np.float32)}
        else:
            usual = {
                "input_ids": ids,
                "attention_mask": np.ones_like(ids),
                "token_type_ids": np.zeros_like(ids),
            }
            feed = {name: usual[name] for name in self._inputs}
        total: Floats = np.atleast_2d(session.run(None, feed)[0][0]).sum(axis=0)
        return total / np.linalg.norm(total)


def _session(path: Path, unsigned_weights: bool = False, threads: int = 1) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # A thread that spins is a little quicker on an idle machine, and twice as slow on a busy one.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.log_severity_level = 4  # Failures are raised; logging them too would print them twice.
    options.add_session_config_entry("session.x64quantprecision", str(int(unsigned_weights)))
    return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])


def _signed_weights_overflow(probe: Path) -> bool:
    """Without VNNI, x86 adds their products in 16 bits. Unsigned weights are right there, but slower."""
    session = _session(probe)
    ones = np.ones((1, 8, session.get_inputs()[0].shape[-1]), np.float32)
    return not np.allclose(session.run(None, {"tokens": ones})[0], 1, atol=0.01)


def _return_freed_memory() -> None:
    """Loading frees as much as it keeps, and glibc would hold on to it."""
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "malloc_trim"):
        libc.malloc_trim(0)
