"""Look-ups by name, and filters, over the functions that one key may see."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from toolsearch.definitions.entries import CALLERS, Function, version_of
from toolsearch.definitions.jsontext import loads
from toolsearch.definitions.names import flat_names
from toolsearch.definitions.wire import Filters, Options

Mask = NDArray[np.bool_]


class Directory:
    """Positions count the deferred functions first, as the index does, and then the eager ones."""

    def __init__(self, functions: Sequence[Function]) -> None:
        self.deferred = [function for function in functions if not function.eager]
        self.functions = self.deferred + [function for function in functions if function.eager]
        self.positions = {function.path: position for position, function in enumerate(self.functions)}
        self._members: dict[str, list[int]] = {}
        for position, function in enumerate(self.functions):
            if function.namespace:
                self._members.setdefault(function.namespace.name, []).append(position)
        self._read_only = np.array([function.read_only for function in self.functions], dtype=bool)
        self._callable_by = {
            caller: np.array([caller in function.callers for function in self.functions], dtype=bool)
            for caller in CALLERS
        }

    @cached_property
    def flat_names(self) -> dict[str, str]:
        return flat_names(self.positions)

    @cached_property
    def _flat_positions(self) -> dict[str, int]:
        return {name: self.positions[path] for path, name in self.flat_names.items()}

    def find(self, name: str) -> int | None:
        """The position of a path or of a flat name."""
        position = self.positions.get(name)
        return self._flat_positions.get(name) if position is None and "." not in name else position

    def expand(self, names: Iterable[str]) -> list[int]:
        """The functions that `names` stand for, where a namespace stands for its members."""
        found: list[int] = []
        for name in dict.fromkeys(names):
            if name in self._members:
                found += self._members[name]
            elif (position := self.find(name)) is not None:
                found.append(position)
        return list(dict.fromkeys(found))

    def allowed(self, filters: Filters) -> Mask:
        mask = np.zeros(len(self.functions), dtype=bool)
        for caller in set(filters.callers):
            mask |= self._callable_by[caller]
        if filters.read_only:
            mask &= self._read_only
        if filters.namespaces is not None:
            mask &= self._mask(p for name in set(filters.namespaces) for p in self._members.get(name, ()))
        if filters.only is not None:
            mask &= self._mask(self.expand(filters.only))
        return mask

    def is_held(self, position: int, options: Options) -> bool:
        """Whether the conversation has loaded the function, and it has not been edited since."""
        if not options.loaded:
            return False
        function = self.functions[position]
        return any(
            name not in options.versions or options.versions[name] == version_of(loads(function.definition))
            for name in (function.path, self.flat_names[function.path])
            if name in options.loaded_names
        )

    def _mask(self, positions: Iterable[int]) -> Mask:
        mask = np.zeros(len(self.functions), dtype=bool)
        mask[list(positions)] = True
        return mask
