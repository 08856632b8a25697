"""The three fits that make `Weights`: ranking, the chance that anything fits, and the threshold on it."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from benchmarks.quality.cases import Case
from toolsearch.definitions.wire import DEFAULT_LIMIT
from toolsearch.search.arrays import sigmoid, softmax
from toolsearch.search.evaluation import NDCG_DEPTH, RECALL_DEPTH, Outcome
from toolsearch.search.evidence import SETTINGS, SHORTLIST, SIGNALS
from toolsearch.search.ranking import (
    Verdict,
    automatic_cut,
    fit_features,
    standings_of,
)
from toolsearch.search.weights import EMPTY_BELOW, FIT_FEATURES, Weights

RANKING_RIDGE, CHANCE_RIDGE = 1e-3, 2e-4
REWEIGHTINGS = 6
SOFTENING = 0.5  # Spreads scores over the scale, where the regression would put most next to 0 or 1.


def fit_ranking(sets: Sequence[Sequence[Case]], start: Weights, **moving: Collection[str]) -> Weights:
    """Softmax cross-entropy over each goal's shortlist, a term for each need. Only the weights named move."""
    rows = [row for cases in sets for row in _need_rows(cases)]
    design, right, rivals, share = map(np.array, zip(*rows, strict=True))
    share /= share.sum()
    weights = start.ranking.flatten()
    free = np.array([name in moving.get(setting, ()) for setting in SETTINGS for name in SIGNALS])
    given = design @ (weights * ~free) - 1e4 * ~(right | rivals)
    design = design[:, :, free] - design[:, :1, free]
    scale = design.std(axis=1).mean(axis=0) + 1e-2
    design /= scale
    flat = design.reshape(-1, len(scale))

    def slopes(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        logits = given + (flat @ weights).reshape(given.shape)
        chances, wanted = softmax(logits), softmax(logits - 1e4 * ~right)
        means = (chances[:, None] @ design)[:, 0]
        curve = (flat * (chances * share[:, None]).reshape(-1, 1)).T @ flat - (means.T * share) @ means
        return ((chances - wanted) * share[:, None]).ravel() @ flat, curve

    weights[free] = (_newton(slopes, len(scale), RANKING_RIDGE) / scale).round(2)
    return replace(start, ranking=weights.reshape(start.ranking.shape))


def fit_chance(
    groups: Sequence[tuple[Sequence[Case], float, float]], start: Weights, names: Collection[str]
) -> Weights:
    """Logistic regression of whether anything fits. A group says what its yes and its no cases weigh in all."""
    parts = [(_answerable(cases, start), yes) for cases, yes, _ in groups]
    parts += [
        ([case for case in cases if case.paths and not case.goal.expect], no) for cases, _, no in groups
    ]
    evidence = [case.evidence for part, _ in parts for case in part]
    fits = np.array([bool(case.goal.expect) for part, _ in parts for case in part])
    share = np.array([weight / len(part) for part, weight in parts for _ in part])
    free = np.isin(FIT_FEATURES, list(names))
    features = np.array([fit_features(own)[0, free] for own in evidence])
    mean, scale = features.mean(axis=0), features.std(axis=0) + 1e-3
    design = np.column_stack([(features - mean) / scale, np.ones(len(fits))])

    def slopes(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        chances = sigmoid(design @ weights)
        return ((chances - fits) * trusted) @ design, (
            design.T * (chances * (1 - chances) * trusted)
        ) @ design

    # A no that looks just like a yes often has an unlabelled fit, and is answered in any case: it counts less.
    trusted = share
    for _ in range(REWEIGHTINGS):
        found = _newton(slopes, design.shape[1], CHANCE_RIDGE)
        trusted = share * np.where(fits, 1, 2 * sigmoid(-design @ found))
    fit = np.zeros(len(FIT_FEATURES))
    fit[free] = (SOFTENING * found[:-1] / scale).round(2)
    return replace(start, fit=fit, bias=float(SOFTENING * found[-1] - fit[free] @ mean))


def fit_bias(sets: Sequence[tuple[Sequence[Case], float]], start: Weights, margin: float) -> Weights:
    """`margin` over the lowest at which no set has more than its allowed share of wrongly empty answers."""
    limits = []
    for cases, allowed in sets:
        if chances := sorted(Verdict.of(case.evidence, start).fit for case in _answerable(cases, start)):
            limits.append(chances[int(allowed * sum(bool(case.goal.expect) for case in cases))])
    shift = _logit(EMPTY_BELOW) - _logit(min(limits))
    return replace(start, bias=round(start.bias + shift + margin + 0.02, 2))


def _logit(chance: float) -> float:
    return math.log(chance / (1 - chance))


def outcome_of(case: Case, weights: Weights) -> Outcome:
    """What a search would give, before the limits on its output."""
    verdict = Verdict.of(case.evidence, weights)
    paths = dict(zip(case.evidence.candidates.tolist(), case.paths, strict=True))
    path_order = np.zeros(max(paths, default=0) + 1, np.intp)
    path_order[list(paths)] = range(len(paths))
    standings = standings_of([verdict], path_order)
    ranked = [paths[position] for position in [*case.named, *standings] if position in paths]
    answer = [*case.named, *(automatic_cut(standings, DEFAULT_LIMIT) if verdict.fits else [])]
    return Outcome(
        case.goal, _distinct(ranked, NDCG_DEPTH), _distinct([paths[p] for p in answer], DEFAULT_LIMIT)
    )


def _distinct(paths: list[str], most: int) -> list[str]:
    return list(dict.fromkeys(paths))[:most]


def _answerable(cases: Sequence[Case], weights: Weights) -> list[Case]:
    """Those that it would be wrong to answer with nothing."""
    outcomes = ((case, outcome_of(case, weights)) for case in cases if case.goal.expect and not case.named)
    return [case for case, outcome in outcomes if outcome.recall(outcome.ranked[:RECALL_DEPTH])]


def _need_rows(cases: Sequence[Case]) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray, float]]:
    """Functions that meet a goal's other needs are no rivals. Sets count about equally, but for the smallest."""
    for goal, evidence, paths, named in cases:
        if named or not paths:
            continue
        any_need = np.isin(paths, [path for need in goal.expect for path in need])
        kept = np.lexsort((-evidence.signals[:, 0].sum(axis=0), ~any_need))[:SHORTLIST]
        padding = (0, SHORTLIST - len(kept))
        signals = np.pad(evidence.signals[:, 0, kept].T, (padding, (0, 0)), "edge")
        design = np.hstack([setting * signals for setting in evidence.settings[:, 0]])
        for need in goal.expect:
            if (right := np.isin(paths, need)[kept]).any():
                share = 1 / len(goal.expect) / (len(cases) + 100)
                yield design, np.pad(right, padding), np.pad(~any_need[kept], padding), share


def _newton(
    slopes: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]], size: int, ridge: float
) -> np.ndarray:
    weights = np.zeros(size)
    for _ in range(30):
        gradient, curve = slopes(weights)
        step = np.linalg.solve(curve + ridge * np.eye(size), gradient + ridge * weights)
        weights -= step / max(1, 2 * np.abs(step).max())
        if np.abs(step).max() < 1e-3:
            break
    return weights
