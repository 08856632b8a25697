"""Everything that is measured about one goal, before any of it is weighed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from toolsearch.search.arrays import Ints, Mask, best
from toolsearch.search.context import CONTEXT, NONSENSE, may_be_nonsense, meaning_context, other_subject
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
    "same_effect",
)
EXAMPLE_SIGNALS = ("examples_lead", "examples_blend", "nearest_example", "has_examples")
SIGNALS = (*WORD_SIGNALS, "meaning", *EXAMPLE_SIGNALS)
EVERY_WORD = SIGNALS.index("every_word")
SAME_EFFECT = SIGNALS.index("same_effect")
MEANING = SIGNALS.index("meaning")
# Each has weights of its own for the signals, which count as far as it holds. A brief goal is better judged by
# its meaning than by its few words, and examples can count for more when a function's rivals have them too.
SETTINGS = ("always", "brief", "taught")
BRIEF, TAUGHT = 1, 2

SHORTLIST = 40

_FOR_EACH_CLAUSE = 10
_BY_WORDS_ALONE = 4
_BM25_IN_SPREADS = 2.0  # What a unit of BM25 is worth in the first pass.
_EXAMPLES_HANDICAP = 2.5  # Any goal is about this many spreads closer to other goals than to a description.
_STAND_IN_RANK = 3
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
            closeness = self._closeness(vectors, self.yardstick.spread)
            first_pass += _with_examples(closeness, self.has_examples)
            eligible |= self.embedded.ready  # With no vector, only a word can find a function.
        if allowed is not None:
            eligible &= allowed
        passes = [
            (first_pass[0], count),
            (bm25[0], _BY_WORDS_ALONE),
            *zip(first_pass[1:], repeat(_FOR_EACH_CLAUSE)),
        ]
        candidates = self._shortlist(passes, eligible, named[:count])

        distinct = list({probe.word: probe for own in reversed(probes) for probe in own}.values())
        rows = {probe.word: row for row, probe in enumerate(distinct)}
        overlap = self.wording.overlap(distinct, candidates)
        says_nothing = [all(probe.word in FILLER or probe.word.isdigit() for probe in own) for own in probes]
        signals = np.zeros((len(SIGNALS), len(texts), len(candidates)), np.float32)
        signals[0] = bm25[:, candidates]
        rows_of_texts = [[rows[probe.word] for probe in own] for own in probes]
        signals[EVERY_WORD:SAME_EFFECT] = self.wording.coverage(overlap, rows_of_texts)
        signals[SAME_EFFECT] = [self.wording.same_effect(text, candidates) for text in texts]
        signals[EVERY_WORD, says_nothing] = 0
        signals[-1] = has_examples = self.has_examples[candidates]

        size = len(eligible) if allowed is None else int(np.count_nonzero(allowed))
        log_size = math.log1p(min(size, _LARGE_CATALOG))
        length = np.log1p([min(len(own), _LONG_GOAL_WORDS) for own in probes])
        context = np.zeros((len(CONTEXT), len(texts)), np.float32)
        context[:3] = length, says_nothing, [log_size] * len(texts)
        if closeness and vectors is not None and self.yardstick and len(candidates):
            background = self.yardstick.background(vectors)
            level = background.sum(axis=1, keepdims=True) / background.shape[1]
            background -= level
            views, blend, nearest = above = Closeness(*(each[:, candidates] - level for each in closeness))
            meaning = _with_examples(above, has_examples)
            signals[MEANING:-1] = views, meaning - views, blend - views, np.maximum(nearest - blend, 0)
            own_rows = self.embedded.rows[candidates]
            context[3:-2] = meaning_context(background, meaning, own_rows, log_size, self.yardstick)
            best_matches = overlap.found.max(axis=1)
            for row, own in enumerate(probes):
                matches = best_matches[rows_of_texts[row]].tolist()
                context[-2, row] = other_subject(own, matches, self.yardstick)
                if may_be_nonsense(own):
                    closest = float(level[row, 0] + max(background[row].max(), meaning[row].max()))
                    context[NONSENSE, row] = self.yardstick.nonsense(vectors[row], closest)

        settings = np.ones((len(SETTINGS), len(texts)), np.float32)
        settings[BRIEF] -= np.maximum(length, math.log1p(_BRIEF_GOAL_WORDS)) / math.log1p(_LONG_GOAL_WORDS)
        settings[TAUGHT] = has_examples.sum() / (len(candidates) or 1)
        evidence = Evidence(texts, candidates, signals, settings, context)
        return evidence, Workings(vectors, first_pass[0], distinct, overlap)

    def _closeness(self, vectors: Floats, spread: float) -> Closeness:
        """A function that is not embedded yet stands level with a good one that is, so its words decide."""
        closeness = self.embedded.closeness(vectors, spread)
        ready = self.embedded.ready
        if not ready.all():
            stand_in = np.sort(closeness.views[:, ready])[:, -_STAND_IN_RANK:][:, :1]
            for each in closeness:
                each[:, ~ready] = stand_in
        return closeness

    def _shortlist(self, passes: Sequence[tuple[Floats, int]], eligible: Mask, named: Sequence[int]) -> Ints:
        """The named functions, and so many of the best by each of some scores."""
        positions = eligible.nonzero()[0]
        if len(positions) > SHORTLIST:
            among = slice(None) if len(positions) == len(eligible) else positions
            tops = [best(scores[among], count, self.path_order[among]) for scores, count in passes]
            positions = positions[np.concatenate(tops)]
        chosen = np.array(list({*positions.tolist(), *named}), np.intp)
        return chosen.take(self.path_order[chosen].argsort())


def _with_examples(closeness: Closeness, has_examples: Floats) -> Floats:
    if closeness.blend is closeness.views:
        return closeness.views
    by_examples = np.maximum(closeness.blend, closeness.nearest) - _EXAMPLES_HANDICAP * has_examples
    closest: Floats = np.maximum(closeness.views, by_examples)
    return closest
