"""What ranking needs of an embedding model."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


class Encoder(Protocol):
    """Safe to call from several threads. A text's row never depends on the other texts of a call."""

    name: str  # As the user chose it: `default`, `fast`, a folder or a hub name.
    id: str  # Changes whenever the vectors would, so that stored ones never mix.
    dimensions: int

    def embed(self, texts: Sequence[str]) -> Floats:
        """Unit rows for functions' texts, each cut at 160 tokens."""

    def embed_goals(self, texts: Sequence[str]) -> Floats:
        """Unit rows for goals, on the path of a request."""

    def word_vectors(self, words: Sequence[str]) -> Floats:
        """Each word's mean row in the model's input table, not normalised. A look-up, with no inference."""
