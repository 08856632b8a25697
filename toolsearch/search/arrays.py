"""Array helpers that ranking is built on."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from toolsearch.search.encoders.base import Floats

Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]

_GRID = 2**11


def on_grid(rows: Floats) -> Floats:
    """Rounds rows of at most unit length so that their dot products are exact in float32.

    A cosine then has the same bits in whatever order it is summed, so equal functions tie on any BLAS.
    """
    rounded: Floats = np.rint(rows * _GRID, dtype=np.float32)
    rounded /= _GRID
    return rounded


def lengths(rows: Floats) -> Floats:
    found: Floats = np.sqrt(np.square(rows).sum(axis=-1))
    return found


def cosines(probes: Floats, rows: Floats) -> Floats:
    """(probes, rows). Row by row, since a matrix product wakes BLAS threads that fight the encoder."""
    found: Floats = np.vecdot(rows[:, None], probes).T
    return np.ascontiguousarray(found)


def offsets(sizes: Iterable[int] | NDArray[Any]) -> Ints:
    """Where each run begins, and where the last one ends."""
    sizes = sizes if isinstance(sizes, np.ndarray) else np.fromiter(sizes, np.intp)
    starts = np.zeros(len(sizes) + 1, np.intp)
    np.cumsum(sizes, out=starts[1:])
    return starts


def gather(starts: Ints, runs: Ints) -> tuple[Ints, Ints]:
    """The items of the chosen runs, end to end, and their `offsets`."""
    first = starts[runs]
    sizes = starts[runs + 1] - first
    bounds = offsets(sizes)
    return np.arange(bounds[-1]) + (first - bounds[:-1]).repeat(sizes), bounds


def best(values: NDArray[Any], count: int, tie_order: Ints) -> Ints:
    """The positions of the highest values, best first."""
    if count < len(values):
        kept = (values >= np.partition(values, -count)[-count]).nonzero()[0]
    else:
        kept = np.arange(len(values))
    order: Ints = kept[np.lexsort((tie_order[kept], -values[kept]))[:count]]
    return order


def softmax(logits: NDArray[Any]) -> NDArray[Any]:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    shares: NDArray[Any] = odds / odds.sum(axis=-1, keepdims=True)
    return shares


def sigmoid(logits: NDArray[Any]) -> NDArray[Any]:
    chances: NDArray[Any] = (1 + np.tanh(logits / 2)) / 2
    return chances
