"""What ranking needs of an embedding model."""

import os
from collections.abc import Sequence
from itertools import chain
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

# How much of a text is read, counting the model's own start and end marks.
FUNCTION_TOKENS = 160
GOAL_TOKENS = 256


class Encoder(Protocol):
    """Safe to call from several threads. A text's row never depends on the other texts of a call."""

    name: str  # As the user chose it: `default`, `fast`, a folder or a hub name.
    id: str  # Changes whenever the vectors would, so that stored ones never mix.
    dimensions: int

    def embed(self, texts: Sequence[str]) -> Floats:
        """Unit rows for functions' texts, each cut at `FUNCTION_TOKENS`."""

    def embed_goals(self, texts: Sequence[str]) -> Floats:
        """Unit rows for goals, each cut at `GOAL_TOKENS`. Time grows with their total length."""

    def word_vectors(self, words: Sequence[str]) -> Floats:
        """Each word's mean row in the model's input table, not normalised. A look-up, with no inference."""


def mean_rows(table: NDArray[np.floating], token_ids: Sequence[Sequence[int]]) -> Floats:
    """For each list of ids, the mean of those rows of `table`; zeros for an empty list."""
    counts = np.fromiter(map(len, token_ids), np.intp, len(token_ids))
    rows = table[list(chain.from_iterable(token_ids))].astype(np.float32)
    means = np.zeros((len(counts), table.shape[1]), np.float32)
    filled = counts > 0
    starts = np.cumsum(counts) - counts
    means[filled] = np.add.reduceat(rows, starts[filled]) / counts[filled, None]
    return means


def usable_cores() -> int:
    """How many texts can run at once: an encoder takes one core for each."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
