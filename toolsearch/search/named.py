"""Finds the functions that a goal calls by name, or that have it as an example."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from toolsearch.definitions.entries import Function
from toolsearch.search.arrays import Mask
from toolsearch.search.lexicon import NAMING
from toolsearch.search.needs import clauses_of
from toolsearch.search.text import words_of

_IDENTIFIER = re.compile(r"[\w-]+(?:(?:[./]|::?)[\w-]+)*", re.ASCII)
_PATH_JOINT = re.compile(r"[./:]+|__+")
_LONGEST_PLAIN_WORD = 15
_MAX_PARTS = 4  # Of one path: namespaces and names may hold `__` themselves.


class Mention(NamedTuple):
    written: str
    positions: list[int]  # Several when namespaces share the name.
    is_example: bool = False  # The whole goal is one of their examples.


class Reading(NamedTuple):
    goal: str
    mentions: list[Mention]
    rest: str  # The goal without them.
    asks_more: bool

    @property
    def named(self) -> list[int]:
        return [position for mention in self.mentions for position in mention.positions]

    def texts(self, most_clauses: int) -> list[str]:
        """The goal, and then each part of it that may be a need of its own. A name has met its need."""
        beside_names = [self.rest] if self.rest != self.goal and self.asks_more else []
        return [self.goal, *(clauses_of(self.rest, most_clauses) or beside_names)]


class Names:
    def __init__(self, functions: Sequence[Function]) -> None:
        self._functions = functions
        self._by_name: dict[str, list[int]] = {}
        self._by_path: dict[str, list[int]] = {}
        self._by_example: dict[str, list[int]] = {}
        for position, function in enumerate(functions):
            for example in function.examples:
                self._by_example.setdefault(_example_key(example), []).append(position)
            self._by_name.setdefault(_key(function.name), []).append(position)
            if function.namespace:
                self._by_path.setdefault(_key(function.path), []).append(position)
        self.nbytes = 220 * (len(self._by_name) + len(self._by_path) + len(self._by_example))
        self.nbytes += sum(map(len, self._by_example))

    def read(self, goal: str, allowed: Mask | None) -> Reading:
        mentions: dict[str, list[Mention]] = {}

        def take(match: re.Match[str]) -> str:
            word = match[0].lower()
            if word.isalpha() and word not in self._by_name and word not in self._by_path:
                return match[0]  # As for most words.
            if match[0] not in mentions:
                mentions[match[0]] = list(self._mentions(match[0], allowed))
            return " " if mentions[match[0]] else match[0]

        rest = _IDENTIFIER.sub(take, goal)
        found = [mention for own in mentions.values() for mention in own]
        others = [word for word in dict.fromkeys(words_of(rest)) if word not in NAMING] if found else []
        asks_more = (
            not all(word in self._by_name for word in others) if found else any(map(str.isalnum, goal))
        )
        if not asks_more:  # In a list of names, a plain word is one more.
            found += (Mention(word, _within(self._by_name[word], allowed)) for word in others)
        if not found and (spelled := self._meant_by(goal.strip(), allowed)):  # As in "merge pull request".
            found.append(Mention(goal, spelled))
        if taught := _within(self._by_example.get(_example_key(goal), ()), allowed):
            found.append(Mention(goal, taught, is_example=True))
        return Reading(goal, found, rest, asks_more)

    def _mentions(self, identifier: str, allowed: Mask | None) -> Iterator[Mention]:
        """The longest runs of parts that name something, as in `mcp__git__log` or `get_tag/list_tags`."""
        parts = _PATH_JOINT.split(identifier)
        start = 0
        while start < len(parts):
            for end in range(min(start + _MAX_PARTS, len(parts)), start, -1):
                written = ".".join(parts[start:end])
                if positions := self._meant_by(written, allowed):
                    yield Mention(written, positions)
                    break
            start = end

    def _meant_by(self, written: str, allowed: Mask | None) -> list[int]:
        key = _key(written)
        paths, names = self._by_path.get(key, []), self._by_name.get(key, [])
        if not paths and not names:
            return []
        if len(key) <= _LONGEST_PLAIN_WORD and len(words_of(written)) < 2:
            # What may be a plain word names only a function whose own name is several.
            paths, names = [], [p for p in names if len(words_of(self._functions[p].name)) > 1]
        found = _within(paths + names, allowed)
        exact = [p for p in found if written in (self._functions[p].path, self._functions[p].name)]
        return exact or found


def _within(positions: Iterable[int], allowed: Mask | None) -> list[int]:
    return [position for position in dict.fromkeys(positions) if allowed is None or allowed[position]]


def _key(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "").replace(".", "").replace(" ", "")


def _example_key(goal: str) -> str:
    return " ".join(goal.casefold().split()).rstrip(".?!")
