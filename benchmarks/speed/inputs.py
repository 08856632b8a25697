"""Catalogs of any size and goals that never repeat, from the data folder's `sets/`."""

import itertools
import json
import random
from collections.abc import Iterator
from pathlib import Path

from toolsearch.definitions.entries import functions_of
from toolsearch.definitions.goals import read_goals
from toolsearch.definitions.jsontext import Json
from toolsearch.definitions.values import without

NAMESPACE_SIZE = 8
SHORT_WORDS = 15
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def brand(number: int) -> str:
    """A made-up word, a different one for each number below 343,000."""
    return "".join(_SYLLABLES[number // len(_SYLLABLES) ** place % len(_SYLLABLES)] for place in range(3))


class Inputs:
    def __init__(self, data: Path) -> None:
        chance = random.Random(0)
        by_name = {
            function.name: without(function.entry, "x-toolsearch", "defer_loading")
            for path in sorted(data.glob("sets/*/catalog.json"))
            for function in functions_of(json.loads(path.read_bytes())["tools"])
        }
        if not by_name:
            raise SystemExit(f"{data} has no sets/*/catalog.json.")
        self._pool = chance.sample(list(by_name.values()), len(by_name))
        labelled = [goal for path in sorted(data.glob("sets/*/*.jsonl")) for goal in read_goals(path)]
        chance.shuffle(labelled)
        english = {each.goal: len(each.expect) for each in labelled if each.goal.isascii()}
        short = [goal for goal, needs in english.items() if needs == 1 and len(goal.split()) <= SHORT_WORDS]
        self._goals = {
            "short": _never_repeating(short),
            "several": _never_repeating([goal for goal, needs in english.items() if needs > 1]),
        }

    def goals(self, count: int, kind: str = "short") -> list[str]:
        return list(itertools.islice(self._goals[kind], count))

    def catalog(self, size: int, start: int = 0) -> list[Json]:
        """Each is the start of any larger one, so their vectors are shared. No two texts are the same."""
        numbers = range(start, start + size)
        return [
            {
                "type": "namespace",
                "name": brand(group),
                "description": f"Functions of the {brand(group)} service.",
                "tools": [self._function(number) for number in members],
            }
            for group, members in itertools.groupby(numbers, lambda number: number // NAMESPACE_SIZE)
        ]

    def _function(self, number: int) -> Json:
        entry = self._pool[number % len(self._pool)]
        if number < len(self._pool):
            return entry
        return entry | {
            "description": f"In {brand(number // NAMESPACE_SIZE)}: {entry.get('description', '')}"
        }


def _never_repeating(goals: list[str]) -> Iterator[str]:
    yield from goals
    for number, goal in enumerate(itertools.cycle(goals)):
        yield f"{goal} #{number}"
