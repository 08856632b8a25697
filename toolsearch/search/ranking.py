"""The result of a search."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from toolsearch.search.arrays import Ints


class Reason(NamedTuple):
    kind: str
    text: str


@dataclass(frozen=True)
class Ranking:
    order: Ints  # Positions, best first.
    named: int  # How many at the head of `order` the goal called by name.
    weak: bool  # Answered, but in doubt.
    score: Callable[[int], float]
    reasons: Callable[[int], list[Reason]]
