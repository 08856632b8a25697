"""Weighs the evidence, and decides which functions answer a search and in what order."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil
from operator import itemgetter
from typing import NamedTuple, Self

import numpy as np

from toolsearch.search.arrays import Ints, sigmoid, softmax
from toolsearch.search.context import NONSENSE
from toolsearch.search.evidence import BRIEF, EVERY_WORD, MEANING, Evidence
from toolsearch.search.lexicon import is_keywords
from toolsearch.search.weights import Weights

WEAK_BELOW = 0.5

_OWN_WORDS = 0.6  # A clause is ranked by this much of its own evidence; the rest is the whole goal's.
_CLAUSE_SHARE = 0.6
# These flatten the shares: a wrong first choice is commoner than the fitted odds say, most of all on few words.
_SURENESS = 0.7
_LESS_IF_BRIEF = 0.25
# The functions that have every word of a text may be sought by keyword, whatever they mean. So they have a share
# between them, beside what the weights give. It is small unless the text is nothing but keywords.
_KEYWORDS_SHARE, _REQUEST_SHARE = 3.0, 0.1
_MIN_SHARE = 0.033  # The automatic cut,
_OF_BEST_SHARE = 0.3  # or this much of the best share, if so many are alike that none has more.
_SCORE_SLOPE = 0.25  # A runner-up's score is the best one's, times its odds against the best to this power.


class Reason(NamedTuple):
    kind: str
    text: str


@dataclass(frozen=True, slots=True)
class Ranking:
    order: Ints  # Positions, best first.
    named: int  # How many at the head of `order` the goal called by name.
    weak: bool  # Answered, but in doubt.
    score: Callable[[int], float]
    reasons: Callable[[int], list[Reason]]


class Standing(NamedTuple):
    """Of one function. These sort best first."""

    follows: bool  # It is not the best for any need.
    doubt: float  # Its share of the answer, negated.
    path_order: int
    score: float


@dataclass(frozen=True, slots=True)
class Verdict:
    """On one goal."""

    evidence: Evidence
    shares: list[float]  # For each candidate, about the chance that it is the one wanted.
    scores: list[float]
    best_for: dict[int, int]  # From a candidate to the text whose need it meets best.
    fit: float  # The confidence that any function fits, 0 to 1.
    fits: bool

    @classmethod
    def of(cls, evidence: Evidence, weights: Weights) -> Self:
        if not len(evidence.candidates):
            return cls(evidence, [], [], {}, 0, fits=False)
        sureness = (_SURENESS - _LESS_IF_BRIEF * evidence.settings[BRIEF])[:, None]
        every_word = evidence.signals[EVERY_WORD]
        having = every_word.sum(axis=1, keepdims=True)
        each = softmax(logits_of(evidence, weights) * sureness)
        if having.any():
            share = [[_KEYWORDS_SHARE if is_keywords(text) else _REQUEST_SHARE] for text in evidence.texts]
            each += share * every_word / np.maximum(having, 1)
        winners = each.argmax(axis=1)  # Candidates are in path order, so the first of equals wins.
        fit = sigmoid((fit_features(evidence) * weights.fit).sum(axis=1) + weights.bias)
        if len(fit) > 2:  # Two subjects together are close to no background, even if nothing fits either.
            fit[0] = fit[1:].max()
        fit = np.maximum(fit, WEAK_BELOW * (having[:, 0] > 0))
        if evidence.context[NONSENSE, 0] and evidence.texts[0].istitle():  # A bare name looks made up too.
            fit[0] = max(fit[0], weights.empty_below)
        odds = each / each.max(axis=1, keepdims=True)
        scores = (fit[:, None] * odds ** (_SCORE_SLOPE / sureness)).max(axis=0)
        shares = each[0] + _CLAUSE_SHARE * each[1:].max(axis=0, initial=0)
        needs = [text for text in range(1, len(fit)) if fit[text] >= weights.empty_below]
        best_for = {int(shares.argmax()): 0} | {int(winners[text]): text for text in reversed(needs)}
        most = float(fit.max())
        return cls(evidence, shares.tolist(), scores.tolist(), best_for, most, most >= weights.empty_below)

    def share_of(self, position: int) -> float:
        return dict(zip(self.evidence.candidates.tolist(), self.shares, strict=True)).get(position, -1.0)


def logits_of(evidence: Evidence, weights: Weights) -> np.ndarray:
    """(texts, candidates). Rounded, so that the order of a sum does not part equal functions."""
    weighed = weights.ranking.T @ evidence.settings
    weighed[:MEANING] = np.maximum(weighed[:MEANING], 0)  # A shared word never counts against a function.
    own = (evidence.signals * weighed[:, :, None]).sum(axis=0)
    logits: np.ndarray = (_OWN_WORDS * own + (1 - _OWN_WORDS) * own[0]).round(4)
    return logits


def fit_features(evidence: Evidence) -> np.ndarray:
    """(texts, FIT_FEATURES)"""
    return np.concatenate([evidence.signals.max(axis=2), evidence.context]).T


def standings_of(verdicts: Sequence[Verdict], path_order: Ints) -> dict[int, Standing]:
    """Each candidate at its best over the goals, best first."""
    found: dict[int, Standing] = {}
    for verdict in verdicts:
        candidates = verdict.evidence.candidates
        rows = zip(
            candidates.tolist(), verdict.shares, path_order[candidates].tolist(), verdict.scores, strict=True
        )
        for candidate, (position, share, order, score) in enumerate(rows):
            standing = Standing(candidate not in verdict.best_for, -share, order, score)
            if position not in found or standing < found[position]:
                found[position] = standing
    return dict(sorted(found.items(), key=itemgetter(1)))


def automatic_cut(standings: dict[int, Standing], limit: int) -> list[int]:
    """Few when one function has nearly all of the chance, and up to `limit` when many share it.

    The more doubt that anything fits, the less room for runners-up: more of them would seldom help.
    """
    if not standings:
        return []
    _, doubts, _, scores = zip(*standings.values(), strict=True)
    room = ceil(limit * max(scores) / WEAK_BELOW)
    least = min(_MIN_SHARE, _OF_BEST_SHARE * -min(doubts))
    return [
        position
        for place, (position, own) in enumerate(standings.items())
        if not own.follows or (place < room and -own.doubt >= least)
    ][:limit]
