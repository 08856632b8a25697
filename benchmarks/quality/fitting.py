"""Fits `Weights` to labelled evidence, and scores them on it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from benchmarks.quality.cases import Case
from toolsearch.search.arrays import sigmoid, softmax
from toolsearch.search.evaluation import NDCG_DEPTH, RECALL_DEPTH, Outcome
from toolsearch.search.evidence import CONTEXT, SHORTLIST, SIGNALS
from toolsearch.search.ranking import Verdict, automatic_cut, fit_features, logits_of, standings_of
from toolsearch.search.weights import Weights

_ANY_ORDER = np.arange(10**5)
RIDGE = 1e-3
WRONGLY_EMPTY = 0.004  # Allowed on any set that is fitted on, which leaves room for those that are not.


def fit_signals(sets: Sequence[Sequence[Case]], free: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Softmax cross-entropy over each goal's shortlist, one term for each need. Only `free` weights move."""
    rows = [row for cases in sets for row in _need_rows(cases)]
    signals, right, rivals, share = map(np.array, zip(*rows, strict=True))
    share /= share.sum()
    given = signals @ (start * ~free) - 1e4 * ~(right | rivals)
    signals = signals[:, :, free] - signals[:, :1, free]
    scale = signals.std(axis=1).mean(axis=0) + 1e-3
    signals /= scale
    flat = signals.reshape(-1, signals.shape[2])

    def slopes(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        logits = given + (flat @ weights).reshape(given.shape)
        chances, wanted = softmax(logits), softmax(logits - 1e4 * ~right)
        means = (chances[:, None] @ signals)[:, 0]
        curve = (flat * (chances * share[:, None]).reshape(-1, 1)).T @ flat - (means.T * share) @ means
        return ((chances - wanted) * share[:, None]).ravel() @ flat, curve

    weights = start.copy()
    weights[free] = _newton(slopes, len(scale)) / scale
    return weights


def fit_chance(sets: Sequence[Sequence[Case]], weights: Weights, free: np.ndarray) -> Weights:
    """Logistic regression of whether anything fits, on the whole goal's best function."""
    cases = [case for cases in sets for case in cases if case.paths]
    features = np.array(
        [fit_features(c.evidence, logits_of(c.evidence, weights).argmax(1))[0] for c in cases]
    )
    fits = np.array([bool(case.goal.expect) for case in cases])
    mean, scale = features[:, free].mean(axis=0), features[:, free].std(axis=0) + 1e-3
    design = np.column_stack([(features[:, free] - mean) / scale, np.ones(len(cases))])
    share = np.where(fits, 0.5 / fits.sum(), 0.5 / (~fits).sum())

    def slopes(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        chances = sigmoid(design @ weights)
        return ((chances - fits) * share) @ design, (design.T * (chances * (1 - chances) * share)) @ design

    *found, bias = _newton(slopes, design.shape[1])
    fit = np.zeros(len(SIGNALS + CONTEXT))
    fit[free] = found / scale
    return replace(weights, fit=fit, bias=float(bias - fit[free] @ mean))


def fit_threshold(sets: Sequence[Sequence[Case]], weights: Weights) -> Weights:
    """The highest that no set objects to."""
    highest = []
    for cases in sets:
        found = [
            c
            for c in cases
            if c.goal.expect and (o := outcome_of(c, weights)).recall(o.ranked[:RECALL_DEPTH])
        ]
        fits = sorted(Verdict.of(case.evidence, weights).fit for case in found)
        highest.append(fits[int(WRONGLY_EMPTY * len(cases))])
    return replace(weights, empty_below=min(highest))


def outcome_of(case: Case, weights: Weights) -> Outcome:
    """What a search would give, before the limits on its output."""
    verdict = Verdict.of(case.evidence, weights)
    paths = dict(zip(case.evidence.candidates.tolist(), case.paths, strict=True))
    standings = standings_of([verdict], _ANY_ORDER)
    answer = automatic_cut(standings, 8) if verdict.fits else []
    return Outcome(case.goal, [paths[p] for p in standings][:NDCG_DEPTH], [paths[p] for p in answer])


def _need_rows(cases: Sequence[Case]):
    """Functions that meet a goal's other needs are no rivals."""
    for goal, evidence, paths in cases:
        any_need = np.isin(paths, [path for need in goal.expect for path in need])
        kept = np.lexsort((-evidence.signals[:, 0].sum(axis=0), ~any_need))[:SHORTLIST]
        for need in goal.expect:
            right = np.isin(paths, need)[kept]
            if right.any():
                padding = (0, SHORTLIST - len(kept))
                signals = np.pad(evidence.signals[:, 0, kept].T, (padding, (0, 0)), "edge")
                # Sets count about equally, but for the smallest.
                share = 1 / len(goal.expect) / (len(cases) + 100)
                yield signals, np.pad(right, padding), np.pad(~any_need[kept], padding), share


def _newton(slopes: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]], size: int) -> np.ndarray:
    weights = np.zeros(size)
    for _ in range(30):
        gradient, curve = slopes(weights)
        step = np.linalg.solve(curve + RIDGE * np.eye(size), gradient + RIDGE * weights)
        weights -= step / max(1, 2 * np.abs(step).max())
        if np.abs(step).max() < 1e-3:
            break
    return weights
