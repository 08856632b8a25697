"""The vectors of a catalog's functions, as far as they are embedded."""

from collections.abc import Callable, Mapping, Sequence
from typing import Self

import numpy as np

from toolsearch.search.arrays import Ints, unit
from toolsearch.search.encoders.base import Floats

Vectors = Callable[[Sequence[str]], Mapping[str, Floats]]

_BATCH = 500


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
        self.views = np.zeros((len(sources), 2, dimensions), np.float32)
        self.ready = np.zeros(len(sources), bool)
        self._pending: dict[int, list[str]] = {}
        if previous:
            kept = (sources >= 0).nonzero()[0]
            self.views[kept], self.ready[kept] = previous.views[sources[kept]], previous.ready[sources[kept]]
            moved = zip(kept.tolist(), sources[kept].tolist(), strict=True)
            texts = texts | {new: previous._pending[old] for new, old in moved if old in previous._pending}
        waiting = list(texts.items())
        for start in range(0, len(waiting), _BATCH):
            batch = waiting[start : start + _BATCH]
            found = vectors(list(dict.fromkeys(text for _, own in batch for text in own)))
            for position, own in batch:
                if all(text in found for text in own):
                    self.views[position] = unit(np.array([found[text] for text in own[:2]]))
                    self.ready[position] = True
                else:
                    self._pending[position] = own
        self.nbytes = self.views.nbytes
