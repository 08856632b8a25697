"""Turns a goal's words into the catalog's terms."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from toolsearch.search.bm25 import Bm25
from toolsearch.search.lexicon import FILLER, VAGUE, long_forms, synonyms
from toolsearch.search.spelling import Speller
from toolsearch.search.text import stem, words_of

SYNONYM = 0.6
CORRECTION = 0.8

_VAGUE_WEIGHT = 0.3
_MAX_PROBES = 64
_MAX_RESPELLED = 16


class Probe(NamedTuple):
    word: str
    term: str
    weight: float  # Its IDF, or less if it is vague.
    matches: dict[int, float]  # The terms that stand for it, each with a strength up to 1.


class Prober:
    """For one search, so that the clauses of a goal share the work on its unknown words."""

    def __init__(self, bm25: Bm25, speller: Speller) -> None:
        self._bm25 = bm25
        self._speller = speller
        self._respelled: dict[str, tuple[list[str], list[str]]] = {}

    def probes(self, text: str) -> list[Probe]:
        """One for each distinct word that says something."""
        known = self._bm25.terms
        words = words_of(text)
        words += [a + b for a, b in pairwise(words) if a + b in self._bm25.stems and not FILLER & {a, b}]
        for long in dict.fromkeys(long_forms(text)):
            if all(stem(word) in known or word in FILLER for word in long.split()):
                words += long.split()
        terms = [self._bm25.stems.get(word) or stem(word) for word in words]
        only_filler = FILLER.issuperset(words)
        found: dict[str, Probe] = {}
        for position, (word, term) in enumerate(zip(words, terms, strict=True)):
            if (
                term in found
                or (word in FILLER and not only_filler)
                or (word.isdigit() and term not in known)
            ):
                continue
            similar = synonyms(terms, position)
            corrections, pieces = ([], []) if similar or term in known else self._respell(word)
            for piece in pieces:
                if piece not in FILLER:
                    found[stem(piece)] = self._probe(piece, stem(piece), (), 0)
            if corrections:
                found[term] = self._probe(word, term, [stem(other) for other in corrections], CORRECTION)
            elif not pieces:
                found[term] = self._probe(word, term, similar, SYNONYM)
        if len(found) > _MAX_PROBES:
            return sorted(found.values(), key=lambda probe: (not probe.matches, -probe.weight))[:_MAX_PROBES]
        return list(found.values())

    def _probe(self, word: str, term: str, others: Sequence[str], strength: float) -> Probe:
        known = self._bm25.terms
        matches = {known[other]: strength for other in others if other in known}
        weight = math.log1p((self._bm25.size + 0.5) / 1.5)  # An unknown word weighs as the rarest would.
        if term in known:
            weight, matches[known[term]] = float(self._bm25.idf[known[term]]), 1.0
        return Probe(word, term, weight * (_VAGUE_WEIGHT if word in VAGUE else 1), matches)

    def _respell(self, word: str) -> tuple[list[str], list[str]]:
        if word not in self._respelled and len(self._respelled) < _MAX_RESPELLED:
            corrections = self._speller.corrections(word)
            self._respelled[word] = corrections, [] if corrections else self._speller.pieces(word)
        return self._respelled.get(word, ([], []))
