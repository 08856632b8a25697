"""What a model's vectors are measured against, so that a cosine means the same in every catalog.

`background.txt` holds model-written descriptions of functions from many fields. A goal that is much closer
to one of those than to anything in a catalog is probably meant for another catalog. `nonsense.txt` holds
made-up words, and a goal that is closest to those is meant for none.
"""

import threading
from collections import Counter
from collections.abc import Sequence
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from toolsearch.search.arrays import cosines, lengths, on_grid
from toolsearch.search.encoders.base import Encoder, Floats
from toolsearch.search.lexicon import ACTIONS, FILLER
from toolsearch.search.text import stem, words_of
from toolsearch.search.vector_cache import cached_vectors

WORD_SCALE = 256  # A word's unit vector is stored in bytes, at this length.

_BATCH = 2000
_MULTILINGUAL = ("default",)
_SUBJECT_USES = 4  # A word that more of the background has than this belongs to no one subject.
_lock = threading.Lock()
_yardsticks: dict[str, "Yardstick"] = {}


class Yardstick:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        texts, nonsense = _lines("background.txt"), _lines("nonsense.txt")
        vectors = cached_vectors(encoder, texts + nonsense)
        self._rows = on_grid(np.array([vectors[text] for text in texts]))
        pairs = cosines(self._rows, self._rows)[np.triu_indices(len(texts), 1)]
        self.spread = max(float(pairs.std()), 1e-3)  # Of the cosines of unrelated texts.
        self._centre = on_grid(self._rows.mean(axis=0))
        self._level = float(pairs.mean())
        self._mean_word = encoder.word_vectors(sorted(set(words_of(" ".join(texts))) - FILLER)).mean(axis=0)
        made_up = np.sum([vectors[text] for text in nonsense], axis=0)
        self._nonsense = on_grid(made_up / lengths(made_up))
        uses = Counter(term for text in texts for term in set(map(stem, words_of(text))))
        subjects = {term for term, count in uses.items() if count <= _SUBJECT_USES}
        self.subjects = frozenset(subjects.difference(map(stem, ACTIONS)))

    def background(self, rows: Floats) -> Floats:
        """(rows, descriptions): cosines in spreads."""
        return cosines(rows, self._rows) / np.float32(self.spread)

    def nonsense(self, goal: Floats, closest: float) -> float:
        """How much closer it is to made-up text than to the `closest` description, in spreads.

        Squared, since a name or another language is a little closer and only gibberish is much closer.
        """
        return max(0, float(goal @ self._nonsense) / self.spread - closest) ** 2

    def typicality(self, rows: Floats) -> Floats:
        """How many spreads closer functions are to any text than the background is. Style moves this."""
        found: Floats = (np.vecdot(rows, self._centre) - self._level) / self.spread
        return found * rows.any(axis=1)

    def word_rows(self, words: Sequence[str]) -> NDArray[np.int8]:
        """Zeros for what can only match exactly: numbers, filler, and scripts that the model cannot read."""
        rows = np.zeros((len(words), self._encoder.dimensions), np.int8)
        readable = [position for position, word in enumerate(words) if self._can_read(word)]
        for start in range(0, len(readable), _BATCH):
            batch = readable[start : start + _BATCH]
            centred = self._encoder.word_vectors([words[position] for position in batch]) - self._mean_word
            centred *= WORD_SCALE / (lengths(centred)[:, None] + 1e-9)
            rows[batch] = np.rint(centred).clip(-127, 127)
        return rows

    def _can_read(self, word: str) -> bool:
        if word.isascii():
            return word.isalpha() and word not in FILLER
        return self._encoder.name in _MULTILINGUAL


def _lines(name: str) -> list[str]:
    return files(__package__).joinpath(name).read_text("utf-8").splitlines()


def yardstick_of(encoder: Encoder) -> Yardstick:
    """One for each model. It holds nothing of any catalog."""
    with _lock:
        if encoder.id not in _yardsticks:
            _yardsticks[encoder.id] = Yardstick(encoder)
        return _yardsticks[encoder.id]
