import datetime
import json
import re
from pathlib import Path

import pytest

from tests.lint.builders import closed, function, members, namespace, strict, with_argument, with_parameters
from toolsearch.definitions.files import read_document
from toolsearch.definitions.limits import Limits
from toolsearch.errors import ToolsearchError
from toolsearch.lint import check, check_entry, require_valid
from toolsearch.lint.registry import RULES
from toolsearch.lint.rules.entries import RESERVED
from toolsearch.lint.rules.strict import FORMATS, REFUSED

BUILDERS = {
    "tools": lambda tools: tools,
    "namespace": lambda keys: [namespace(**keys)],
    "function": lambda keys: [function(**keys)],
    "parameters": lambda schema: [with_parameters(schema)],
    "argument": lambda schema: [with_argument(schema)],
    "strict": lambda schema: [strict(schema)],
}
CASES = [
    pytest.param(code, verdict, case, id=f"{code}: {name}")
    for code, verdicts in read_document(Path(__file__).with_name("rule_cases.yaml")).value.items()
    for verdict, cases in verdicts.items()
    for name, case in cases.items()
]


def codes(findings, severity=None):
    return {finding.code for finding in findings if severity in (None, finding.severity)}


@pytest.mark.parametrize(("code", "verdict", "case"), CASES)
def test_case(code, verdict, case):
    [kind] = case.keys() - {"at"}
    findings = check(BUILDERS[kind](case[kind]))
    pointers = [finding.pointer for finding in findings if finding.code == code]
    if verdict == "fail":
        assert any(pointer.endswith(case.get("at", "")) for pointer in pointers), findings
    else:
        assert not pointers and not codes(findings, "error"), findings


def embedded(rule, example):
    """Examples show only the keys that matter."""
    if isinstance(example, list):
        return [{"type": "function"} | entry for entry in example]
    if "tools" in example or rule.scopes == ("namespace",):
        return [namespace(**example)]
    if "parameters" in example or not ({"parameters", "strict"} & {*rule.scopes} or "pattern" in example):
        return [function(**example)]
    if "strict" in rule.scopes:
        return [strict({"additionalProperties": False} | example if "required" in example else example)]
    return [with_parameters(example) if "properties" in example else with_argument(example)]


@pytest.mark.parametrize(
    "rule", [rule for rule in RULES.values() if "Bad:" in rule.explanation], ids=lambda r: r.code
)
def test_a_rules_examples_are_true(rule):
    bad, good = (
        embedded(rule, json.loads(text)) for text in re.findall("(?m)^(?:Bad|Good): (.*)", rule.explanation)
    )
    assert rule.code in codes(check(bad))
    assert rule.code not in codes(check(good))
    assert not codes(check(good), "error")


@pytest.mark.parametrize(
    ("code", "words"), [("reserved-name", RESERVED), ("strict-keyword", REFUSED), ("strict-format", FORMATS)]
)
def test_a_rule_lists_all_its_words(code, words):
    assert [word for word in words if f"`{word}`" not in RULES[code].explanation] == []


def nested(levels, wrap, inner):
    for _ in range(levels):
        inner = wrap(inner)
    return inner


STRING = {"type": "string"}


@pytest.mark.parametrize(
    ("code", "most", "build"),
    [
        ("large-namespace", 9, lambda n: namespace(tools=members(n))),
        ("too-many-eager", 9, lambda n: namespace(tools=members(n, defer_loading=False))),
        ("namespace-description", 1024, lambda n: namespace(description="é" * n)),
        ("long-description", 1024, lambda n: function(description="é" * n)),
        ("large-definition", 8000, lambda n: function(description="x" * (n - 47))),
        ("function-too-large", 256 * 1024, lambda n: function(description="x" * (n - 47))),
        ("schema-too-deep", 64, lambda n: with_argument(nested(n - 2, lambda s: {"items": s}, {}))),
        ("invalid-data", 180, lambda n: with_argument({"default": nested(n - 4, lambda v: [v], 0)})),
        ("invalid-pattern", 32_000, lambda n: with_argument({"pattern": "a" * n})),
        ("strict-too-large", 10, lambda n: strict(nested(n - 1, lambda s: closed({"a": s}), STRING))),
        ("strict-too-large", 5000, lambda n: strict(closed({f"p{i}": STRING for i in range(n - 1)}))),
        ("strict-too-large", 1000, lambda n: strict({"enum": list(range(n))})),
        ("strict-too-large", 250, lambda n: strict({"enum": [f"{i:0100}" for i in range(n)]})),
        ("strict-too-large", 120_000, lambda n: strict({"const": "x" * (n - 1)})),
    ],
)
def test_a_size_is_allowed_up_to_its_limit(code, most, build):
    assert code not in codes(check([build(most)]))
    assert code in codes(check([build(most + 1)]))


def test_strict_definitions_are_counted_apart():
    deep = nested(9, lambda schema: closed({"a": schema}), {"$ref": "#/$defs/D"})
    parameters = closed({"a": deep}) | {"$defs": {"D": closed({"a": deep})}}
    assert check([function(strict=True, parameters=parameters)], warnings=False) == []


def test_chat_completions_counts_the_search_tool_among_its_128():
    assert not check(members(127, defer_loading=False), targets=["chat"])
    assert codes(check(members(128, defer_loading=False), targets=["chat"]), "error") == {
        "chat-too-many-tools"
    }


@pytest.mark.parametrize(
    "setting", ["max_functions", "max_catalog_bytes", "max_function_bytes", "max_schema_depth"]
)
def test_a_limit_is_named_with_its_setting(setting):
    entries = [namespace(tools=[with_argument({}, name="a"), with_argument({}, name="b")])]
    findings = check(entries, limits=Limits(**{setting: 1}), warnings=False)
    assert f"limit of 1 (TOOLSEARCH_{setting.upper()})" in findings[0].message


def self_containing():
    value = []
    value.append(value)
    return value


@pytest.mark.parametrize(
    "value",
    [
        *(
            "a\0b",
            "\ud800",
            float("nan"),
            float("inf"),
            (1, 2),
            {1},
            b"x",
            datetime.date.min,
            {1: 2},
            {"\ud800": 1},
        ),
        pytest.param(10**5000, id="huge"),
        pytest.param(self_containing(), id="cycle"),
        pytest.param(nested(5000, lambda value: [value], 0), id="deep"),
    ],
    ids=ascii,
)
def test_what_json_cannot_hold_is_refused_at_its_place(value):
    [finding] = check([with_argument({"default": value})], warnings=False)
    assert finding.code == "invalid-data"
    assert finding.pointer.startswith("/tools/0/parameters/properties/a/default")
    assert json.dumps(finding, ensure_ascii=False).encode()


def test_text_that_spells_an_escape_is_no_nul():
    assert check([function(description="Strips \\u0000.")]) == []


def test_no_finding_repeats_a_secret():
    secret = "sk-live0123456789abcdefghijklmn"
    entries = [
        {"type": "mcp", "server_url": "https://u:hunter2@example.com", "authorization": secret},
        with_argument(
            {"default": secret, "minimum": secret, "pattern": f"(?P<{secret}>)"}, name=secret + "."
        ),
        with_argument(
            {"$ref": "https://example.com/?token=hunter2"}, **{"x-toolsearch": {"requires": [secret]}}
        ),
    ]
    report = json.dumps(check(entries))
    assert "exposed-secret" in report
    assert secret not in report and "hunter2" not in report


def test_a_refusal_has_every_finding_and_spells_out_the_first():
    with pytest.raises(ToolsearchError) as raised:
        require_valid([with_argument({"type": "array"}, name=f"f{i}", description=str(i)) for i in range(7)])
    assert raised.value.code == "invalid_catalog"
    assert "/tools/0/parameters/properties/a: f0: This array has no `items`" in raised.value.message
    assert sum(finding["severity"] == "error" for finding in raised.value.details["findings"]) == 7


def test_settings_on_entries_never_decide_what_can_be_registered():
    bare = function(description="", **{"x-toolsearch": {"lint": {"fatal": ["all"]}}})
    quiet = function(
        name="g", description="", **{"x-toolsearch": {"lint": {"ignore": ["missing-description"]}}}
    )
    assert [(finding.path, finding.severity) for finding in require_valid([bare, quiet])] == [
        ("f", "warning")
    ]


NINE_EAGER = [(f"n.e{index}", True) for index in range(9)]


@pytest.mark.parametrize(
    ("entry", "inside", "elsewhere", "expected"),
    [
        (function(), None, [("n.f", False)], set()),
        (function(), None, [("f.g", False)], {"name-clash"}),
        (namespace(), None, [("n", False)], {"name-clash"}),
        (function(name="n"), namespace(), [], {"name-clash"}),
        (function(name="web"), namespace(), [], set()),
        (function(), namespace(), [("n.f", False)], {"duplicate-name"}),
        (function(), namespace(), NINE_EAGER, set()),
        (function(defer_loading=False), namespace(), NINE_EAGER, {"too-many-eager"}),
        (function(), None, [*NINE_EAGER, ("g", False)], {"catalog-too-large"}),
        (function(**{"x-toolsearch": {"requires": ["n.e0"]}}), None, NINE_EAGER, set()),
        (function(**{"x-toolsearch": {"requires": ["e0"]}}), None, NINE_EAGER, {"unknown-requires"}),
    ],
)
def test_one_entry_is_checked_against_the_stored_rest(entry, inside, elsewhere, expected):
    findings = check_entry(entry, namespace=inside, elsewhere=elsewhere, limits=Limits(max_functions=10))
    assert codes(findings) == expected
    assert all(not finding.pointer.startswith("/tools") for finding in findings)
