"""BM25F. Every score is worked out at index time, so a search only slices and adds."""

from collections.abc import Mapping
from typing import Self

import numpy as np

from toolsearch.search.arrays import offsets
from toolsearch.search.bags import Bags
from toolsearch.search.encoders.base import Floats
from toolsearch.search.text import stem

K1 = 1.2
B = 0.75
# In the order of `Fields`.
FIELD_WEIGHTS = (2.0, 1.5, 0.3, 1.0, 0.5, 0.5)
# How much a function makes a term common, by the field that has it. Words that a namespace's description or
# shared arguments repeat in every function must still tell apart the few functions that are about them.
FIELD_PRESENCE = (1.0, 1.0, 0.05, 1.0, 0.5, 0.5)


class Bm25:
    """Term `t` is held by the functions `holders[starts[t]:starts[t + 1]]`."""

    def __init__(self, bags: Bags, previous: Self | None = None) -> None:
        known = previous.stems if previous else {}
        self.stems: dict[str, str] = {word: known.get(word) or stem(word) for word in bags.vocabulary}
        self.terms = {term: number for number, term in enumerate(dict.fromkeys(self.stems.values()))}
        self.term_of_word = np.array([self.terms[term] for term in self.stems.values()], np.intp)
        self.size = len(bags.starts) - 1

        owners = bags.owners
        frequencies = np.zeros(len(owners))
        presence = np.zeros(len(owners))
        for weight, present, counts in zip(FIELD_WEIGHTS, FIELD_PRESENCE, bags.counts.T, strict=True):
            entries = counts.nonzero()[0]
            presence[entries] += present
            lengths = np.bincount(owners[entries], counts[entries], self.size)
            if len(entries):  # Functions that lack a field do not make it look long in those that have it.
                scale = weight / (1 - B + B * lengths / lengths[lengths > 0].mean())
                frequencies[entries] += counts[entries] * scale[owners[entries]]

        keys, posting = np.unique(self.term_of_word[bags.words] << 32 | owners, return_inverse=True)
        summed = np.bincount(posting, frequencies)
        holders = np.bincount(keys >> 32, minlength=len(self.terms))
        common = np.bincount(keys >> 32, np.bincount(posting, presence).clip(max=1), len(self.terms)).clip(
            min=1
        )
        self.idf = np.log1p((self.size - common + 0.5) / (common + 0.5)).astype(np.float32)
        self.starts = offsets(holders)
        self.holders = keys.astype(np.int32)
        self.gains = (self.idf.repeat(holders) * summed * (K1 + 1) / (summed + K1)).astype(np.float32)

    def scores(self, weights: Mapping[int, float]) -> Floats:
        """Every function's score, for terms and how much each counts."""
        found = np.zeros(self.size, np.float32)
        for term, weight in weights.items():
            postings = slice(self.starts[term], self.starts[term + 1])
            np.add.at(found, self.holders[postings], self.gains[postings] * weight)
        return found

    @property
    def nbytes(self) -> int:
        arrays = (self.term_of_word, self.idf, self.starts, self.holders, self.gains)
        return sum(array.nbytes for array in arrays) + 150 * len(self.stems)
