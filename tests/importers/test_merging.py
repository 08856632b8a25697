import json
import os
from pathlib import Path

import pytest

from tests.importers.building import TEXT, by_path, function, namespace, obj, openapi, tool
from toolsearch.definitions.files import read_document

READS = {"annotations": {"readOnlyHint": True}}


@pytest.fixture
def catalog(tmp_path):
    return tmp_path / "catalog.json"


@pytest.fixture
def sync(cli, save, catalog):
    def run(name, value, *options, code=0):
        result = cli("import", save(name, value), "-o", str(catalog), *options)
        assert result.code == code, result.err
        return by_path(json.loads(catalog.read_text()))

    return run


def test_a_second_import_follows_the_source_and_keeps_what_authors_set(sync, catalog):
    sync("garden.json", [tool("dig"), tool("look", **READS), tool("gone")])
    edited = json.loads(catalog.read_text())
    garden = edited["tools"][0]
    garden["description"] = "Ours."
    settings = {"defer_loading": False, "allowed_callers": ["programmatic"]}
    garden["tools"][0] |= settings
    garden["tools"][0]["x-toolsearch"] |= {"examples": ["make a hole"], "read_only": True}
    garden["tools"].append(function("mine"))
    edited["tools"].append(other := namespace("shed", function("tidy")))
    catalog.write_text(json.dumps(edited | {"$schema": "x"}))

    after = sync("garden.json", [tool("new"), tool("look"), tool("dig", obj(depth=TEXT))])
    assert list(after) == ["garden.dig", "garden.look", "garden.mine", "garden.new", "shed.tidy"]
    dig = after["garden.dig"]
    assert dig == dig | settings | {"parameters": obj(depth=TEXT)}
    assert (dig["x-toolsearch"]["examples"], dig["x-toolsearch"]["read_only"]) == (["make a hole"], True)
    assert "read_only" not in after["garden.look"]["x-toolsearch"]
    written = json.loads(catalog.read_text())
    assert (written["tools"][0]["description"], written["tools"][1], written["$schema"]) == (
        "Ours.",
        other,
        "x",
    )


def test_a_silent_function_does_not_turn_eager_beside_imported_ones(sync, catalog):
    catalog.write_text(json.dumps({"tools": [function("mine")]}))
    assert sync("list.json", [function("theirs")])["mine"]["defer_loading"] is True


def test_two_sources_with_one_tag_get_a_namespace_each_and_keep_it(sync):
    def service(name):
        return openapi({f"/{name}": {"get": {"operationId": "list", "tags": ["users"]}}})

    sync("shop.json", service("a"))
    both = sync("forum.json", service("b"))
    assert list(both) == ["users.list", "forum_users.list"]
    assert sync("forum.json", service("b")) == sync("shop.json", service("a")) == both


def test_an_unrelated_file_of_the_same_name_does_not_wipe_out_the_first(sync):
    first = sync("a/tools.json", [tool("dig"), tool("sow")])
    assert sync("b/tools.json", [tool("bake")], code=2) == first
    assert list(sync("b/tools.json", [tool("bake")], "--namespace", "oven")) == [*first, "oven.bake"]
    assert list(sync("b/tools.json", [tool("bake")], "--replace")) == ["oven.bake", "tools.bake"]


def test_a_tool_that_became_invalid_keeps_its_last_version(sync):
    before = sync("garden.json", [tool("dig"), tool("sow")])
    broken = [tool("dig", obj(a={"$ref": "#/gone"})), tool("sow")]
    assert sync("garden.json", broken, code=1) == sync("garden.json", broken, "--skip-invalid") == before


def test_a_file_that_is_no_catalog_is_left_alone(cli, save):
    source = save("api.json", document := openapi({"/a": {"get": {}}}))
    assert cli("import", source, "-o", source).code == 2
    assert json.loads(Path(source).read_text()) == document


def test_a_failed_write_loses_nothing_and_leaves_nothing(sync, catalog, monkeypatch):
    before = sync("garden.json", [tool("dig")])

    def disk_full(descriptor):
        raise OSError(28, os.strerror(28))

    monkeypatch.setattr("toolsearch.importers.writing.fsync", disk_full)
    assert sync("garden.json", [tool("dig"), tool("sow")], code=2) == before
    assert sorted(path.name for path in catalog.parent.iterdir()) == ["catalog.json", "garden.json"]


def test_a_yaml_catalog_keeps_its_comments(cli, save):
    path = save("catalog.yaml", "# Ours.\ntools:\n  - type: function  # By Ada.\n    name: mine\n")
    words = ["no", "1e3", "2024-01-02", "null", "a: b\n#c", "0o7", "1_0", "a\x85b", "1:30"]
    for choices in (["x"], words):
        assert (
            cli("import", save("garden.json", [tool("dig", obj(a={"enum": choices}))]), "-o", path).code == 0
        )
    assert '"no"' in Path(path).read_text()
    assert "# Ours." in Path(path).read_text() and "# By Ada." in Path(path).read_text()
    assert by_path(read_document(Path(path)).value)["garden.dig"]["parameters"] == obj(a={"enum": words})
