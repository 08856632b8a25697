"""Which requests a worker takes on. The rest are refused at once, so that no queue grows."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from toolsearch.api.settings import Settings
from toolsearch.errors import ToolsearchError


@dataclass(slots=True)
class Place:
    """What a request holds while it is under way."""

    tenant_id: int | None = None


class Admission:
    """Used from the event loop alone, so it needs no lock."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._taken = 0
        self._taken_by: Counter[int] = Counter()
        self._second = 0
        self._searches: Counter[str] = Counter()

    @contextmanager
    def place(self) -> Iterator[Place]:
        if self._taken >= self._settings.max_pending:
            raise ToolsearchError("overloaded", self._settings.past("max_pending", "The number of requests"))
        place = Place()
        self._taken += 1
        try:
            yield place
        finally:
            self._taken -= 1
            if place.tenant_id is not None:
                self._taken_by -= Counter([place.tenant_id])

    def assign(self, place: Place, tenant_id: int | None) -> None:
        """A tenant gets half of the places at most, so that it cannot shut the others out."""
        if tenant_id is None or place.tenant_id is not None:
            return
        if 2 * self._taken_by[tenant_id] >= self._settings.max_pending:
            message = self._settings.past("max_pending", "Twice the number of this tenant's requests")
            raise ToolsearchError("overloaded", message)
        place.tenant_id = tenant_id
        self._taken_by[tenant_id] += 1

    def count_search(self, key_id: str) -> None:
        if (second := int(time.monotonic())) != self._second:
            self._second = second
            self._searches.clear()
        self._searches[key_id] += 1
        if self._searches[key_id] > self._settings.max_searches_per_s:
            message = self._settings.past("max_searches_per_s", "This key's number of searches in a second")
            raise ToolsearchError("rate_limited", message)
