"""The searchable form of a catalog."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from toolsearch.definitions.entries import Function
from toolsearch.search.arrays import Ints, Mask, best, cosines, softmax, unit
from toolsearch.search.bags import Bags
from toolsearch.search.bm25 import Bm25
from toolsearch.search.embedded import Embedded, Vectors
from toolsearch.search.encoders.base import Encoder
from toolsearch.search.named import Names
from toolsearch.search.ranking import Ranking, Reason
from toolsearch.search.text import spaced, stem, words_of
from toolsearch.search.views import Fields, texts_of


class Index:
    """Immutable, and safe to search from several threads."""

    def __init__(
        self,
        functions: Sequence[Function],
        encoder: Encoder | None,
        vectors: Vectors,
        previous: Self | None = None,
    ) -> None:
        self.functions = functions
        self.encoder = encoder
        if previous and previous.encoder is not encoder:
            previous = None
        sources = _sources(functions, previous.functions if previous else ())
        fields = {
            position: Fields.of(functions[position]) for position in (sources < 0).nonzero()[0].tolist()
        }
        self.bags: Bags = Bags.of(list(fields.values()), sources, previous.bags if previous else None)
        self.bm25: Bm25 = Bm25(self.bags, previous.bm25 if previous else None)
        self.names = Names(functions)
        self.path_order = np.argsort(sorted(range(len(functions)), key=lambda p: functions[p].path))
        texts = {position: texts_of(functions[position], own) for position, own in fields.items() if encoder}
        self.embedded: Embedded = Embedded(
            encoder.dimensions if encoder else 0,
            texts,
            vectors,
            sources,
            previous.embedded if previous else None,
        )
        self.nbytes = self.bags.nbytes + self.bm25.nbytes + self.names.nbytes + self.embedded.nbytes

    def rank(
        self, goals: Sequence[str], allowed: Mask | None, *, limit: int, min_score: float | None
    ) -> Ranking:
        named = [
            p for goal in goals for mention in self.names.find(goal, allowed)[0] for p in mention.positions
        ]
        named = list(dict.fromkeys(named))
        shares = np.zeros(len(self.functions))
        for goal in goals if self.functions else ():
            terms = [self.bm25.terms[term] for term in map(stem, words_of(goal)) if term in self.bm25.terms]
            signals = [(0.4, self.bm25.scores(terms))]
            if self.encoder:
                probe = unit(self.encoder.embed_goals([spaced(goal)]))
                signals += [(0.5 + view, cosines(probe, self.embedded.views[:, view])[0]) for view in (0, 1)]
            if any(signal.any() for _, signal in signals):
                shares += softmax(
                    np.sum([w * (s - s.mean()) / (s.std() + 1e-6) for w, s in signals], 0)
                ) / len(goals)
        if allowed is not None:
            shares[~allowed] = -1
        floor = max(0.03 * shares.max(initial=0), 1e-9) if min_score is None else min_score
        ranked = best(shares, limit if min_score is None else len(shares), self.path_order)
        order = named + [p for p in ranked[shares[ranked] >= floor].tolist() if p not in named]
        return Ranking(
            np.array(order, np.intp),
            len(named),
            False,
            lambda position: 1.0 if position in named else float(shares[position]),
            lambda position: [Reason("meaning", "Close to the goal.")],
        )


def _sources(functions: Sequence[Function], before: Sequence[Function]) -> Ints:
    """Where each function stood before, or -1 if it is new or edited."""
    positions = {function: position for position, function in enumerate(before)}
    return np.array([positions.get(function, -1) for function in functions], np.intp)
