"""Writes the sentence-transformers vectors that `tests/encoders` holds each preset to.

Run it from the repository's root, with the `sentence-transformers` extra: python -m scripts.reference_vectors
"""

import numpy as np

from tests.encoders.reference import CUTS, STORED, live_vectors
from toolsearch.search.encoders.sources import PRESETS

if __name__ == "__main__":
    vectors = {
        name: [live_vectors(preset.repository, cut) for cut in CUTS.values()]
        for name, preset in PRESETS.items()
    }
    np.savez(STORED, **{name: np.array(rows, np.float16) for name, rows in vectors.items()})
