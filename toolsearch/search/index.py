"""The searchable form of a catalog."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Self

import numpy as np

from toolsearch.definitions.entries import Function
from toolsearch.search.arrays import Ints, Mask, best
from toolsearch.search.embedded import Embedded, Vectors
from toolsearch.search.encoders.base import Encoder, Floats
from toolsearch.search.evidence import SHORTLIST, Evidence, Gatherer, Workings
from toolsearch.search.goal_texts import GoalTexts
from toolsearch.search.goal_vectors import GoalVectors
from toolsearch.search.named import Mention, Names, Reading
from toolsearch.search.needs import MAX_CLAUSES
from toolsearch.search.ranking import (
    WEAK_BELOW,
    Ranking,
    Reason,
    Standing,
    Verdict,
    automatic_cut,
    standings_of,
)
from toolsearch.search.reasons import reason_of, reasons_for
from toolsearch.search.views import Fields, texts_of
from toolsearch.search.weights import Weights, weights_for
from toolsearch.search.wording import Wording
from toolsearch.search.yardstick import yardstick_of


class Index:
    """Immutable, and safe to search from several threads. `previous` only makes it quicker to build."""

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
        before = previous._gatherer if previous else None
        yardstick = yardstick_of(encoder) if encoder else None
        sources = _sources(functions, previous.functions if previous else ())
        fields = {
            position: Fields.of(functions[position]) for position in (sources < 0).nonzero()[0].tolist()
        }
        if previous and before and np.array_equal(sources, np.arange(len(previous.functions))):
            self._names: Names = previous._names
            wording, path_order = before.wording, before.path_order
        else:
            self._names = Names(functions)
            wording = Wording(list(fields.values()), sources, yardstick, before.wording if before else None)
            path_order = np.argsort(
                sorted(range(len(functions)), key=lambda position: functions[position].path)
            )
        texts = {position: texts_of(functions[position], own) for position, own in fields.items() if encoder}
        dimensions = encoder.dimensions if encoder else 0
        embedded = Embedded(dimensions, texts, vectors, sources, before.embedded if before else None)
        counts = np.array([len(function.examples) for function in functions], np.float32)
        self._gatherer: Gatherer = Gatherer(wording, embedded, yardstick, counts / (counts + 2), path_order)
        self._goal_vectors: GoalVectors | None = (
            previous._goal_vectors if previous else GoalVectors(encoder) if encoder else None
        )
        self.nbytes = wording.nbytes + embedded.nbytes + self._names.nbytes + 17 * len(functions)

    def rank(
        self, goals: Sequence[str], allowed: Mask | None, *, limit: int, min_score: float | None
    ) -> Ranking:
        """Named functions, then the best for each need, then the rest, down to the cut or to `min_score`."""
        readings = [self._names.read(goal, allowed) for goal in goals]
        to_rank = [reading for reading in readings if reading.asks_more or min_score == 0]
        judged = [
            (Verdict.of(evidence, self._weights(evidence, workings)), workings)
            for evidence, workings in self.gather(to_rank, allowed, max(limit, SHORTLIST))
        ]
        verdicts = [verdict for verdict, _ in judged if verdict.fits or min_score is not None]
        standings = standings_of(verdicts, self._gatherer.path_order)
        named = self._in_turns([mention for reading in readings for mention in reading.mentions], standings)
        scores = {position: own.score for position, own in standings.items()} | dict.fromkeys(named, 1.0)
        if min_score is None:
            ranked = automatic_cut({p: own for p, own in standings.items() if p not in named}, limit)
        else:
            ranked = [
                position for position in standings if position not in named and scores[position] >= min_score
            ]
        scores |= zip(ranked, accumulate(map(scores.__getitem__, ranked), min), strict=True)  # Never rising.

        def reasons(position: int) -> list[Reason]:
            found = [reason_of(named[position])] if position in named else []
            for verdict, workings in sorted(judged, key=lambda own: -own[0].share_of(position))[:1]:
                found += reasons_for(self.functions[position], position, verdict, workings, self._gatherer)
            return found

        positions = np.array([*named, *ranked], np.intp)
        if min_score == 0 and verdicts:
            positions = np.concatenate(
                [positions, self._rest(positions, [own.first_pass for _, own in judged], allowed)]
            )
        weak = len(positions) > 0 and scores.get(int(positions[0]), 0) < WEAK_BELOW
        return Ranking(positions, len(named), weak, lambda position: scores.get(position, 0.0), reasons)

    def gather(
        self, readings: Sequence[Reading], allowed: Mask | None, count: int = SHORTLIST
    ) -> list[tuple[Evidence, Workings]]:
        """The evidence on each goal, with one call to the encoder for them all."""
        texts = [reading.texts(MAX_CLAUSES // len(readings)) for reading in readings]
        ready = self._gatherer.embedded.ready
        can_embed = (ready if allowed is None else ready & allowed).any()
        has_examples = bool(self._gatherer.has_examples.any(where=True if allowed is None else allowed))
        to_embed = [
            GoalTexts.of(own, has_examples=has_examples) if reading.asks_more and can_embed else None
            for own, reading in zip(texts, readings, strict=True)
        ]
        inputs = [text for goal in to_embed if goal for text in goal.whole + goal.clauses]
        vectors = self._goal_vectors.of(inputs) if self._goal_vectors else {}
        return [
            self._gatherer.gather(own, goal.vectors(vectors) if goal else None, allowed, reading.named, count)
            for own, goal, reading in zip(texts, to_embed, readings, strict=True)
        ]

    def _weights(self, evidence: Evidence, workings: Workings) -> Weights:
        if not self.encoder or workings.vectors is None:
            return weights_for("none")
        weights, ready = weights_for(self.encoder.name), self._gatherer.embedded.ready
        if ready[evidence.candidates].all():
            return weights
        return weights.never_empty()  # What fits may be among those whose meaning is not known yet.

    def _in_turns(self, mentions: Sequence[Mention], standings: dict[int, Standing]) -> dict[int, Mention]:
        """The named functions: the best for each name, before any second function of the same name."""
        places = {position: place for place, position in enumerate(standings)} if mentions else {}

        def place_of(position: int) -> tuple[int, str]:
            return places.get(position, len(places)), self.functions[position].path

        turns = [
            (turn, position, mention)
            for mention in mentions
            for turn, position in enumerate(sorted(mention.positions, key=place_of))
        ]
        return {position: mention for _, position, mention in sorted(turns, key=lambda own: own[0])}

    def _rest(self, taken: Ints, first_passes: Sequence[Floats], allowed: Mask | None) -> Ints:
        """What no shortlist held, by the first pass."""
        left = np.ones(len(self.functions), bool) if allowed is None else allowed.copy()
        left[taken] = False
        positions = left.nonzero()[0]
        first_pass = np.max([own[positions] for own in first_passes], axis=0)
        return positions.take(best(first_pass, len(positions), self._gatherer.path_order[positions]))


def _sources(functions: Sequence[Function], before: Sequence[Function]) -> Ints:
    """Where each function stood before, or -1 if it is new or edited."""
    positions = {function: position for position, function in enumerate(before)}
    return np.array([positions.get(function, -1) for function in functions], np.intp)
