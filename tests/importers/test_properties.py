"""Seeded random inputs. TOOLSEARCH_TEST_ROUNDS makes a run longer."""

import copy
import json
import os
import random

import jsonschema_rs
import pytest

from tests.importers.building import (
    NUMBER,
    TEXT,
    body,
    function,
    import_value,
    namespace,
    obj,
    openapi,
    parameter,
    ref,
    tool,
)
from toolsearch import lint
from toolsearch.definitions.entries import functions_of
from toolsearch.errors import ToolsearchError
from toolsearch.importers.catalog_exports import export_catalog

ROUNDS = int(os.environ.get("TOOLSEARCH_TEST_ROUNDS", 400))
NAMES = ["a", "b", "items"]
SCALARS = [None, True, 0, 1, 5, "", "é", "É", "1"]


def some(rng, choices):
    return rng.sample(choices, rng.randint(1, 2))


def random_value(rng, depth=2):
    if depth == 2 or (depth and rng.random() < 0.25):
        return {name: random_value(rng, depth - 1) for name in [*NAMES, "É"] if rng.random() < 0.4}
    if depth and rng.random() < 0.25:
        return [random_value(rng, depth - 1) for _ in range(rng.randint(0, 3))]
    return rng.choice(SCALARS)


def random_object(rng, depth, references):
    schema = {"type": "object"} if rng.random() < 0.5 else {}
    part = lambda: random_schema(rng, depth - 1, references)  # noqa: E731
    branch = lambda: random_object(rng, depth - 1, references)  # noqa: E731
    makers = {
        "properties": (0.7, lambda: {name: part() for name in some(rng, NAMES)}),
        "required": (0.3, lambda: some(rng, NAMES)),
        "additionalProperties": (0.2, lambda: rng.choice([False, part()])),
        "patternProperties": (0.1, lambda: {rng.choice([r"^\p{Lu}", "^a"]): part()}),
        "not": (0.1 * (depth > 0), branch),
        **dict.fromkeys(("anyOf", "oneOf", "allOf"), (0.25 * (depth > 0), lambda: [branch(), branch()])),
    }
    return schema | {key: make() for key, (chance, make) in makers.items() if rng.random() < chance}


def random_schema(rng, depth, references):
    """In draft 4, whose tuples and bounds need repair."""
    leaves = [{}, TEXT, NUMBER, {"type": "array"}, {"enum": [1]}, {"pattern": r"^\p{Ll}$"}, *references]
    leaves.append({"minimum": 1, "exclusiveMinimum": rng.random() < 0.5})
    if depth <= 0 or rng.random() < 0.5:
        return copy.deepcopy(rng.choice(leaves))
    parts = [random_schema(rng, depth - 1, references) for _ in range(2)]
    arrays = [{"type": "array", "items": parts}, {"items": parts[:1], "additionalItems": parts[1]}]
    return rng.choice(
        [*arrays, {"oneOf": parts}, {"not": parts[0]}, random_object(rng, depth - 1, references)]
    )


def assert_settled(value, entries):
    assert lint.check(entries, warnings=False) == []
    again, report = import_value({"tools": entries})
    assert (json.dumps(again), report.notes, report.problems) == (json.dumps(entries), [], [])
    assert json.dumps(import_value(value, entries)[0]) == json.dumps(entries)


def test_arguments_valid_before_a_repair_are_valid_after_it():
    compared = 0
    for seed in range(ROUNDS):
        rng = random.Random(seed)
        schema = random_object(rng, 2, [{"$ref": "#/definitions/D"}])
        schema["definitions"] = {"D": random_schema(rng, 2, [])}
        entries, report = import_value(listing := [tool("f", schema)])
        assert not report.problems, seed
        assert_settled(listing, entries)
        before = jsonschema_rs.Draft4Validator(schema)
        after = jsonschema_rs.Draft202012Validator(entries[0]["tools"][0]["parameters"])
        for arguments in filter(before.is_valid, [random_value(rng) for _ in range(60)]):
            compared += 1
            assert after.is_valid(arguments), (seed, arguments)
    assert compared > 5 * ROUNDS


BED = {"allOf": [obj(["a"], a=TEXT | {"nullable": True}), obj(next=ref("Bed"), file={"format": "binary"})]}
OPERATION = {
    "operationId": "put.bed",
    "tags": ["beds"],
    "parameters": [parameter("id", "path"), {"$ref": "#/components/parameters/P"}],
    "requestBody": body(ref("Bed"), "multipart/form-data", encoding={"a": {"style": "form"}}),
}
FORM = [{"name": "a", "in": "formData", "type": "array", "items": TEXT, "collectionFormat": "csv"}]
UNION = {
    "anyOf": [obj(["a"], a={"type": "array"}), {"$ref": "#/$defs/B"}],
    "$defs": {"B": obj(b={"pattern": r"\p{L}"})},
}
SAMPLES = {
    "mcp": {
        "tools": [tool("a.b", UNION, annotations={"readOnlyHint": True}, outputSchema=obj()), tool("garden")]
    },
    "responses": [
        namespace("beds", function("f", UNION, strict=True), {"type": "custom", "name": "c"}),
        namespace("beds", function("g", **{"x-toolsearch": {"source": {"type": "mcp"}, "examples": ["x"]}})),
        {"type": "function", "function": {"name": "h", "parameters": obj(**{"$a": {"default": {}}})}},
        {"name": "i", "input_schema": obj(), "allowed_callers": ["direct"]},
    ],
    "openapi": openapi(
        {"/beds/{id}": {"put": OPERATION, "get": {}}},
        schemas={"Bed": BED},
        parameters={"P": parameter("p", "query", style="form")},
        securitySchemes={"k": {"type": "apiKey", "in": "query", "name": "k"}},
    ),
    "swagger": {"swagger": "2.0", "consumes": ["a/b"], "paths": {"/a": {"post": {"parameters": FORM}}}},
}
JUNK = [
    *SCALARS,
    1.5,
    [],
    {},
    [[]],
    [{}],
    [None],
    {"a": []},
    "#",
    {"$ref": "#"},
    {"$ref": "#/paths"},
    {"$ref": []},
]
JUNK += ["web", "beds", "namespace", "function", "body", "array", "a\0", UNION, ref("Bed")]
KEYS = [
    "type",
    "name",
    "tools",
    "$ref",
    "$id",
    "properties",
    "required",
    "items",
    "allOf",
    "enum",
    "not",
    "content",
]
KEYS += ["x-toolsearch", "defer_loading", "description", "$defs", "schema", "read_only", "format", "examples"]
KEYS += ["oneOf", "api_key", "pattern", "prefixItems", "additionalProperties", "maxItems", "dependentSchemas"]


def places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_damaged_document_gives_a_valid_catalog_or_a_clear_error(sample):
    for seed in range(ROUNDS):
        rng = random.Random(seed)
        value = json.loads(json.dumps(SAMPLES[sample]))
        for _ in range(rng.randint(1, 4)):
            holder, key = rng.choice(list(places(value)))
            key = rng.choice(KEYS) if isinstance(holder, dict) and rng.random() < 0.4 else key
            holder[key] = json.loads(json.dumps(rng.choice(JUNK)))
        try:
            entries, _ = import_value(value)
        except ToolsearchError as error:
            assert error.code == "invalid_file", seed
            continue
        assert_settled(value, entries)
        export_catalog(list(functions_of(entries)), rng.choice(["anthropic", "hosted"]))
