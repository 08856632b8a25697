from pathlib import Path

import pytest

from tests.lint.builders import closed, function, members, namespace, with_argument, with_parameters
from toolsearch.definitions.entries import functions_of
from toolsearch.definitions.files import read_document
from toolsearch.lint.changes import compare

CASES = read_document(Path(__file__).with_name("change_cases.yaml")).value


def changes(before, after):
    return compare(list(functions_of(before)), list(functions_of(after)))


def said(before, after):
    return ["!" * change.breaking + change.message for change in changes([before], [after])]


@pytest.mark.parametrize("name", CASES)
def test_case(name):
    before, after, *expected = CASES[name]
    assert said(with_argument(before), with_argument(after)) == expected


def test_functions_come_and_go():
    found = changes([namespace(), function(name="kept")], [function(), function(name="kept")])
    assert [change[:3] for change in found] == [("n.f", "removed", True), ("f", "added", False)]


@pytest.mark.parametrize(
    ("keys", "forward", "back"),
    [
        ({"description": "Other."}, "The description", "The description"),
        ({"defer_loading": False}, "It is now eager", "It is now deferred"),
        ({"strict": True}, "`strict` is now on", "`strict` is now off"),
        ({"allowed_callers": ["direct", "programmatic"]}, "It now allows", "!It no longer allows"),
        ({"output_schema": {}}, "`output_schema` was added", "!`output_schema` was removed"),
        ({"x-toolsearch": {"read_only": True}}, "It is now read-only", "!It is no longer read-only"),
        ({"x-toolsearch": {"examples": ["do it"]}}, "Its `examples`", "Its `examples`"),
    ],
)
def test_an_entrys_own_keys(keys, forward, back):
    plain, other = function(parameters=closed({})), function(parameters=closed({}), **keys)
    [there], [again] = said(plain, other), said(other, plain)
    assert there.startswith(forward) and again.startswith(back)


def test_a_namespace_changes_once_however_many_members_it_has():
    found = changes([namespace(tools=members(3))], [namespace(description="Other.", tools=members(3)[::-1])])
    assert [(change.path, change.breaking) for change in found] == [("n", False)] * 2


def test_a_result_breaks_by_widening_or_losing_a_field():
    before = closed({"id": {"type": "string"}, "gone": {}, "size": {"type": "number"}})
    after = closed({"id": {"type": ["string", "null"]}, "size": {"type": "integer"}, "new": {}})
    assert said(function(output_schema=before), function(output_schema=after)) == [
        "!Result field `gone` was removed.",
        "!Result field `id` may now have the type `null`.",
        "Result field `size` no longer has the type `number`.",
        "Result field `new` was added.",
    ]


def test_a_change_is_found_behind_references_that_fan_out():
    def fan(leaf):
        steps = {f"D{i}": closed({key: {"$ref": f"#/$defs/D{i + 1}"} for key in "abc"}) for i in range(30)}
        return with_parameters({"properties": {"a": {"$ref": "#/$defs/D0"}}, "$defs": steps | {"D30": leaf}})

    assert {text[0] for text in said(fan({"enum": [1]}), fan({"enum": [1, 2]}))} == {"A"}
    assert {text[:2] for text in said(fan({"enum": [1, 2]}), fan({"enum": [1]}))} == {"!A"}


def test_what_is_too_intricate_to_compare_counts_as_breaking():
    before, after = (with_argument({"allOf": [{"anyOf": [{"minimum": n}, {}]}] * 60}) for n in (1, 2))
    [text] = said(before, after)
    assert text.startswith("!") and "too many alternatives" in text
