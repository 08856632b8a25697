import json
import random

import pytest
import yaml

from toolsearch.definitions.files import parse_document, read_catalog, read_document
from toolsearch.definitions.goals import Goal, read_goals
from toolsearch.definitions.limits import Limits
from toolsearch.definitions.pointers import pointer_to
from toolsearch.errors import ToolsearchError

ENUM = ["no", "on", "2027-01-03", "12:30", "1_000", 1, 1.5, 1000.0, 255, True, None]
TOOLS = [{"type": "function", "name": "né", "description": "One.\nTwo.\n", "x": {"200": ENUM}}]
AS_YAML = """\
tools:
  - type: function
    name: né  # A comment.
    description: |
      One.
      Two.
    x: {200: [no, on, 2027-01-03, 12:30, 1_000, 1, 1.5, 1e3, 0xff, true, ~]}
"""
SAVED = {
    "clean": lambda text: text,
    "BOM": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "blank lines": lambda text: f"\n \n{text}\n\n",
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", ["a.json", "A.JSON", "a.yaml", "a.yml", "A.YML", "json", "yaml"])
def test_a_catalog_reads_the_same_however_it_was_saved(tmp_path, name, saved):
    text = json.dumps(TOOLS, indent=1, ensure_ascii=False) if "json" in name.lower() else AS_YAML
    (tmp_path / name).write_bytes(SAVED[saved](text).encode())
    assert json.dumps(read_catalog(tmp_path / name)) == json.dumps(TOOLS)


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(30))


@pytest.mark.parametrize(
    ("name", "data", "place", "cause"),
    [
        ("a.json", b'{"a": 1,\n "a": 2}', "2:", "duplicate key"),
        ("a.json", '[\n"é", ]'.encode(), "2:6", "trailing comma"),
        ("a.json", b"[NaN]", "1:2", "not valid JSON"),
        ("a.json", b"", "1:1", "not valid JSON"),
        ("a.json", b"[" * 100_000, "1:", "recursion limit"),
        ("a.json", "[]".encode("utf-16"), "1:1", "save it as UTF-8"),
        ("a.yaml", b"\xef\xbb\xbfa: 1\nb: caf\xe9", "2:7", "save it as UTF-8"),
        ("a.yaml", b"a: 1\nb: 2\n'a': 3", "3:1", "duplicate key 'a', first on line 1"),
        ("a.yaml", b"a:\n\tb: 1", "2:1", "not valid YAML"),
        ("a.yaml", b"a: 1\nb: \0", "2:4", "control characters"),
        ("a.yaml", b"a: 1\n---\nb: 2", "3:1", "second YAML document"),
        ("a.yaml", b"a: !!python/name:os.system", "1:4", "tag"),
        ("a.yaml", b"a: .inf", "1:4", "cannot hold this number"),
        ("a.yaml", b"&a [*a]", "1:5", "no anchor"),
        ("a.yaml", b"<<: 1", "1:1", "takes a mapping"),
        ("a.yaml", b"? " * 5000, "1:3", "key must be text"),
        ("a.yaml", b"- " * 5000, "1:", "200 levels"),
        (
            "a.yaml",
            b"a: &a " + b"[" * 150 + b"]" * 150 + b"\nb: " + b"[" * 150 + b"*a" + b"]" * 150,
            "2:",
            "200 levels",
        ),
        ("a.yaml", BOMB.encode(), "7:", "aliases expand past"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_is_refused_with_its_line(name, data, place, cause):
    with pytest.raises(ToolsearchError, match=f"^{name}:{place}.*{cause}") as raised:
        parse_document(data, name)
    assert raised.value.code == "invalid_file"


def test_a_file_past_the_limit_is_refused(tmp_path):
    (tmp_path / "a.json").write_text("[    ]")
    with pytest.raises(ToolsearchError, match="TOOLSEARCH_MAX_CATALOG_BYTES"):
        read_document(tmp_path / "a.json", Limits(max_catalog_bytes=5))


def test_aliases_are_copies_and_own_keys_win_over_merged_ones():
    document = parse_document(b"---\na: &a {x: [1], y: 2}\nb: {z: 0, <<: [*a], y: 3}\n---\n", "a.yaml")
    assert document.value == {"a": {"x": [1], "y": 2}, "b": {"z": 0, "x": [1], "y": 3}}
    assert document.value["a"]["x"] is not document.value["b"]["x"]
    assert (document.locate("/b/x/0"), document.locate("/b/y")) == ((2, 12), (3, 21))


def test_a_folder_is_read_by_name_without_hidden_or_other_files(tmp_path):
    for name in ("b.YAML", "a/z.json", ".git/c.json", "notes.txt", ".hidden.json"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(json.dumps([name]))
    (tmp_path / "a" / "up").symlink_to(tmp_path)
    assert read_catalog(tmp_path) == ["a/z.json", "b.YAML"]


def test_an_empty_folder_or_file_is_no_empty_catalog(tmp_path):
    with pytest.raises(ToolsearchError, match=r"no \.json"):
        read_catalog(tmp_path)
    (tmp_path / "a.yaml").touch()
    with pytest.raises(ToolsearchError, match="not a catalog"):
        read_catalog(tmp_path)


@pytest.mark.parametrize("seed", range(20))
def test_every_key_is_located_where_it_is_written(seed):
    rng, pointers = random.Random(seed), {}

    def made(pointer, depth):
        if depth == 4 or rng.random() < 0.1 * depth:
            return rng.choice(['é"}],', "😀", 1.5, None, [], {}])
        if depth and rng.random() < 0.4:
            return [made(f"{pointer}/{index}", depth + 1) for index in range(3)]
        keys = [f"k{rng.randrange(10**9)}/~" for _ in range(3)]
        pointers.update({pointer + pointer_to(key): key for key in keys})
        return {key: made(pointer + pointer_to(key), depth + 1) for key in keys}

    value = made("", 0)
    texts = {
        "a.json": json.dumps(value, indent=rng.choice([None, 2, "\t"]), ensure_ascii=False),
        "a.yaml": yaml.safe_dump(value, default_flow_style=rng.random() < 0.5, allow_unicode=True),
    }
    for name, text in texts.items():
        document = parse_document(SAVED[rng.choice(["BOM", "CRLF"])](text).encode(), name)
        assert document.value == value
        for pointer, key in pointers.items():
            line, column = document.locate(pointer + "/nothing")
            assert text.split("\n")[line - 1][column - 1 :].lstrip('"').startswith(key)


@pytest.mark.parametrize("saved", SAVED)
def test_goals_take_every_shape_of_expectation(tmp_path, saved):
    shapes = ["a.x", ["a.x", "b"], [["a.x", "a.y"], "b"], []]
    text = "\n".join(json.dumps({"goal": "a\u2028b", "expect": each}, ensure_ascii=False) for each in shapes)
    (tmp_path / "goals.jsonl").write_bytes(SAVED[saved](text).encode())
    first = 3 if saved == "blank lines" else 1
    needs = [[["a.x"]], [["a.x"], ["b"]], [["a.x", "a.y"], ["b"]], []]
    assert read_goals(tmp_path / "goals.jsonl") == [
        Goal("a\u2028b", n, first + i) for i, n in enumerate(needs)
    ]


@pytest.mark.parametrize(
    "line", ["{", "[]", '{"goal": "a"}', '{"goal": " ", "expect": []}', '{"goal": "a", "expect": [[]]}']
)
def test_a_bad_goal_is_refused_with_its_line(tmp_path, line):
    (tmp_path / "goals.jsonl").write_text('{"goal": "a", "expect": []}\n\n' + line)
    with pytest.raises(ToolsearchError, match=r"goals\.jsonl:3:"):
        read_goals(tmp_path / "goals.jsonl")


def test_a_tab_in_yaml_is_named():
    with pytest.raises(ToolsearchError, match=r"a\.yaml:3:1: .* not tabs"):
        parse_document("# é\ntools:\n\t- x".encode(), "a.yaml")
