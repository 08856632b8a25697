"""For any catalog, goal, options and grant, the output is one that the model API takes."""

import random

import pytest

from tests.support.entries import function, namespace
from tests.support.oracle import output_refusals, refusals
from tests.support.server import paths_in
from toolsearch.definitions.names import flat_names

WORDS = ["get", "send", "order", "invoice", "parcel", "web", "a__b", "café", "注文", "x" * 30, "Мир"]
# Some of these are refused, always or when strict: registration must keep those out.
SCHEMAS = [
    {"type": "string"},
    {"type": "string", "format": "uri"},
    {"type": "string", "pattern": r"\p{L}"},
    {"type": "array"},
    {"type": "array", "items": {}},
    {"type": "array", "items": {"type": "integer"}, "uniqueItems": True},
    {"anyOf": [{"type": "number"}, {"type": "null"}]},
    {"type": "object"},
    {"$ref": "#"},
    {"$ref": "#/$defs/missing"},
    {"type": "integer", "exclusiveMinimum": True},
    {"enum": ["a", "b"], "description": "word " * 300},
]


def _function(chance, paths):
    name = "_".join(chance.sample([word for word in WORDS if word.isascii()], chance.randint(1, 3)))
    properties = {word: chance.choice(SCHEMAS) for word in chance.sample(WORDS, chance.randint(0, 2))}
    schema = {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
    optional = {
        "strict": True,
        "defer_loading": False,
        "allowed_callers": chance.choice([["programmatic"], ["direct", "programmatic"]]),
        "x-toolsearch": {"read_only": True, "requires": chance.sample(paths, min(3, len(paths)))},
    }
    entry = function(name, " ".join(chance.sample(WORDS, 4)), parameters=schema)
    entry |= {key: value for key, value in optional.items() if chance.random() < 0.2}
    return {"type": "custom", "name": name} if chance.random() < 0.1 else entry


def _some(chance, values):
    return chance.sample(values, chance.randint(0, min(len(values), 12)))


@pytest.mark.parametrize("seed", range(3))
def test_every_output_is_valid_and_within_the_grant(project, seed):
    chance = random.Random(seed)
    spaces = ["alpha", "beta", "a", "n" * 64]
    project.publish([namespace(name, "first") for name in spaces])
    paths = project.paths()
    for _ in range(130):
        entry = _function(chance, paths)
        path = chance.choice(["", "alpha.", "alpha.", *(f"{name}." for name in spaces)]) + entry["name"]
        status = project.http.put(f"/functions/{path}?wait=false", json=entry).status_code
        assert status in (200, 202, 422)
        paths += [path] if status != 422 and path not in paths else []
    assert len(paths) > 40
    sent = 0
    for grant in (None, ["alpha"], chance.sample(spaces, 2)):
        caller = project.limited("search", namespaces=grant)
        visible = [path for path in paths if grant is None or path.rpartition(".")[0] in grant]
        path_of = {name: path for path, name in flat_names(visible).items()}
        for flat in (True, False):
            assert refusals(caller.http.get("/tools", params={"flat": flat}).json()["tools"][1:]) == []
        for _ in range(40):
            goal = " ".join(_some(chance, WORDS + paths))
            arguments = chance.choice(
                [{"goal": goal}, {"queries": _some(chance, WORDS)}, {"paths": spaces + paths}]
            )
            possible = {
                "limit": chance.choice([1, 20, 50]),
                "max_tokens": chance.choice([1, 400, 10**6]),
                "min_score": chance.choice([0, 0, 0.3]),
                "loaded": _some(chance, paths),
                "namespaces": _some(chance, spaces),
                "callers": ["direct", "programmatic"],
                "flat": True,
            }
            options = {name: value for name, value in possible.items() if chance.random() < 0.5}
            response = caller.ask(arguments, **options)
            assert output_refusals(response.json()) == []
            assert b"x-toolsearch" not in response.content
            found = [path_of[p] if "flat" in options else p for p in paths_in(response.json()["tools"])]
            assert set(found) <= set(visible)
            assert len(set(found)) == len(found) <= options.get("limit", 8)
            assert all(sum(path.startswith(f"{name}.") for path in found) <= 9 for name in spaces)
            assert len(found) <= 1 or len(response.content) <= 4 * options.get("max_tokens", 8000)
            sent += len(found)
    assert sent > 200
