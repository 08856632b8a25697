"""The word side of an index: how well a goal's words and a function's words cover each other."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from toolsearch.search.arrays import Ints, cosines, gather
from toolsearch.search.bags import FIELDS, Bags
from toolsearch.search.bm25 import Bm25
from toolsearch.search.encoders.base import Floats
from toolsearch.search.lexicon import EFFECTS, FILLER, effect_of
from toolsearch.search.probes import Probe, Prober
from toolsearch.search.spelling import Speller
from toolsearch.search.views import Fields
from toolsearch.search.yardstick import WORD_SCALE, Yardstick

# How much a match counts, by the best field that has the word. In the order of `Fields`.
REACH = np.array((1, 1, 0.5, 0.85, 0.6, 0.4), np.float32)
_SAME_WORD = 0.99
_RARITY = 1.5  # A function's word matters by this power of its IDF.
_COVERED = [Fields._fields.index(name) for name in ("name", "description", "arguments")]
# A set of fields is one byte, so both are tables over its values.
_HAS_FIELD = np.unpackbits(np.arange(2**FIELDS, dtype=np.uint8)[:, None], 1, FIELDS, "little")
_REACH_OF = (_HAS_FIELD * REACH).max(axis=1)
_COVERED_OF = _HAS_FIELD[:, _COVERED].T.astype(np.float32)
_AGREEMENT: Floats = np.pad(2 * np.eye(EFFECTS, dtype=np.float32) - 1, (1, 0))


class Overlap(NamedTuple):
    """Of some probes with some functions. Function `f` owns the entries `bounds[f]:bounds[f + 1]`."""

    weights: Floats  # (probes,)
    likeness: Floats  # (probes, entries), 0 to 1
    entries: Ints  # In `Bags`.
    bounds: Ints
    found: Floats  # (probes, functions): the best match, less for a minor field or a commoner word.


class Wording:
    def __init__(
        self, fields: Sequence[Fields], sources: Ints, yardstick: Yardstick | None, previous: Self | None
    ) -> None:
        self.bags: Bags = Bags.of(fields, sources, previous.bags if previous else None)
        self.bm25: Bm25 = Bm25(self.bags, previous.bm25 if previous else None)
        vocabulary = self.bags.vocabulary
        self._speller = Speller(vocabulary, self.bm25.terms)
        self._field_sets = np.packbits(self.bags.counts > 0, axis=1, bitorder="little").ravel()
        self._idf = self.bm25.idf[self.bm25.term_of_word]
        says_something = np.array([word not in FILLER and not word.isdigit() for word in vocabulary], bool)
        self._importance = np.where(says_something, (self._idf / self._idf.max(initial=0)) ** _RARITY, 1e-4)
        self._yardstick = yardstick
        self._rows: NDArray[np.int8] = self._word_rows(previous)
        self._effects: NDArray[np.int8] = np.zeros(len(sources), np.int8)
        self._effects[sources < 0] = [effect_of(own.name) for own in fields]
        if previous:
            self._effects[sources >= 0] = previous._effects[sources[sources >= 0]]
        self.nbytes = self.bags.nbytes + self.bm25.nbytes + self._field_sets.nbytes + self._rows.nbytes
        self.nbytes += 24 * len(vocabulary) + self._effects.nbytes

    def prober(self) -> Prober:
        return Prober(self.bm25, self._speller)

    def scores(self, probes: Sequence[Probe]) -> Floats:
        """Every function's BM25F score, on a scale that does not grow with the goal or the catalog."""
        weights: dict[int, float] = {}
        for probe in probes:
            for term, strength in probe.matches.items():
                # A rare synonym counts for no more than the word that was written.
                weight = strength**2 * min(1, probe.weight / float(self.bm25.idf[term]))
                weights[term] = max(weight, weights.get(term, 0))
        return self.bm25.scores(weights) / (sum(probe.weight**2 for probe in probes) ** 0.5 or 1)

    def same_effect(self, text: str, functions: Ints) -> Floats:
        """1 where a function reads, writes or removes as the text asks, -1 where it does not, 0 if unknown."""
        agreement: Floats = _AGREEMENT[effect_of(text)].take(self._effects[functions])
        return agreement

    def overlap(self, probes: Sequence[Probe], functions: Ints) -> Overlap:
        entries, bounds = gather(self.bags.starts, functions)
        words, word_of_entry = np.unique(self.bags.words[entries], return_inverse=True)
        likeness = self._likeness(probes, words)
        weights = np.array([probe.weight for probe in probes], np.float32)
        found = (likeness * np.sqrt(np.minimum(1, self._idf[words] / weights[:, None]))).take(
            word_of_entry, 1
        )
        found *= _REACH_OF.take(self._field_sets[entries])
        best = np.maximum.reduceat(found, bounds[:-1], axis=1)
        return Overlap(weights, likeness.take(word_of_entry, 1), entries, bounds, best)

    def coverage(self, overlap: Overlap, texts: Sequence[Sequence[int]]) -> Floats:
        """(5, texts, functions): whether a function has every word of a text, how much of the text it has,
        and how much of its name, description and arguments the text has. A text is the rows of its probes."""
        starts = overlap.bounds[:-1]
        importance = _COVERED_OF.take(self._field_sets[overlap.entries], 1)
        importance *= self._importance[self.bags.words[overlap.entries]]
        totals = np.add.reduceat(importance, starts, axis=1) + 1e-6
        has_word = np.maximum.reduceat(overlap.likeness, starts, axis=1) >= _SAME_WORD
        covered = np.zeros((2 + len(_COVERED), len(texts), len(starts)), np.float32)
        for text, rows in enumerate(texts):
            if rows:
                own = overlap.weights[rows]
                covered[0, text] = has_word[rows].all(axis=0)
                covered[1, text] = (overlap.found[rows] * (own / np.sqrt(own @ own))[:, None]).sum(axis=0)
                matched = overlap.likeness[rows].max(axis=0) * importance
                covered[2:, text] = np.add.reduceat(matched, starts, axis=1) / totals
        return covered

    def _likeness(self, probes: Sequence[Probe], words: NDArray[np.int32]) -> Floats:
        likeness = np.zeros((len(probes), len(words)), np.float32)
        if self._yardstick:
            own = self._yardstick.word_rows([probe.word for probe in probes]).astype(np.float32)
            likeness = (cosines(own, self._rows.take(words, 0).astype(np.float32)) / WORD_SCALE**2).clip(0, 1)
            likeness *= np.sqrt(likeness)
        rows = np.arange(len(probes)).repeat([len(probe.matches) for probe in probes] or 0)
        terms = np.array([term for probe in probes for term in probe.matches], np.intp)
        strengths = np.array([value for probe in probes for value in probe.matches.values()], np.float32)
        matches, columns = np.divmod(
            (terms[:, None] == self.bm25.term_of_word[words]).ravel().nonzero()[0], len(words)
        )
        likeness[rows[matches], columns] += strengths[matches] * (1 - likeness[rows[matches], columns])
        return likeness

    def _word_rows(self, previous: Self | None) -> NDArray[np.int8]:
        vocabulary = self.bags.vocabulary
        if not self._yardstick:
            return np.zeros((0, 0), np.int8)
        if not previous or not previous.bags.vocabulary:
            return self._yardstick.word_rows(vocabulary)
        before = {word: row for row, word in enumerate(previous.bags.vocabulary)}
        sources = np.array([before.get(word, -1) for word in vocabulary], np.intp)
        rows, new = previous._rows[sources], (sources < 0).nonzero()[0]
        rows[new] = self._yardstick.word_rows([vocabulary[row] for row in new])
        return rows
