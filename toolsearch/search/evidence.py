"""Everything that is measured about one goal, before any of it is weighed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from toolsearch.search.arrays import Ints, Mask, best
from toolsearch.search.embedded import Closeness, Embedded
from toolsearch.search.encoders.base import Floats
from toolsearch.search.lexicon import FILLER
from toolsearch.search.probes import Probe
from toolsearch.search.wording import Overlap, Wording
from toolsearch.search.yardstick import Yardstick

# Of a text and a function. Closeness is in the model's spreads, above the text's level with the background.
WORD_SIGNALS = (
    "bm25",
    "every_word",
    "goal_covered",
    "name_covered",
    "description_covered",
    "arguments_covered",
)
EXAMPLE_SIGNALS = ("examples_blend", "examples_lead", "nearest_example", "has_examples")
SIGNALS = (*WORD_SIGNALS, "meaning", *EXAMPLE_SIGNALS)
EVERY_WORD = SIGNALS.index("every_word")
MEANING = SIGNALS.index("meaning")
# Each has weights of its own for the signals, which count as far as it holds. A brief goal is better judged by
# its meaning than by its few words, and examples can count for more when a function's rivals have them too.
SETTINGS = ("always", "brief", "taught")
# Of a text and the catalog.
CONTEXT = (
    "length",
    "says_nothing",
    "size",
    "best_background",
    "near_background",
    "best_catalog",
    "near_catalog",
)

SHORTLIST = 40

_FOR_EACH_CLAUSE = 10
_BM25_IN_SPREADS = 2.0  # What a unit of BM25 is worth in the first pass.
_EXAMPLES_HANDICAP = 2.5  # Any goal is about this many spreads closer to other goals than to a description.
_STAND_IN_RANK = 3
_NEAR_BACKGROUND = 5
_BRIEF_GOAL_WORDS = 3
# Past these, a goal or a catalog gives no more cause to answer with nothing.
_LONG_GOAL_WORDS = 12
_LARGE_CATALOG = 120


@dataclass(frozen=True, slots=True)
class Evidence:
    texts: Sequence[str]  # The goal, and then its clauses.
    candidates: Ints  # In path order.
    signals: Floats  # (SIGNALS, texts, candidates)
    settings: Floats  # (SETTINGS, texts)
    context: Floats  # (CONTEXT, texts)


@dataclass(frozen=True, slots=True)
class Workings:
    """What else reasons, and the order past the shortlist, are drawn from."""

    vectors: Floats | None  # (texts, dimensions)
    first_pass: Floats  # (functions,), for the whole goal.
    probes: list[Probe]
    overlap: Overlap


@dataclass(frozen=True, slots=True)
class Gatherer:
    wording: Wording
    embedded: Embedded
    yardstick: Yardstick | None
    has_examples: Floats  # For each function: 0 with none, and towards 1 with many.
    path_order: Ints

    def gather(
        self,
        texts: Sequence[str],
        vectors: Floats | None,
        allowed: Mask | None,
        named: Sequence[int],
        count: int,
    ) -> tuple[Evidence, Workings]:
        """A first pass over all functions picks a shortlist, and only that is measured in full."""
        prober = self.wording.prober()
        probes = [prober.probes(text) for text in texts]
        bm25 = np.array([self.wording.scores(own) for own in probes])
        first_pass, eligible, closeness = _BM25_IN_SPREADS * bm25, bm25.max(axis=0) > 0, None
        if vectors is not None and self.yardstick:
            closeness = self._closeness(vectors)
            first_pass += self._with_examples(closeness, self.yardstick.spread)
            eligible |= self.embedded.ready  # With no vector, only a word can find a function.
        if allowed is not None:
            eligible &= allowed
        candidates = self._shortlist(first_pass, eligible, named, count)

        distinct = list({probe.word: probe for own in reversed(probes) for probe in own}.values())
        rows_of = {probe.word: row for row, probe in enumerate(distinct)}
        rows = [[rows_of[probe.word] for probe in own] for own in probes]
        overlap = self.wording.overlap(distinct, candidates)
        signals = np.zeros((len(SIGNALS), len(texts), len(candidates)), np.float32)
        signals[0] = bm25[:, candidates]
        signals[1:MEANING] = self.wording.coverage(overlap, rows)
        signals[-1] = self.has_examples[candidates]

        says_nothing = [all(probe.word in FILLER or probe.word.isdigit() for probe in own) for own in probes]
        size = len(eligible) if allowed is None else int(np.count_nonzero(allowed))
        context = np.zeros((len(CONTEXT), len(texts)), np.float32)
        context[:2] = [math.log1p(min(len(own), _LONG_GOAL_WORDS)) for own in probes], says_nothing
        signals[EVERY_WORD, says_nothing] = 0
        context[2] = math.log1p(min(size, _LARGE_CATALOG))
        if closeness and vectors is not None and self.yardstick and len(candidates):
            background = self.yardstick.background(vectors) / self.yardstick.spread
            level = background.mean(axis=1, keepdims=True)
            views, blend, nearest = (
                np.array([each[:, candidates] for each in closeness]) / self.yardstick.spread - level
            )
            lead = blend - views - _EXAMPLES_HANDICAP * signals[-1]
            signals[MEANING:-1] = views, blend - views, np.maximum(lead, 0), np.maximum(nearest - blend, 0)
            background -= level
            catalog = np.sort(np.maximum(views, nearest - _EXAMPLES_HANDICAP * signals[-1]))
            context[3:5] = background[:, -1], _top_mean(background, _NEAR_BACKGROUND)
            context[5:] = catalog[:, -1], _top_mean(catalog, min(size, SHORTLIST) // 4 or 1)

        settings = np.ones((len(SETTINGS), len(texts)), np.float32)
        settings[1] -= np.maximum(context[0], math.log1p(_BRIEF_GOAL_WORDS)) / math.log1p(_LONG_GOAL_WORDS)
        settings[2] = signals[-1, 0].sum() / (len(candidates) or 1)
        evidence = Evidence(texts, candidates, signals, settings, context)
        return evidence, Workings(vectors, first_pass[0], distinct, overlap)

    def _closeness(self, vectors: Floats) -> Closeness:
        """A function that is not embedded yet stands level with a good one that is, so its words decide."""
        closeness = self.embedded.closeness(vectors)
        ready = self.embedded.ready
        if not ready.all():
            stand_in = np.sort(closeness.views[:, ready])[:, -_STAND_IN_RANK:][:, :1]
            for each in closeness:
                each[:, ~ready] = stand_in
        return closeness

    def _with_examples(self, closeness: Closeness, spread: float) -> Floats:
        views = closeness.views / spread
        if closeness.blend is not closeness.views:
            by_examples = np.maximum(closeness.blend, closeness.nearest) / spread
            np.maximum(views, by_examples - _EXAMPLES_HANDICAP * self.has_examples, out=views)
        return views

    def _shortlist(self, first_pass: Floats, eligible: Mask, named: Sequence[int], count: int) -> Ints:
        positions = eligible.nonzero()[0]
        if len(positions) > count:
            order = self.path_order
            if len(positions) < len(eligible):
                first_pass, order = first_pass[:, positions], order[positions]
            tops = [
                best(own, _FOR_EACH_CLAUSE if text else count, order) for text, own in enumerate(first_pass)
            ]
            positions = positions[np.concatenate(tops)]
        chosen = np.array(list({*positions.tolist(), *named[:count]}), np.intp)
        return chosen.take(self.path_order[chosen].argsort())


def _top_mean(ascending: Floats, count: int) -> Floats:
    top = ascending[:, -count:]
    means: Floats = top.sum(axis=1) / top.shape[1]
    return means
