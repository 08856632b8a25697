import json

import pytest
from jsonschema import Draft202012Validator

from tests.importers.building import NUMBER, TEXT, by_path, function, import_value, namespace, obj, tool

CLOSED = {"additionalProperties": False}
LETTERS = {"type": "string", "pattern": r"^\p{L}+$"}

# A faulty schema, arguments that it must take once repaired, and arguments that it must still refuse.
REPAIRS = {
    "bare root": ({"type": "object"}, [{}, {"x": 1}], []),
    "untyped root": ({"properties": {"a": TEXT}}, [{"a": "x"}], [{"a": 1}]),
    "nullable root": ({"type": ["object", "null"], "properties": None}, [{}], []),
    "arrays at depth": (
        obj(a={"type": "array", "items": {"type": ["array", "null"]}}),
        [{"a": [[1, "x"], None]}],
        [{"a": [1]}],
    ),
    "array in a definition": (
        obj(a={"$ref": "#/$defs/L"}) | {"$defs": {"L": {"type": "array"}}},
        [{"a": [{}]}],
        [{"a": 1}],
    ),
    "tuple": (
        obj(
            a={"type": "array", "items": [TEXT, NUMBER], "additionalItems": False},
            b={"$ref": "#/properties/a/items/1"},
        )
        | {"$schema": "http://json-schema.org/draft-07/schema#"},
        [{"a": ["x", 1], "b": 2}],
        [{"a": [1, 1]}, {"a": ["x", 1, 1]}, {"b": "x"}],
    ),
    "an older draft's other keywords": (
        obj(a={"items": [TEXT]}, b={"$ref": "#/definitions/N", "minimum": 5})
        | {"$schema": "http://json-schema.org/draft-07/schema#", "definitions": {"N": NUMBER}}
        | {"dependencies": {"a": ["b"]}},
        [{"a": ["x"], "b": 1}],
        [{"a": ["x"]}],
    ),
    "exclusive bounds": (
        obj(a={"minimum": 0, "exclusiveMinimum": True, "maximum": 5, "exclusiveMaximum": False}),
        [{"a": 1}, {"a": 5}],
        [{"a": 0}, {"a": 6}],
    ),
    "required on the property": (
        obj(a=TEXT | {"required": True}, b=obj(c=TEXT | {"required": "true"}) | {"required": False}),
        [{"a": "x"}, {"a": "x", "b": {"c": "y"}}],
        [{}, {"a": "x", "b": {}}],
    ),
    "repeated required": (obj(["a", "a"], a=TEXT), [{"a": "x"}], [{}]),
    "null type": (
        obj(a={"type": None}, b={"anyOf": [TEXT, {"type": None}]}, c={"type": ["string", None]}),
        [{"a": 1, "b": None, "c": None}],
        [{"b": 1}, {"c": 1}],
    ),
    "a language's types": (
        {"type": "dict", "properties": {"a": {"type": "float"}, "b": {"type": "any"}, "c": {"type": "List"}}},
        [{"a": 1.5, "b": [], "c": []}],
        [{"a": "x"}],
    ),
    "quoted bound": (obj(a={"maximum": "50", "description": None}), [{"a": 50}], [{"a": 51}]),
    "names that are no URIs": (
        obj(a={"$ref": "#/$defs/List<Bed> x"}) | {"$id": "a b", "$defs": {"List<Bed> x": NUMBER}},
        [{"a": 1}],
        [{"a": "x"}],
    ),
    "pasted definitions": (
        obj(a=obj(b={"$ref": "#/$defs/B"}) | {"$defs": {"B": NUMBER}}),
        [{"a": {"b": 1}}],
        [{"a": {"b": "x"}}],
    ),
    "an older draft's anchors": (
        obj(a={"$ref": "#n"}, b={"$ref": "#t"})
        | {"definitions": {"N": NUMBER | {"$id": "#n"}, "T": TEXT | {"id": "#t"}}},
        [{"a": 1, "b": "x"}],
        [{"a": "x"}, {"b": 1}],
    ),
    "a slash in a definition's name": (
        obj(a={"$ref": "#/$defs/x/N"}) | {"$defs": {"x/N": NUMBER}},
        [{"a": 1}],
        [{"a": "x"}],
    ),
    "empty values": (obj(a={"type": ""}, b=[]) | {"required": {}}, [{"a": 1, "b": 1}], []),
    "a type's name for a schema": (
        obj(a="string", b={"type": "array", "items": "integer"}, c="array"),
        [{"a": "x", "b": [1], "c": [1]}],
        [{"a": 1}, {"b": ["x"]}],
    ),
    "NUL": (
        obj(a={"pattern": "^[^\0][^\\\0]$", "description": "No \0."}),
        [{"a": "x\\"}],
        [{"a": "x\0"}, {"a": "\0x"}],
    ),
    "rules inside a root allOf": (
        {"allOf": [obj(a=TEXT), {"maxProperties": 2, "patternProperties": {"^x": NUMBER}}]},
        [{"a": "x", "x1": 1}],
        [{"x1": "x"}, {"a": "x", "b": 1, "c": 1}],
    ),
    "Zod's optional object": ({"anyOf": [{"not": {}}, obj(a=TEXT)]}, [{"a": "x"}], [{"a": 1}]),
    "unicode pattern": (obj(["a"], a=LETTERS), [{"a": "é"}], [{}, {"a": 1}]),
    "named group": (obj(a={"pattern": r"^(?<year>\d{4})$"}), [{"a": "2020"}], [{"a": "x"}]),
    "key pattern": (
        obj(a={"type": "object", "patternProperties": {r"^\p{L}$": NUMBER}} | CLOSED),
        [{"a": {"é": 1}}],
        [{"a": {"é": "x"}}],
    ),
    "pattern under not": (obj(a={"type": "string", "not": LETTERS}), [{"a": "1"}], [{"a": 1}]),
    "pattern under oneOf": (
        obj(a={"oneOf": [{"$ref": "#/$defs/L"}, {"const": "1"}]}) | {"$defs": {"L": LETTERS}},
        [{"a": "1"}, {"a": "é"}],
        [{"a": 1}],
    ),
    "root allOf": (
        {
            "allOf": [obj(["a"], a=NUMBER), {"$ref": "#/$defs/B"}],
            "$defs": {"B": obj(["b"], a={"minimum": 1}, b=TEXT)},
        },
        [{"a": 1, "b": "x"}],
        [{"a": 0, "b": "x"}, {"a": 1}],
    ),
    "root reference": (
        {"$ref": "#/$defs/N", "$defs": {"N": obj(["a"], a=TEXT, next={"$ref": "#/$defs/N"})}},
        [{"a": "x", "next": {"a": "y"}}],
        [{"a": "x", "next": {}}],
    ),
    "closed branches": (
        {
            "oneOf": [
                obj(["kind", "a"], kind={"const": "one"}, a=TEXT) | CLOSED,
                obj(["kind"], kind={"const": "two"}, b={"$ref": "#/oneOf/0/properties/a"}) | CLOSED,
            ]
        },
        [{"kind": "one", "a": "x"}, {"kind": "two", "b": "y"}],
        [{}, {"kind": "three"}, {"kind": "two", "b": 1}, {"kind": "two", "c": 1}],
    ),
    "open branches": (
        {"anyOf": [obj(["a"], a=TEXT), obj(["b"], b=NUMBER), {"type": "null"}]},
        [{"a": "x"}, {"b": 1}, {"a": 5, "b": 1}],
        [{"a": 5}, {"b": "x"}],
    ),
    "root not": (obj(a=TEXT, b=TEXT) | {"not": {"required": ["a", "b"]}}, [{"a": "x"}], [{"a": 1}]),
    "root enum": ({"enum": [{"a": 1}, {"a": 2}]}, [{"a": 2}], [{"a": 3}]),
}


@pytest.mark.parametrize(("schema", "taken", "refused"), REPAIRS.values(), ids=REPAIRS)
def test_a_schema_is_repaired_and_loosened_no_more_than_it_must_be(schema, taken, refused):
    entries, report = import_value([tool("plant", schema)])
    validator = Draft202012Validator(by_path({"tools": entries})["garden.plant"]["parameters"])
    assert report.notes and not report.problems
    assert [arguments for arguments in taken + refused if validator.is_valid(arguments)] == taken


def test_a_rule_that_leaves_the_schema_is_kept_in_words(imported):
    schema = obj(bed=LETTERS, pot=TEXT) | {"oneOf": [{"required": ["bed"]}, {"required": ["pot"]}]}
    plant = imported([tool("plant", schema)])["garden.plant"]
    assert plant["description"] == "Does plant. Give exactly one of: bed; or pot."
    assert plant["parameters"] == obj(
        bed=TEXT | {"description": r"Must match the pattern ^\p{L}+$"}, pot=TEXT
    )


@pytest.mark.parametrize(
    "schema",
    [
        obj(["a"], a={"type": "string", "pattern": "^(?!x)"}) | CLOSED,
        obj(["a"], a={"type": "object", "additionalProperties": NUMBER}) | CLOSED,
        obj(["a"], a={"type": "string", "format": "uri"}) | CLOSED,
        obj(a=TEXT) | CLOSED,
    ],
)
def test_strict_goes_off_and_the_schema_stays(cli, save, schema):
    result = cli("import", save("a.json", [function("plant", schema, strict=True)]))
    [plant] = json.loads(result.out)["tools"]
    assert (plant["strict"], plant["parameters"]) == (False, schema)
    assert "Turned `strict` off" in result.err


def test_a_valid_catalog_comes_back_byte_for_byte(cli, save):
    stated = {"strict": False, "defer_loading": True}
    keywords = obj(properties=obj(), required=TEXT, items=NUMBER, anyOf={"default": {"type": "array"}})
    catalog = {"tools": [namespace("beds", function("z", keywords, **stated)), function("z", **stated)]}
    result = cli("import", save("a.json", catalog))
    assert json.dumps(json.loads(result.out)) == json.dumps(catalog)
    assert result.err == "The catalog has 2 functions.\n"


def test_namespaces_are_merged_described_and_dropped_when_empty(cli, save):
    entries = [
        namespace("beds", function("dig", defer_loading=True), function("look"), description=" "),
        namespace("none"),
        namespace("beds", function("sow"), description="", defer_loading=True),
        namespace("long", function("rake"), description="Words. " * 300),
    ]
    beds, long = json.loads(cli("import", save("a.json", entries)).out)["tools"]
    assert {each["name"]: each["defer_loading"] for each in beds["tools"]} == {
        "dig": True,
        "look": False,
        "sow": True,
    }
    assert beds["description"] == "Tools for beds."
    assert len(long["description"]) <= 1024


REFUSED = {
    "unresolved-ref": [tool("plant", obj(a={"$ref": "#/$defs/Gone"}))],
    "root-not-object": [tool("plant", {"type": "array", "items": TEXT})],
    "invalid-schema": [tool("plant", obj(a={"type": "strnig"}))],
    "duplicate-name": [function("plant"), function("plant", obj(a=TEXT))],
    "reserved-name": [namespace("terminal", function("plant"))],
    "name-clash": [namespace("plant", function("plant"))],
    "unknown-key": [function("plant", allowed_caller=["programmatic"])],
    "invalid-entry": [{"type": "mcp", "server_label": "x", "authorization": "hunter2-hunter2"}],
}


@pytest.mark.parametrize(("code", "entries"), REFUSED.items(), ids=REFUSED)
def test_what_would_take_a_guess_is_named_and_can_be_skipped(cli, save, code, entries):
    path = save("garden.json", [*entries, function("fine")])
    result = cli("import", path)
    assert (result.code, result.out) == (1, "")
    assert f"error: {path}:" in result.err and f"[{code}]" in result.err and "hunter2" not in result.err
    skipping = cli("import", path, "--skip-invalid")
    assert (skipping.code, list(by_path(json.loads(skipping.out)))) == (0, ["fine"])


def test_names_do_not_depend_on_the_other_tools(imported):
    names = ["bed.water", "bed_water", "bed/water", "garden", "w" * 70, "w" * 71, "浇水", "施肥"]

    def paths(chosen):
        return {
            e["x-toolsearch"]["source"]["tool"]: path for path, e in imported(list(map(tool, chosen))).items()
        }

    together = paths(names)
    assert together == {name: paths([name])[name] for name in names}
    assert (together["bed_water"], together["garden"]) == ("garden.bed_water", "garden_tools.garden")


def test_a_reserved_name_is_renamed_if_derived_and_refused_if_chosen(imported, cli, save):
    assert list(imported([tool("run")], name="terminal.mcp.json")) == ["terminal_tools.run"]
    assert cli("import", save("a.json", [tool("run")]), "--namespace", "terminal").code == 1


def test_a_rule_that_names_cannot_tell_is_quoted(imported):
    schema = obj(a=NUMBER, b=TEXT) | {"anyOf": [{"required": ["b"]}, {"properties": {"a": {"minimum": 5}}}]}
    description = imported([tool("f", schema)])["garden.f"]["description"]
    assert description.endswith('one of: b; or arguments that match {"properties":{"a":{"minimum":5}}}.')
