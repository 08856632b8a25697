"""Measures a catalog against labelled goals, through the code that serves."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from rapidfuzz.process import extractOne

from toolsearch.definitions.entries import Function
from toolsearch.definitions.goals import Goal
from toolsearch.definitions.jsontext import Json
from toolsearch.definitions.wire import Options
from toolsearch.errors import ToolsearchError
from toolsearch.search.snapshot import Snapshot

RECALL_DEPTH = 5
NDCG_DEPTH = 10

_DEFAULT = Options(callers=["direct", "programmatic"])
_RANKED = _DEFAULT.model_copy(update={"min_score": 0, "limit": NDCG_DEPTH, "max_tokens": 10**9})
_MAX_FAULTS = 20


class Outcome(NamedTuple):
    goal: Goal
    ranked: Sequence[str]  # The first paths, with no cut.
    answer: Sequence[str]  # The paths of the default answer.
    tokens: int = 0
    seconds: float = 0

    def unmet(self, paths: Sequence[str]) -> list[list[str]]:
        return [need for need in self.goal.expect if set(need).isdisjoint(paths)]

    def recall(self, paths: Sequence[str]) -> float:
        return 1 - len(self.unmet(paths)) / len(self.goal.expect)

    @property
    def wrongly_empty(self) -> bool:
        """Empty, though a right function was among the first five."""
        return not self.answer and self.recall(self.ranked[:RECALL_DEPTH]) > 0

    @property
    def ndcg(self) -> float:
        """A need gains once, at the first path that meets it."""
        unmet = [len(self.unmet(self.ranked[:depth])) for depth in range(NDCG_DEPTH + 1)]
        gain = sum((unmet[rank] - unmet[rank + 1]) / math.log2(rank + 2) for rank in range(NDCG_DEPTH))
        return min(1, gain / sum(1 / math.log2(rank + 2) for rank in range(min(unmet[0], NDCG_DEPTH))))


def outcome_of(snapshot: Snapshot, goal: Goal) -> Outcome:
    started = time.perf_counter()
    answer = snapshot.answer("call_eval", {"goal": goal.goal}, _DEFAULT)
    seconds = time.perf_counter() - started
    ranked = snapshot.answer("call_eval", {"goal": goal.goal}, _RANKED)
    paths = ([function.path for function in each.functions] for each in (ranked, answer))
    return Outcome(goal, next(paths), next(paths), answer.tokens, seconds)


def summary_of(outcomes: Sequence[Outcome]) -> Json:
    """Shares are percentages, and None where no goal bears on them."""
    fit = [outcome for outcome in outcomes if outcome.goal.expect]
    no_fit = [outcome for outcome in outcomes if not outcome.goal.expect]
    median_ms, p99_ms = np.percentile([1000 * outcome.seconds for outcome in outcomes], [50, 99]).tolist()
    return {
        "goals": len(outcomes),
        "no_fit_goals": len(no_fit),
        "top1": _percent([own.recall(own.ranked[:1]) > 0 for own in fit]),
        "recall_at_5": _percent([own.recall(own.ranked[:RECALL_DEPTH]) for own in fit]),
        "ndcg_at_10": _percent([own.ndcg for own in fit]),
        "answer_recall": _percent([own.recall(own.answer) for own in fit]),
        "mean_functions": round(fmean(len(own.answer) for own in fit or no_fit), 2),
        "mean_tokens": round(fmean(own.tokens for own in fit or no_fit)),
        "wrongly_empty": _percent([own.wrongly_empty for own in fit]),
        "rightly_empty": _percent([not own.answer for own in no_fit]),
        "median_ms": round(median_ms, 2),
        "p99_ms": round(p99_ms, 2),
    }


def misses_of(outcomes: Sequence[Outcome]) -> list[Json]:
    """Goals with a need that the first five or the default answer leave unmet, and no-fit goals answered."""
    misses = []
    for own in outcomes:
        first = own.ranked[:RECALL_DEPTH]
        missing = own.unmet(own.answer) or own.unmet(first)
        if missing or (own.answer and not own.goal.expect):
            got = own.answer if own.unmet(own.answer) or not missing else first
            misses.append(
                {"line": own.goal.line, "goal": own.goal.goal, "missing": missing, "got": list(got)}
            )
    return misses


def require_known(goals: Sequence[Goal], functions: Sequence[Function], file: Path) -> None:
    """A path that no search can return would count as a miss for ever."""
    eager = {function.path: function.eager for function in functions}
    unknown = [(goal.line, p) for goal in goals for need in goal.expect for p in need if eager.get(p, True)]
    faults = []
    for line, path in unknown[:_MAX_FAULTS]:
        if path in eager:
            faults.append(f"{file}:{line}: {path!r} is eager, so it is always loaded and never searched for.")
        else:
            close = extractOne(path, list(eager), score_cutoff=80)
            hint = f" Did you mean {close[0]!r}?" if close else ""
            faults.append(f"{file}:{line}: {path!r} is not in the catalog.{hint}")
    if len(unknown) > _MAX_FAULTS:
        faults.append(f"And {len(unknown) - _MAX_FAULTS} more.")
    if faults:
        raise ToolsearchError("invalid_file", "\n".join(faults))


def with_examples(functions: Sequence[Function], goals: Sequence[Goal]) -> list[Function]:
    """Each goal becomes an example of every function that it expects."""
    taught = {function.path: dict.fromkeys(function.examples) for function in functions}
    for goal in goals:
        for path in (path for need in goal.expect for path in need):
            taught[path][goal.goal] = None
    return [replace(function, examples=tuple(taught[function.path])) for function in functions]


def _percent(values: Sequence[float]) -> float | None:
    return round(100 * fmean(values), 2) if values else None
