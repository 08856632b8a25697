"""Refits a model's weights, and scores each set with weights that never saw it."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from benchmarks.quality.cases import (
    Case,
    cases_of,
    example_cases,
    gibberish_cases,
    small_catalog_cases,
    terse_cases,
)
from benchmarks.quality.fitting import fit_bias, fit_chance, fit_ranking, outcome_of
from benchmarks.quality.sets import ENGLISH, Set, family_of
from toolsearch.definitions.jsontext import Json
from toolsearch.search import weights as shipped
from toolsearch.search.context import CONTEXT
from toolsearch.search.encoders import Encoder
from toolsearch.search.evaluation import summary_of
from toolsearch.search.evidence import MEANING, SETTINGS, SIGNALS
from toolsearch.search.weights import FIT_FEATURES, Weights

_WORDS = ("bm25", "goal_covered", "name_covered", "arguments_covered", "same_effect")
# The signals that earn their place, with a model and with none.
RANKING, WORDS_RANKING = (*_WORDS, "meaning"), (*_WORDS, "description_covered")
BRIEF = ("bm25", "name_covered", "same_effect", "meaning")
CHANCE = ("goal_covered", "name_covered", *CONTEXT)
WRONGLY_EMPTY = 0.008
WRONGLY_EMPTY_TERSE = 0.02  # Those goals are as oblique as they could be made.
# In log odds, for goals unlike any here. The others have theirs from the terse goals that they cannot read.
MARGIN = {"default": 0.3}
OTHER_LANGUAGES = {"default": ("acebench_zh", "bfcl_static_ar2en")}  # Fitted on by the models that read them.
TERSE_CATALOG = "livemcpbench_steps"

_ZERO = Weights.of({key: {} for key in (*SETTINGS, "fit")} | {"bias": 0})


@dataclass(frozen=True)
class Material:
    model: str
    whole: dict[str, list[Case]]  # By set.
    small: dict[str, list[Case]]
    examples: list[list[Case]]
    terse: list[Case]
    gibberish: list[Case]

    @classmethod
    def of(cls, sets: Sequence[Set], encoder: Encoder | None) -> Self:
        return cls(
            encoder.name if encoder else "none",
            {own.name: cases_of(own.functions, own.goals, encoder) for own in sets},
            {own.name: list(small_catalog_cases(own, encoder)) for own in sets if own.name in ENGLISH},
            [
                cases
                for own in sets
                if own.name.endswith("+examples")
                for cases in example_cases(own, encoder)
            ],
            [case for own in sets if own.name == TERSE_CATALOG for case in terse_cases(own, encoder)],
            [case for own in sets if own.name == TERSE_CATALOG for case in gibberish_cases(own, encoder)],
        )

    @property
    def ranking(self) -> Sequence[str]:
        return WORDS_RANKING if self.model == "none" else RANKING

    def fit_ranking(self, left_out: str | None, signals: Sequence[str]) -> Weights:
        read = (*ENGLISH, *OTHER_LANGUAGES.get(self.model, ()))
        sets = [cases for name, cases in self.whole.items() if name in read and family_of(name) != left_out]
        sets.append([case for case in self.terse if case.goal.expect])
        return fit_ranking(sets, _ZERO, always=signals, brief=set(signals).intersection(BRIEF))

    def fit(self, left_out: str | None = None) -> Weights:
        """Only one family has examples, so the weights of examples are never scored on another."""
        weights = self.fit_ranking(left_out, self.ranking)
        # The set with examples has hardly a brief goal. Such goals lean on meaning, an example's included.
        brief = weights.ranking[SETTINGS.index("brief")]
        brief[SIGNALS.index("examples_lead")] = brief[MEANING]
        weights = fit_ranking(
            self.examples,
            weights,
            always=["examples_lead"],
            taught=set(SIGNALS) - {"every_word"},
        )
        small = [case for name, cases in self.small.items() if family_of(name) != left_out for case in cases]
        whole = [cases for name, cases in self.whole.items() if family_of(name) != left_out]
        english = [case for name in self.small if family_of(name) != left_out for case in self.whole[name]]
        groups = [(small, 1, 0.25), (self.terse, 1, 1), (english, 1.5, 0), (self.gibberish, 0, 1.5)]
        weights = fit_chance(groups, weights, CHANCE)
        allowed = [(cases, WRONGLY_EMPTY) for cases in (*whole, small)]
        return fit_bias([*allowed, (self.terse, WRONGLY_EMPTY_TERSE)], weights, MARGIN.get(self.model, 0))

    def left_out_scores(self) -> dict[str, Json]:
        fitted = {family: self.fit(family) for family in dict.fromkeys(map(family_of, self.whole))}
        return {name: self.score(name, fitted[family_of(name)]) for name in self.whole}

    def scores_without(self, signal: str) -> dict[str, Json]:
        """Of the ranking alone, left out."""
        signals = [name for name in self.ranking if name != signal]
        return {name: self.score(name, self.fit_ranking(family_of(name), signals)) for name in self.small}

    def score(self, name: str, weights: Weights) -> Json:
        return summary_of([outcome_of(case, weights) for case in self.whole[name]])


def save(model: str, weights: Weights) -> None:
    file = Path(shipped.__file__).with_suffix(".json")
    stated: Json = {
        setting: _named(SIGNALS, row) for setting, row in zip(SETTINGS, weights.ranking, strict=True)
    }
    stated["fit"] = _named(FIT_FEATURES, weights.fit)
    stated |= {"bias": weights.bias}
    file.write_text(json.dumps(json.loads(file.read_text()) | {model: stated}, indent=2) + "\n")


def _named(names: Sequence[str], values: Iterable[float]) -> dict[str, float]:
    return {name: float(value) for name, value in zip(names, values, strict=True) if value}
