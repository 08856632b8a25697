"""Embeds goals, and remembers the latest."""

import threading
from collections import OrderedDict
from collections.abc import Sequence

import numpy as np

from toolsearch.search.arrays import on_grid
from toolsearch.search.encoders.base import Encoder, Floats

_REMEMBERED = 128


class GoalVectors:
    """Belongs to one index and its successors: shared, its speed would tell what others had searched for."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._recent: OrderedDict[str, Floats] = OrderedDict()
        self._lock = threading.Lock()
        self.nbytes = _REMEMBERED * (4 * encoder.dimensions + 400)  # When it is full.

    def of(self, texts: Sequence[str]) -> dict[str, Floats]:
        with self._lock:
            found = {text: self._recent[text] for text in texts if text in self._recent}
        if missing := [text for text in dict.fromkeys(texts) if text not in found]:
            found.update(zip(missing, map(np.copy, on_grid(self._encoder.embed_goals(missing))), strict=True))
        with self._lock:
            for text, vector in found.items():
                self._recent[text] = vector
                self._recent.move_to_end(text)
            while len(self._recent) > _REMEMBERED:
                self._recent.popitem(last=False)
        return found
