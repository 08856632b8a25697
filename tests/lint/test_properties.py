import copy
import random
import re

import pytest
from jsonschema import Draft202012Validator

from tests.lint.builders import closed, namespace, strict, with_argument, with_parameters
from tests.support.oracle import refusals
from toolsearch.definitions.entries import entries_of, functions_of
from toolsearch.definitions.jsontext import dumps, loads
from toolsearch.lint import check
from toolsearch.lint.changes import compare
from toolsearch.lint.patterns import judge

OURS = {"examples": ["do it"], "requires": ["g"], "read_only": True, "lint": {"ignore": ["all"]}}
VALID = [
    namespace(tools=[strict({"type": "array", "items": closed({"b": {"$ref": "#"}})})]),
    with_parameters(
        {
            "properties": {"a": {"anyOf": [{"$ref": "#/$defs/A"}, {"enum": [1]}]}},
            "$defs": {"A": {"pattern": "a"}},
        },
        name="g",
        output_schema={"type": "object"},
        **{"x-toolsearch": OURS},
    ),
    {"type": "custom", "name": "h", "format": {"type": "text"}, "allowed_callers": ["direct"]},
]
KEYS = [*OURS, "type", "name", "tools", "items", "properties", "required", "$ref", "$id", "$defs", "anyOf"]
KEYS += ["enum", "const", "format", "pattern", "strict", "description", "default", "prefixItems", "minimum"]
JUNK = [
    None,
    True,
    False,
    0,
    -1.5,
    "",
    "n",
    "#",
    "array",
    "object",
    "(",
    "http://[",
    [],
    [[]],
    [{}],
    ["a"],
    {},
]


def mutated(rng):
    entries = copy.deepcopy(VALID)
    containers = [entries]
    for container in containers:
        inside = container.values() if isinstance(container, dict) else container
        containers += [value for value in inside if isinstance(value, dict | list)]
    for container in rng.sample(containers, rng.randint(1, 2)):
        value = copy.deepcopy(rng.choice(JUNK if rng.random() < 0.8 else containers))
        if isinstance(container, list):
            container[rng.randrange(len(container))] = value
        elif rng.random() < 0.2:
            del container[rng.choice([*container])]
        else:
            container[rng.choice([*container] if rng.random() < 0.5 else KEYS)] = value
    return entries


def test_whatever_passes_can_be_stored_compared_and_sent():
    rng, passed = random.Random(1), 0
    for _ in range(2500):
        entries = mutated(rng)
        if all(finding.severity == "warning" for finding in check(entries)):
            passed += 1
            functions = list(functions_of(entries))
            assert check(loads(dumps(entries_of(functions))), warnings=False) == []
            assert (
                refusals(entries_of(functions, lambda each: loads(each.definition) | {"defer_loading": True}))
                == []
            )
            assert bool(compare(list(functions_of(VALID)), functions)) == (
                functions != list(functions_of(VALID))
            )
    assert passed > 100


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_a_pattern_is_refused_exactly_when_python_refuses_it():
    rng = random.Random(1)
    pieces = [
        "(",
        ")",
        ")",
        "(?<=",
        "(?!",
        "(?<n>",
        "(?P<n>",
        "(?i)",
        "(?(1)",
        "[",
        "]",
        "a",
        "z-a",
        "|",
        "+",
    ]
    pieces += ["{2,1}", "{2}", "\\p{L}", "\\1", "\\", "\\d", "(?a)", "(?u)"]
    for _ in range(5000):
        pattern = "".join(rng.choices(pieces, k=rng.randint(1, 6)))
        try:
            compiles = bool(re.compile(pattern))
        except (re.error, ValueError):
            compiles = False
        assert compiles == (judge(pattern).fault is None), pattern


VALUES = [None, True, 0, 1, 2, 1.5, "", "a", "bb"]
VALUES += [*([value] for value in VALUES), *({"x": value} for value in VALUES), [], {}, [1, "a"]]


def random_schema(rng, depth=0):
    def inner():
        return random_schema(rng, depth + 1)

    choices = [
        lambda: {},
        lambda: {"type": rng.sample(["string", "integer", "number", "null", "boolean"], rng.randint(1, 3))},
        lambda: {"enum": rng.sample(VALUES, 3)},
        lambda: {rng.choice(["minimum", "exclusiveMinimum", "maximum", "minLength"]): rng.randint(0, 2)},
        lambda: {"type": "array", "items": inner(), "maxItems": rng.randint(1, 2)},
        lambda: {
            "properties": {"x": inner()},
            "required": rng.choice([[], ["x"]]),
            "additionalProperties": False,
        },
        lambda: {rng.choice(["anyOf", "anyOf", "allOf"]): [inner(), inner()]},
    ]
    return rng.choice(choices[: 4 if depth > 1 else None])()


def test_a_change_that_refuses_a_valid_argument_is_never_called_compatible():
    rng, compatible = random.Random(1), 0
    for _ in range(1500):
        schemas = random_schema(rng), random_schema(rng)
        old, new = (list(functions_of([with_argument(schema)])) for schema in schemas)
        if not any(change.breaking for change in compare(old, new)):
            compatible += 1
            before, after = map(Draft202012Validator, schemas)
            assert all(after.is_valid(value) for value in VALUES if before.is_valid(value)), schemas
    assert compatible > 200


def test_rewording_is_never_called_breaking():
    rng = random.Random(2)
    for _ in range(500):
        schema = random_schema(rng)
        moved = {
            "properties": {"a": {"anyOf": [{"$ref": "#/$defs/A"}], "title": "A"}},
            "$defs": {"A": schema},
        }
        [change] = compare(
            *(list(functions_of([each])) for each in (with_argument(schema), with_parameters(moved)))
        )
        assert not change.breaking, schema
