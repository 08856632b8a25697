import json
import re
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from tests.importers.building import NUMBER, TEXT, function, namespace, obj
from tests.support.oracle import refusals
from toolsearch import LocalCatalog
from toolsearch.definitions.schema import properties_of, walk
from toolsearch.importers.exports import original_input, to_anthropic

NOTE = {
    "type": "custom",
    "name": "note",
    "format": {"type": "grammar", "syntax": "regex", "definition": "a+"},
}
CATALOG = [
    namespace(
        "beds", *(function(f"f{index}") for index in range(30)), **{"x-toolsearch": {"read_only": True}}
    ),
    namespace("n" * 60, function("dig", obj(**{"page[size]": NUMBER})), NOTE),
    namespace("jobs", function("batch", allowed_callers=["programmatic"])),
    function("beds__f0", defer_loading=False, **{"x-toolsearch": {"examples": ["secret words"]}}),
]
PATHS = {
    *(f"beds.f{index}" for index in range(30)),
    "n" * 60 + ".dig",
    "n" * 60 + ".note",
    "jobs.batch",
    "beds__f0",
}


@pytest.fixture
def export(cli, save, tmp_path):
    def run(target, *options, catalog=CATALOG):
        result = cli(
            "export",
            save("a.json", catalog),
            "--format",
            target,
            "--map",
            str(tmp_path / "map.json"),
            *options,
        )
        assert result.code == 0, result.err
        assert "x-toolsearch" not in result.out
        calls = json.loads(Path(tmp_path / "map.json").read_text())
        return json.loads(result.out), {name: call["path"] for name, call in calls.items()}, result.err

    return run


def members(tools):
    return {
        f"{e['name']}.{m['name']}" if "tools" in e else m["name"]: m
        for e in tools
        if "name" in e
        for m in e.get("tools", [e])
    }


def test_responses_defers_nothing_since_it_has_no_search(export):
    value, paths, _ = export("responses")
    assert set(members(value["tools"])) == set(paths.values()) == PATHS
    assert not any(member["defer_loading"] for member in members(value["tools"]).values())
    assert value["tools"][-1] == {"type": "programmatic_tool_calling"}


@pytest.mark.parametrize("target", ["hosted", "additional-tools"])
def test_large_namespaces_are_split_and_map_back(export, target):
    value, paths, report = export(target)
    entries = [entry for entry in value["tools"] if "name" in entry]
    assert refusals(entries) == []
    assert all(len(entry.get("tools", ())) < 10 for entry in entries)
    assert set(members(entries)) == set(paths) and sorted(paths.values()) == sorted(PATHS)
    assert all(name.split(".")[0] in report for name, path in paths.items() if name != path)
    if target == "hosted":
        assert value["tools"][0] == {"type": "tool_search"}
    else:
        assert (value["type"], value["role"]) == ("additional_tools", "developer")


def test_additional_tools_is_the_item_that_the_client_makes(export):
    catalog = [namespace("beds", function("dig"), NOTE), function("water")]
    made = LocalCatalog(catalog, model="none").additional_tools(["beds", "water"])
    assert export("additional-tools", catalog=catalog)[0] == made


def test_a_split_ignores_order_and_a_new_function_moves_only_its_neighbours(export):
    def split(names):
        return set(export("hosted", catalog=[namespace("beds", *map(function, names))])[1])

    names = [f"f{index}" for index in range(120)]
    before = split(names)
    assert split(names[::-1]) == before
    assert all(len(before - split([*names, new])) <= 9 for new in ("a", "f50x", "z"))


def test_hosted_has_no_search_when_nothing_is_deferred(export):
    assert [entry["type"] for entry in export("hosted", "--only", "beds__f0")[0]["tools"]] == ["function"]


@pytest.mark.parametrize(
    ("target", "keys"),
    [
        ("agents", {"type", "name", "description", "parameters", "defer_loading"}),
        ("chat", {"name", "description", "parameters", "strict"}),
        ("anthropic", {"name", "description", "input_schema", "defer_loading"}),
    ],
)
def test_flat_formats_have_legal_names_that_map_back(export, target, keys):
    value, paths, report = export(target)
    tools = [tool["function"] for tool in value["tools"]] if target == "chat" else value["tools"][1:]
    assert [tool["name"] for tool in tools] == list(paths)
    assert sorted(paths.values()) == sorted(PATHS - {"jobs.batch"}) and "jobs.batch: Left out" in report
    assert all(re.fullmatch(r"[\w-]{1,64}", tool["name"]) and tool.keys() <= keys for tool in tools)
    assert all(name in report for name, path in paths.items() if name != path.replace(".", "__"))


def test_chat_reports_more_tools_than_a_request_holds(cli, save):
    path = save("a.json", [function(f"f{index}") for index in range(129)])
    assert "128" in cli("export", path, "--format", "chat").err
    assert len(json.loads(cli("export", path, "--format", "chat").out)["tools"]) == 129


def test_keys_that_anthropic_refuses_are_renamed_at_any_depth_and_map_back():
    inner = obj(["$top"], **{"$top": NUMBER})
    properties = {
        "page[size]": NUMBER,
        "page_size": TEXT,
        "same": {"$ref": "#/properties/page%5Bsize%5D"},
        "list": {"type": "array", "items": {"anyOf": [{"$ref": "#/$defs/Inner"}]}},
        "free": {"type": "object"},
    }
    definition = function("f", obj(["page[size]"], **properties) | {"$defs": {"Inner": inner}})
    schema = to_anthropic(definition)["input_schema"]
    assert all(re.fullmatch(r"[\w.-]{1,64}", key) for _, part in walk(schema) for key in properties_of(part))
    rest = {"page_size": "x", "same": 3, "free": {"top": 1}}
    arguments = {schema["required"][0]: 1, "list": [{"top": 2}]} | rest
    assert Draft202012Validator(schema).is_valid(arguments)
    assert (
        original_input(definition, arguments, "anthropic") == {"page[size]": 1, "list": [{"$top": 2}]} | rest
    )


def test_a_custom_tools_text_comes_back():
    assert "a+" in to_anthropic(NOTE)["input_schema"]["properties"]["input"]["description"]
    assert original_input(NOTE, {"input": "aa"}, "chat") == "aa"
