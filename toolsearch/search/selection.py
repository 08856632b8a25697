"""Which of the functions found are sent: companions, the cap on a namespace, the budget and the limit."""

from collections import Counter
from collections.abc import Iterable, Sequence

from toolsearch.definitions.entries import Function
from toolsearch.definitions.jsontext import BYTES_PER_TOKEN
from toolsearch.definitions.limits import MAX_NAME_CHARS, MAX_PER_NAMESPACE
from toolsearch.definitions.wire import Options
from toolsearch.search.directory import Directory, Mask
from toolsearch.search.output import render_namespace, render_output

_ENVELOPE_BYTES = len(render_output("x" * MAX_NAME_CHARS, []))


class Selection:
    """Takes functions, best first, for as long as they fit."""

    def __init__(self, directory: Directory, searchable: Mask, options: Options, limit: int) -> None:
        self._directory = directory
        self._searchable = searchable
        self._options = options
        self._limit = limit
        self._free_bytes = options.max_tokens * BYTES_PER_TOKEN - _ENVELOPE_BYTES
        self._per_namespace: Counter[str] = Counter()
        self._seen: set[int] = set()
        self.chosen: list[int] = []
        self.required_by: dict[int, Function] = {}
        self.cut = 0

    def fill(self, asked_for: Sequence[int], ranked: Iterable[int]) -> None:
        """What was asked for by name goes ahead even of companions; a ranked hit's go ahead of the next hit."""
        self._take_with_companions(asked_for)
        best = asked_for[0] if asked_for else None
        for position in ranked:
            best = position if best is None else best
            self._take_with_companions([position])
        if best is not None and not self.chosen:
            self.chosen.append(best)  # It is loaded already, but an empty list would read as "nothing fits".

    def _take_with_companions(self, positions: Sequence[int]) -> None:
        queue = [position for position in positions if self._take(position)]
        for position in queue:
            function = self._directory.functions[position]
            for path in function.requires:
                companion = self._directory.positions.get(path)
                if companion is not None and self._searchable[companion] and self._take(companion):
                    self.required_by[companion] = function
                    queue.append(companion)

    def _take(self, position: int) -> bool:
        """Whether it is new here and the conversation will have it."""
        if position in self._seen:
            return False
        self._seen.add(position)
        if self._directory.is_held(position, self._options):
            return True
        if len(self.chosen) < self._limit and self._make_room(self._directory.functions[position]):
            self.chosen.append(position)
            return True
        self.cut += 1
        return False

    def _make_room(self, function: Function) -> bool:
        namespace = function.namespace
        siblings = self._per_namespace[namespace.name] if namespace else 0
        if siblings == MAX_PER_NAMESPACE:
            return False
        size = len(function.definition) + 1
        if self._options.flat:
            size += len(self._directory.flat_names[function.path]) - len(function.name)
        elif namespace and not siblings:
            size += len(render_namespace(namespace, []))
        if self.chosen and size > self._free_bytes:
            return False
        self._free_bytes -= size
        if namespace:
            self._per_namespace[namespace.name] += 1
        return True
