"""The fitted constants. `python -m benchmarks.quality SETS --refit` writes `weights.json`."""

import json
from dataclasses import dataclass, replace
from importlib.resources import files
from typing import Self

import numpy as np
from numpy.typing import NDArray

from toolsearch.definitions.jsontext import Json
from toolsearch.search.context import CONTEXT
from toolsearch.search.evidence import SETTINGS, SIGNALS

FIT_FEATURES = SIGNALS + CONTEXT  # Each signal at its highest over the candidates.

EMPTY_BELOW = 0.1  # The score under which nothing fits. Each model's fit is scaled to it.

_UNFITTED_EMPTY_BELOW = 0.05  # A model that nothing was fitted for answers in more cases of doubt.


@dataclass(frozen=True, slots=True)
class Weights:
    ranking: NDArray[np.float64]  # (SETTINGS, SIGNALS). They sum to a function's log odds against the others.
    fit: NDArray[np.float64]  # Over FIT_FEATURES: the log odds that any function fits.
    bias: float
    empty_below: float = EMPTY_BELOW

    @classmethod
    def of(cls, stated: Json) -> Self:
        ranking = np.array([[stated[setting].get(name, 0.0) for name in SIGNALS] for setting in SETTINGS])
        fit = np.array([stated["fit"].get(name, 0.0) for name in FIT_FEATURES])
        return cls(ranking, fit, stated["bias"])

    def never_empty(self) -> Self:
        return replace(self, empty_below=0)


_FITTED = {
    model: Weights.of(stated)
    for model, stated in json.loads(files(__package__).joinpath("weights.json").read_bytes()).items()
}


def weights_for(model: str) -> Weights:
    """Signals are in units of a model's own spread, so any other model can borrow a preset's weights."""
    return _FITTED.get(model) or replace(_FITTED["fast"], empty_below=_UNFITTED_EMPTY_BELOW)
