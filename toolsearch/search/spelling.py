"""Reads a word that a catalog does not have as one, or several, that it does."""

from collections.abc import Container, Iterable

from rapidfuzz.distance import OSA
from rapidfuzz.process import extract

from toolsearch.search.lexicon import FILLER
from toolsearch.search.text import is_unspaced, stem

_MIN_CHARS = 4
_FIRST_LETTER_FROM_CHARS = 7  # In a shorter word, a change there usually makes another word.
_TWO_EDITS_FROM_CHARS = 9
_MIN_PIECE_CHARS = 3


class Speller:
    def __init__(self, vocabulary: Iterable[str], terms: Container[str]) -> None:
        self._terms = terms
        # One slip leaves a word's first or last letter alone, so only those words are compared.
        self._by_first: dict[str, list[str]] = {}
        self._by_last: dict[str, list[str]] = {}
        for word in vocabulary:
            if len(word) >= _MIN_CHARS and word.isalpha():
                self._by_first.setdefault(word[0], []).append(word)
                self._by_last.setdefault(word[-1], []).append(word)

    def corrections(self, word: str) -> list[str]:
        if len(word) < _MIN_CHARS:
            return []
        choices = self._by_first.get(word[0], [])
        if len(word) >= _FIRST_LETTER_FROM_CHARS:
            choices = choices + self._by_last.get(word[-1], [])
        edits = 1 if len(word) < _TWO_EDITS_FROM_CHARS else 2
        found = [match[0] for match in extract(word, choices, scorer=OSA.distance, score_cutoff=edits)]
        if len(word) == _MIN_CHARS:  # With another letter, so short a word is usually another word.
            return [other for other in found if set(word) <= set(other)]
        return found

    def pieces(self, word: str) -> list[str]:
        """The fewest known words that it is run together from."""
        if len(word) < 2 * _MIN_PIECE_CHARS or is_unspaced(word):
            return []
        ways: dict[int, list[str]] = {0: []}
        for start in range(len(word)):
            for end in range(start + 2, len(word) + 1) if start in ways else ():
                if len(ways[start]) + 1 < len(ways.get(end, word)) and self._is_word(word[start:end]):
                    ways[end] = [*ways[start], word[start:end]]
        found = ways.get(len(word), [])
        return found if len(word) >= _MIN_PIECE_CHARS * len(found) else []

    def _is_word(self, piece: str) -> bool:
        return piece in FILLER or (len(piece) >= _MIN_PIECE_CHARS and stem(piece) in self._terms)
