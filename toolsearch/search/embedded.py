"""The vectors of a catalog's functions, as far as they are embedded."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from toolsearch.search.arrays import Ints, cosines, lengths, offsets, on_grid
from toolsearch.search.encoders.base import Floats
from toolsearch.search.views import VIEWS

Vectors = Callable[[Sequence[str]], Mapping[str, Floats]]

_BATCH = 500
_VIEW_SHARES = np.array([[0.4], [0.6]], np.float32)


class Closeness(NamedTuple):
    """Cosines in spreads, each (texts, functions). For a function without examples the three are the same."""

    views: Floats
    blend: Floats  # With the direction of its views and examples together.
    nearest: Floats  # With the closest of them.


class Embedded:
    def __init__(
        self,
        dimensions: int,
        texts: dict[int, list[str]],
        vectors: Vectors,
        sources: Ints,
        previous: Self | None,
    ) -> None:
        """`texts` are of the functions that `previous` lacks; `sources` says where it has the others."""
        self.rows: Floats = np.zeros((len(sources), dimensions), np.float32)  # A weighted mean of the views.
        self._examples: dict[int, Floats] = {}
        self._pending: dict[int, list[str]] = {}
        if previous and len(previous.rows):
            previous.rows.take(sources, axis=0, out=self.rows, mode="clip")
            self.rows[sources < 0] = 0
            moved = {old: new for new, old in enumerate(sources.tolist())}
            self._examples = {moved[old]: rows for old, rows in previous._examples.items() if old in moved}
            texts = texts | {moved[old]: own for old, own in previous._pending.items() if old in moved}
        waiting = list(texts.items())
        for start in range(0, len(waiting), _BATCH):
            self._fetch(waiting[start : start + _BATCH], vectors)
        self.ready = np.vecdot(self.rows, self.rows) > 0
        self._pack_examples()
        self.nbytes = self.rows.nbytes + self._example_rows.nbytes + 200 * len(self._examples)
        self.nbytes += sum(200 + sum(map(len, own)) for own in self._pending.values())

    def closeness(self, goals: Floats, spread: float) -> Closeness:
        views = cosines(goals, self.rows) / spread
        if not self._examples:
            return Closeness(views, views, views)
        each, own = cosines(goals, self._example_rows) / spread, views[:, self._owners]
        blend, nearest = views.copy(), views.copy()
        blend[:, self._owners] = (own + np.add.reduceat(each, self._starts, axis=1)) / self._blend_lengths
        nearest[:, self._owners] = np.maximum(own, np.maximum.reduceat(each, self._starts, axis=1))
        return Closeness(views, blend, nearest)

    def view_cosine(self, goal: Floats, position: int) -> float:
        return float(self.rows[position] @ goal)

    def example_cosines(self, goal: Floats, position: int) -> Floats:
        """Empty until all of the function's examples are embedded."""
        found: Floats = np.vecdot(self._examples.get(position, self.rows[:0]), goal)
        return found[:0] if position in self._pending else found

    def _fetch(self, batch: list[tuple[int, list[str]]], vectors: Vectors) -> None:
        found = vectors(list(dict.fromkeys(text for _, own in batch for text in own)))
        views: dict[int, list[Floats]] = {}
        for position, own in batch:
            rows = [found[text] for text in own if text in found]
            if len(rows) < len(own):
                self._pending[position] = own
                if not all(text in found for text in own[:VIEWS]):
                    continue
            views[position] = rows[:VIEWS]
            if len(rows) > VIEWS:
                self._examples[position] = on_grid(np.array(rows[VIEWS:]))
        if views:
            self.rows[list(views)] = on_grid((np.array(list(views.values())) * _VIEW_SHARES).sum(axis=1))

    def _pack_examples(self) -> None:
        owners = sorted(self._examples)
        bounds = offsets(len(self._examples[owner]) for owner in owners)
        self._owners, self._starts = np.array(owners, np.intp), bounds[:-1]
        self._example_rows = np.concatenate([self.rows[:0], *(self._examples[owner] for owner in owners)])
        # Slices of the one array, so that no example is held twice.
        self._examples = dict(zip(owners, np.split(self._example_rows, bounds[1:-1]), strict=False))
        own = self.rows[self._owners]
        sums = np.array([rows.sum(axis=0) for rows in self._examples.values()], np.float32).reshape(own.shape)
        self._blend_lengths = lengths(own + sums) / lengths(own)
