"""Embeds goals, and remembers the latest."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray

from toolsearch.search.arrays import on_grid
from toolsearch.search.encoders.base import Encoder, Floats
from toolsearch.search.vector_cache import text_key

# By the whole process, so that about 10 MB serve one busy catalog as well as thousands of idle ones.
_REMEMBERED = 8192

_recent: OrderedDict[tuple[int, bytes], NDArray[np.float16]] = OrderedDict()  # Exact for rows on the grid.
_lock = threading.Lock()
_owners = count()


class GoalVectors:
    """Belongs to one index and its successors: shared, its speed would tell what others had searched for."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._owner = next(_owners)

    def of(self, texts: Sequence[str]) -> dict[str, Floats]:
        # By digest, so that an entry has one size and no goal's text is kept.
        keys = {text: (self._owner, text_key(text)) for text in texts}
        with _lock:
            found = {text: _recent[key] for text, key in keys.items() if key in _recent}
        if missing := [text for text in keys if text not in found]:
            rows = on_grid(self._encoder.embed_goals(missing))
            found |= {text: row.astype(np.float16) for text, row in zip(missing, rows, strict=True)}
        with _lock:
            for text, vector in found.items():
                _recent[keys[text]] = vector
                _recent.move_to_end(keys[text])
            while len(_recent) > _REMEMBERED:
                _recent.popitem(last=False)
        return {text: vector.astype(np.float32) for text, vector in found.items()}
