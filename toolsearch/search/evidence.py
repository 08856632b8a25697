"""Everything that is measured about one goal, before any of it is weighed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from toolsearch.search.arrays import Ints, Mask, best
from toolsearch.search.embedded import Closeness, Embedded
from toolsearch.search.encoders.base import Floats
from toolsearch.search.probes import Probe
from toolsearch.search.wording import Overlap, Wording
from toolsearch.search.yardstick import Yardstick

# Of a text and a function.
SIGNALS = (
    "bm25",
    "goal_covered",
    "name_covered",
    "description_covered",
    "arguments_covered",
    "meaning",
    "examples_blend",
    "nearest_example",
    "has_examples",
)
# Of a text alone.
CONTEXT = ("bg1", "bg5", "bg20", "bgstd", "length", "unknown", "level", "size")

SHORTLIST = 40

_FOR_EACH_CLAUSE = 10
_BM25_PER_SPREAD = 2.0  # What a unit of BM25 is worth in the first pass, in units of meaning.
_STAND_IN_RANK = 3


@dataclass(frozen=True, slots=True)
class Evidence:
    texts: Sequence[str]  # The goal, and then its clauses.
    vectors: Floats | None
    candidates: Ints
    signals: Floats  # (SIGNALS, texts, candidates)
    context: Floats  # (CONTEXT, texts)
    first_pass: Floats  # (functions,), for the whole goal.
    probes: list[Probe]
    overlap: Overlap


@dataclass(frozen=True, slots=True)
class Gatherer:
    wording: Wording
    embedded: Embedded
    yardstick: Yardstick | None
    example_counts: Ints
    path_order: Ints

    def gather(
        self,
        texts: Sequence[str],
        vectors: Floats | None,
        allowed: Mask | None,
        named: Sequence[int],
        count: int,
    ) -> Evidence:
        """A first pass over all functions picks a shortlist, and only that is measured in full."""
        prober = self.wording.prober()
        probes = [prober.probes(text) for text in texts]
        bm25 = np.array([self.wording.scores(own) for own in probes])
        context = np.zeros((len(CONTEXT), len(texts)), np.float32)
        first_pass, closeness = _BM25_PER_SPREAD * bm25, None
        if vectors is not None and self.yardstick:
            background = self.yardstick.background(vectors) / self.yardstick.spread
            level = background.mean(axis=1)
            closeness = self._closeness(vectors)
            first_pass += np.maximum(closeness.views, closeness.blend) / self.yardstick.spread
            context[:4] = (
                background[:, 0] - level,
                background[:, :5].mean(1) - level,
                background[:, :20].mean(1) - level,
                background.std(1),
            )
            context[6] = level
        # With no vector, only a word can find a function.
        eligible = bm25.any(axis=0) | (self.embedded.ready if closeness else False)
        candidates = self._shortlist(
            first_pass, eligible if allowed is None else eligible & allowed, named, count
        )

        distinct = list({probe.word: probe for own in reversed(probes) for probe in own}.values())
        rows = {probe.word: row for row, probe in enumerate(distinct)}
        weights = np.array([probe.weight for probe in distinct], np.float32)
        overlap = self.wording.overlap(distinct, candidates)
        signals = np.zeros((len(SIGNALS), len(texts), len(candidates)), np.float32)
        signals[0] = bm25[:, candidates]
        signals[1:5] = self.wording.coverage(
            overlap, [[rows[p.word] for p in own] for own in probes], weights
        )
        if closeness and self.yardstick:
            views, blend, nearest = (each[:, candidates] / self.yardstick.spread for each in closeness)
            signals[5:8] = views - level[:, None], blend - views, np.maximum(nearest - blend, 0)
        signals[8] = 1 - 2 / (self.example_counts[candidates] + 2)
        context[4] = np.log1p([len(own) for own in probes])
        context[5] = [sum(not probe.matches for probe in own) / (len(own) or 1) for own in probes]
        context[7] = np.log(1 + (len(eligible) if allowed is None else allowed.sum()))
        return Evidence(texts, vectors, candidates, signals, context, first_pass[0], distinct, overlap)

    def _closeness(self, vectors: Floats) -> Closeness:
        """A function that is not embedded yet stands level with a good one that is, so its words decide."""
        closeness = self.embedded.closeness(vectors)
        ready = self.embedded.ready
        if not ready.all():
            stand_in = np.sort(closeness.views[:, ready])[:, -_STAND_IN_RANK:][:, :1]
            for each in closeness:
                each[:, ~ready] = stand_in
        return closeness

    def _shortlist(self, first_pass: Floats, eligible: Mask, named: Sequence[int], count: int) -> Ints:
        positions = eligible.nonzero()[0]
        if len(positions) > count:
            order = self.path_order
            if len(positions) < len(eligible):
                first_pass, order = first_pass[:, positions], order[positions]
            counts = [count] + [_FOR_EACH_CLAUSE] * (len(first_pass) - 1)
            positions = positions[np.concatenate([best(*pair, order) for pair in zip(first_pass, counts)])]
        chosen = np.array(list({*positions.tolist(), *named[:count]}), np.intp)
        return chosen.take(self.path_order[chosen].argsort())
