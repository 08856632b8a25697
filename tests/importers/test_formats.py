import json

import pytest

from tests.importers.building import TEXT, function, obj, openapi, parameter, tool

SCHEMA = obj(["bed"], bed=TEXT)


def test_an_mcp_result_gives_its_name_instructions_and_hints(cli, save):
    tools = [
        tool("look", SCHEMA, annotations={"readOnlyHint": True}, outputSchema=SCHEMA, icons=[]),
        tool("dig"),
    ]
    result = {"serverInfo": {"name": "My Garden"}, "instructions": "Beds and pots.", "tools": tools}
    [garden] = json.loads(cli("import", save("a.json", {"jsonrpc": "2.0", "result": result})).out)["tools"]
    look, dig = garden["tools"]
    assert (garden["name"], garden["description"]) == ("My_Garden", "Beds and pots.")
    assert (look["output_schema"], look["x-toolsearch"]["read_only"]) == (SCHEMA, True)
    assert dig["x-toolsearch"] == {"source": {"type": "mcp", "server": "My_Garden", "tool": "dig"}}


def test_chat_and_anthropic_lists_stay_flat_and_lose_their_built_in_tools(imported):
    grammar = {"syntax": "regex", "definition": "a+"}
    functions = imported(
        [
            {"type": "function", "function": {"name": "dig", "parameters": SCHEMA}},
            {"type": "custom", "custom": {"name": "note", "format": {"type": "grammar", "grammar": grammar}}},
            {
                "name": "sow",
                "input_schema": SCHEMA,
                "strict": True,
                "allowed_callers": ["code_execution_20250825"],
            },
            {"type": "web_search_20250305", "name": "web_search"},
            {"type": "tool_search", "execution": "client", "parameters": SCHEMA},
            {"type": "code_interpreter"},
        ]
    )
    common = {"type": "function", "parameters": SCHEMA, "strict": False, "defer_loading": True}
    assert functions == {
        "dig": common | {"name": "dig"},
        "note": {
            "type": "custom",
            "name": "note",
            "format": {"type": "grammar"} | grammar,
            "defer_loading": True,
        },
        "sow": common | {"name": "sow", "allowed_callers": ["programmatic"]},
    }


@pytest.mark.parametrize("name", ["garden.yml", "garden.YAML"])
def test_a_file_as_people_save_it_gives_the_clean_result(imported, name):
    text = "\ufefftools:\r\n\r\n- name: dig\r\n"
    text += "  inputSchema: {type: object, properties: {a: {enum: [no, 2024-01-02]}}}\r\n"
    clean = [{"name": "dig", "inputSchema": obj(a={"enum": ["no", "2024-01-02"]})}]
    assert imported(text, name=name) == imported(clean)


@pytest.mark.parametrize("text", ['{"a": 1}', '{"tools": 3}', "[1,", "3", '{"openapi": "9"}', ""])
def test_an_unreadable_source_is_an_error_with_its_place(cli, save, text):
    result = cli("import", path := save("a.json", text))
    assert (result.code, result.out) == (2, "")
    assert result.err.startswith(f"error: {path}:1:")


def test_text_from_a_source_cannot_drive_the_terminal(cli, save):
    assert (
        "\x1b"
        not in cli("import", save("a.json", [function("a\x1b[2J", obj(**{"\x1b": {"type": "array"}}))])).err
    )


def test_lint_reports_the_authors_faults_at_their_lines_and_nothing_that_is_derived(cli, save):
    listing = "tools:\n- name: bed.water\n"
    listing += "  inputSchema:\n    type: object\n    properties:\n      a: {type: array}\n"
    result = cli("lint", path := save("terminal.yaml", listing))
    errors = [line for line in result.out.splitlines() if "error" in line and line.startswith(path)]
    assert result.code == 1
    assert [line.split(":")[1] for line in errors] == ["2", "6"]

    bound = {"type": "number", "minimum": 0, "exclusiveMinimum": True, "nullable": True}
    operation = {"tags": ["web / shop"], "parameters": [parameter("n", "query", bound)]}
    assert cli("lint", save("web.json", openapi({"/a.b": {"get": operation, "put": {}}}))).code == 0


def test_an_import_registers_and_is_found(cli, save, project):
    watering = {"operationId": "water", "summary": "Water a garden bed.", "tags": ["beds"]}
    sources = (
        save("garden.json", openapi({"/beds": {"post": watering}})),
        save("shed.json", [tool("rake.leaves")]),
    )
    project.publish(json.loads(cli("import", *sources).out)["tools"])
    hits = project.http.post("/search", json={"goal": "water the garden bed"}).json()["hits"]
    assert hits[0]["path"] == "beds.water"


def test_standard_input_past_the_limit_is_refused_and_not_cut_short(cli):
    lines = [f"- {{type: function, name: f{number}}}\n" for number in range(10)]
    limit = {"TOOLSEARCH_MAX_CATALOG_BYTES": str(len("".join(lines[:-1])))}
    result = cli("import", "-", input="".join(lines), env=limit)
    assert (result.code, result.out) == (2, "") and "TOOLSEARCH_MAX_CATALOG_BYTES" in result.err
