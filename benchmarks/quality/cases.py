"""The labelled evidence that weights are fitted on."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from string import ascii_lowercase
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

from benchmarks.quality.sets import Set
from toolsearch.definitions.entries import Function, grouped
from toolsearch.definitions.goals import Goal, read_goals
from toolsearch.definitions.wire import DEFAULT_LIMIT
from toolsearch.search.encoders import Encoder, Floats
from toolsearch.search.evidence import Evidence
from toolsearch.search.index import Index
from toolsearch.search.named import Names
from toolsearch.search.snapshot import Snapshot
from toolsearch.search.vector_cache import cached_vectors

SMALL_SIZES = (1, 3, 10, 30, 100)
CATALOGS_OF_EACH_SIZE = 20
GIBBERISH_GOALS = 30

_ONSETS = (*"bdfgkmnpvwz", "bl", "br", "dr", "fl", "gl", "gr", "kr", "pl", "qu", "sk", "sn", "thr", "zw")
_ENDINGS = (*"bxz", "ck", "le", "mp", "ng", "nk", "rp", "sh")


class Case(NamedTuple):
    goal: Goal
    evidence: Evidence
    paths: list[str]  # Of its candidates.
    named: list[int]


class KeepingGoals:
    """An encoder whose goal vectors are kept on disk too, so that a second run embeds nothing."""

    def __init__(self, encoder: Encoder) -> None:
        self.name, self.id, self.dimensions = encoder.name, encoder.id, encoder.dimensions
        self.embed, self.word_vectors = encoder.embed, encoder.word_vectors
        self._for_goals = SimpleNamespace(id=f"{encoder.id}-goals", embed=encoder.embed_goals)

    def embed_goals(self, texts: Sequence[str]) -> Floats:
        vectors = cached_vectors(self._for_goals, texts)
        return np.array([vectors[text] for text in texts])


def cases_of(functions: Sequence[Function], goals: Sequence[Goal], encoder: Encoder | None) -> list[Case]:
    index, names = Snapshot.local(functions, encoder).index, Names(functions)
    cases = []
    for goal in goals:
        reading = names.read(goal.goal, None)
        ((evidence, _),) = index.gather([reading], None)
        paths = [functions[position].path for position in evidence.candidates]
        cases.append(Case(goal, evidence, paths, reading.named[:DEFAULT_LIMIT]))
    return cases


def example_cases(taught: Set, encoder: Encoder | None) -> Iterator[list[Case]]:
    """With all of the examples, with a few each, and with some functions left without: that teaches fairness."""
    draw = random.Random(0)
    for counts in ((10,), (10,), (10,), (1, 3), (0, 0, 1, 3, 10), (0, 0, 1, 3, 10), (0,) * 12 + (1, 3, 10)):
        functions = [replace(own, examples=own.examples[: draw.choice(counts)]) for own in taught.functions]
        yield cases_of(functions, taught.goals, encoder)


def small_catalog_cases(labelled: Set, encoder: Encoder | None) -> Iterator[Case]:
    """Goals put to small catalogs cut from a set, half of them on one subject. Half have nothing that fits."""
    draw = random.Random(labelled.name)
    whole = Snapshot.local(labelled.functions, encoder).index
    positions = {function.path: position for position, function in enumerate(labelled.functions)}
    wanted = [{positions[path] for need in goal.expect for path in need} for goal in labelled.goals]
    for size in (size for size in SMALL_SIZES if 3 * size < len(positions)):
        for turn in range(CATALOGS_OF_EACH_SIZE):
            seeds = draw.sample(range(len(wanted)), 1 if turn % 2 else min(size, 4))
            members = [draw.choice(sorted(wanted[seed])) for seed in seeds]
            near = _neighbours(whole, members[0]) if turn % 2 else draw.sample(range(len(positions)), size)
            members = list(dict.fromkeys(members + near))[:size]
            avoided = {*members, *near[: 3 * size]}
            fit = [
                goal for goal, own in zip(labelled.goals, wanted, strict=True) if own.intersection(members)
            ]
            rest = [goal for goal, own in zip(labelled.goals, wanted, strict=True) if own.isdisjoint(avoided)]
            count = min(len(fit), len(rest), 8)
            goals = draw.sample(fit, count) + [goal._replace(expect=[]) for goal in draw.sample(rest, count)]
            yield from cases_of([labelled.functions[member] for member in members], goals, encoder)


def _neighbours(index: Index, position: int) -> list[int]:
    function = index.functions[position]
    about = function.entry.get("description") or function.name
    return index.rank([about[:200]], None, limit=1, min_score=0).order.tolist()


def terse_cases(servers: Set, encoder: Encoder | None) -> Iterator[Case]:
    """Short, oblique goals put to one namespace at a time, as agents put them and no public set does.

    They are model-written and model-labelled. Those that nothing fits go to every namespace.
    """
    goals = read_goals(Path(__file__).with_name("terse_goals.jsonl"))
    for _, members in grouped(servers.functions):
        paths = {member.path for member in members}
        if own := [goal for goal in goals if goal.expect and goal.expect[0][0] in paths]:
            yield from cases_of(members, own + [goal for goal in goals if not goal.expect], encoder)


def gibberish_cases(servers: Set, encoder: Encoder | None) -> Iterator[Case]:
    """Made-up words and random letters, put to every few namespaces alone."""
    draw = random.Random(1)
    shapes = ("{}", "{} {}", "{} the {}", "{} {} {}", "{} a {} with {}")
    texts = [draw.choice(shapes).format(*(_made_up(draw) for _ in range(3))) for _ in range(GIBBERISH_GOALS)]
    for _, members in list(grouped(servers.functions))[::4]:
        yield from cases_of(members, [Goal(text, [], 0) for text in texts], encoder)


def _made_up(draw: random.Random) -> str:
    if draw.random() < 0.3:
        return "".join(draw.choices(ascii_lowercase, k=draw.randint(4, 8)))
    syllables = (draw.choice(_ONSETS) + draw.choice("aeiou") for _ in range(draw.randint(1, 3)))
    return "".join(syllables) + draw.choice(_ENDINGS)
