"""What is measured of a text and a whole catalog. It tells whether anything fits."""

import math
from collections.abc import Sequence

import numpy as np

from toolsearch.search.arrays import lengths
from toolsearch.search.encoders.base import Floats
from toolsearch.search.probes import Probe
from toolsearch.search.yardstick import Yardstick

WORD_CONTEXT = ("length", "says_nothing", "size")
MEANING_CONTEXT = (
    "best_background",
    "near_background",
    "best_catalog",
    "near_catalog",
    "near_for_size",
    "best_typicality",
    "typicality",
    "focus",  # How unevenly close the background is: a text about nothing is level with all of it.
    "kinship",  # Whether the same parts of the background are close to the text and to the closest function.
)
STRANGENESS = ("other_subject", "nonsense")
CONTEXT = WORD_CONTEXT + MEANING_CONTEXT + STRANGENESS
NONSENSE = CONTEXT.index("nonsense")

_NEAR_BACKGROUND = 5
_NEAR_CATALOG = 10
_HAS_WORD_FROM = 0.5


def meaning_context(
    background: Floats, meaning: Floats, rows: Floats, size: float, yardstick: Yardstick
) -> Sequence[Floats]:
    """MEANING_CONTEXT, from each text's closeness to the background and to the functions of `rows`."""
    winners = meaning.argmax(axis=1)
    theirs = yardstick.background(rows[winners])
    theirs -= theirs.sum(axis=1, keepdims=True) / theirs.shape[1]
    focus = lengths(background)
    kinship = np.vecdot(background, theirs) / (focus * lengths(theirs) + 1e-6)
    background, catalog = np.sort(background), np.sort(meaning)
    near = _top_mean(catalog, min(len(rows) // 4, _NEAR_CATALOG) or 1)
    typicality = yardstick.typicality(rows)
    return (
        background[:, -1],
        _top_mean(background, _NEAR_BACKGROUND),
        catalog[:, -1],
        near,
        near * size,
        typicality[winners],
        np.full(len(winners), typicality.sum() / len(rows)),
        focus / math.sqrt(background.shape[1]),
        kinship,
    )


def other_subject(probes: Sequence[Probe], best_matches: Sequence[float], yardstick: Yardstick) -> float:
    """The share of a text's words that name a subject of the background and are like no word of a function."""
    missing = (
        max(0, 1 - match / _HAS_WORD_FROM)
        for probe, match in zip(probes, best_matches, strict=True)
        if probe.term in yardstick.subjects
    )
    return sum(missing) / (len(probes) or 1)


def may_be_nonsense(probes: Sequence[Probe]) -> bool:
    """With no word of the catalog's, and no letter that the samples of nonsense lack."""
    return all(probe.word.isascii() and not probe.matches for probe in probes)


def _top_mean(ascending: Floats, count: int) -> Floats:
    top = ascending[:, -count:]
    means: Floats = top.sum(axis=1) / top.shape[1]
    return means
