import asyncio
import json
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, Field

from tests.client.shop import function_call, loaded, search_call
from tests.support.entries import taking
from toolsearch import (
    AsyncDispatcher,
    Client,
    Dispatcher,
    LocalCatalog,
    Refused,
    ToolError,
    function,
    handlers_of,
    namespace,
)
from toolsearch.definitions.names import flat_names

VOID = "billing.void_invoice"


@pytest.mark.parametrize(
    ("name", "arguments", "said"),
    [
        (VOID, '{"number": 19}', 'number: 19 is not of type "string"'),
        (VOID, "", '"number" is a required property'),
        (VOID, '{"number": "1", "as_admin": true}', "as_admin"),
        (VOID, '{"number": "1"', "not JSON"),
        (VOID, '{"number": "1", "number": "2"}', "not JSON"),
        (VOID, "[" * 5000, "not JSON"),
        (VOID, '["1"]', 'not of type "object"'),
        (VOID, json.dumps({"number": ["x" * 100_000]}), 'not of type "string"'),
        ("billing", "{}", "not available"),
        ("billing.nope", "{}", "not available"),
        (f"nope,{VOID}", '{"number": "1"}', "not available"),
        ("../catalog", "{}", "not available"),
        ("get_weather", '{"city": "Oslo"}', "no handler"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_call_gets_an_error_result_and_nothing_runs(local, name, arguments, said):
    ran = []
    result = Dispatcher(local, {VOID: lambda number, as_admin=False: ran.append(number)}).run(name, arguments)
    assert result.failed and said in json.loads(result.output)["error"] and len(result.output) < 600
    assert not ran


@pytest.mark.parametrize(
    "filters", [{"read_only": True}, {"namespaces": ["shipping"]}, {"only": ["shipping"]}]
)
def test_what_a_filter_hides_is_not_run(local, filters):
    handlers = {VOID: lambda number: "voided", "shipping.track_parcel": lambda code: "Oslo"}
    dispatcher = Dispatcher(local, handlers, **filters)
    assert "not available" in dispatcher.run(VOID, {"number": "1"}).output
    assert dispatcher.run("shipping.track_parcel", {"code": "1"}).output == "Oslo"


@pytest.mark.parametrize("filters", [{"readonly": True}, {"namespaces": "shipping"}])
def test_a_mistyped_filter_is_refused(local, filters):
    with pytest.raises(Refused, match=next(iter(filters))):
        Dispatcher(local, **filters)


def test_what_the_key_may_not_see_is_not_run(client, project):
    grant = client.create_key("search", project=project.name, namespaces=["shipping"])
    with Client(project.url, grant["key"]) as narrow:
        dispatcher = Dispatcher(
            narrow, {VOID: lambda number: "voided", "shipping.track_parcel": lambda code: "Oslo"}
        )
        calls = [
            function_call(VOID, '{"number": "1"}', "a"),
            function_call("shipping.track_parcel", '{"code": "1"}', "b"),
        ]
        hidden, granted = dispatcher.results(calls)
        assert "not available" in hidden["output"] and granted["output"] == "Oslo"
        client.revoke_key(grant["id"])
        with pytest.raises(Refused) as raised:
            dispatcher.results(calls)
        assert raised.value.code == "unauthorized"


def test_every_flat_name_reaches_its_own_function():
    tools = [
        namespace("a", "A.", [taking("b__c", "One."), taking("d", "Two."), taking("x" * 64, "Three.")]),
        namespace("a__b", "B.", [taking("c", "Four.")]),
        taking("a__d", "Five."),
    ]
    names = flat_names(["a.b__c", "a.d", "a." + "x" * 64, "a__b.c", "a__d"])
    catalog = LocalCatalog(tools, model="none")
    assert {name: found.path for name, found in catalog.resolve(names.values()).items()} == {
        name: path for path, name in names.items()
    }


def test_a_call_that_was_cut_short_is_not_run(local):
    item = Dispatcher(local, {"get_time": lambda: "noon"}).result(
        function_call("get_time", "", status="incomplete")
    )
    assert "cut short" in item["output"]


def test_a_reference_is_never_fetched(local, tmp_path):
    (tmp_path / "any.json").write_text("{}")
    own = taking("own", "Own.")
    own["parameters"]["properties"]["a"] = {"$ref": (tmp_path / "any.json").as_uri()}
    assert Dispatcher(local, {"own": lambda a: "ran"}, own_tools=[own]).run("own", {"a": 1}).failed


@pytest.mark.parametrize(
    ("pattern", "fits"), [(r"^a+\Z", "aa"), ("^{a}$", "{a}"), ("^a{,2}$", "aa"), ("^a$", "a")]
)
def test_any_pattern_that_a_catalog_may_hold_is_checked(pattern, fits):
    tool = taking("f", "F.", {"text": "string"})
    tool["parameters"]["properties"]["text"]["pattern"] = pattern
    dispatcher = Dispatcher(LocalCatalog([tool], model="none"), {"f": lambda text: text})
    assert dispatcher.run("f", {"text": fits}).output == fits
    assert "does not match" in dispatcher.run("f", {"text": "b"}).output


def test_a_key_pattern_that_only_python_compiles_is_checked():
    tool = taking("f", "F.")
    tool["parameters"] |= {
        "patternProperties": {r"^a+\Z": {"type": "integer"}},
        "additionalProperties": False,
    }
    dispatcher = Dispatcher(LocalCatalog([tool], model="none"), {"f": lambda **given: given})
    assert dispatcher.run("f", {"aa": 1}).output == '{"aa":1}'
    assert "aa: 'x' is not of type" in dispatcher.run("f", {"aa": "x"}).output
    assert "'b' does not match" in dispatcher.run("f", {"b": 1}).output


def test_a_stray_stop_iteration_in_a_thread_is_a_failed_result(local):
    dispatcher = AsyncDispatcher(local, {"get_time": lambda: next(iter(()))})
    assert asyncio.run(asyncio.wait_for(dispatcher.run("get_time", {}), 10)).failed


def test_only_a_tool_error_shows_its_text(local, caplog):
    def failing(error):
        def handler():
            raise error

        return Dispatcher(local, {"get_time": handler}).run("get_time", "{}")

    assert json.loads(failing(ToolError("The clock is stopped.")).output) == {
        "error": "The clock is stopped."
    }
    assert json.loads(failing(OSError("password=hunter2")).output) == {
        "error": "get_time failed with OSError."
    }
    assert "hunter2" in caplog.text


@dataclass
class Stamp:
    day: date


IMAGE = [{"type": "input_image", "file_id": "file_1"}]


@pytest.mark.parametrize(
    ("value", "output"),
    [
        (None, "null"),
        ("é\ud83d", "é?"),
        ([], "[]"),
        (Stamp(date(2027, 1, 3)), '{"day":"2027-01-03"}'),
        (IMAGE, IMAGE),
    ],
    ids=["none", "text", "list", "dataclass", "content"],
)
def test_results_are_made_fit_to_send(local, value, output):
    assert Dispatcher(local, {"get_time": lambda: value}).run("get_time", {}) == (output, False)


def test_a_result_that_is_not_json_still_answers_the_call(local):
    assert "The call was made" in Dispatcher(local, {"get_time": object}).run("get_time", {}).output


class Guest(BaseModel):
    name: str


def book_room(
    day: date, guest: "Guest", beds: Annotated[int, Field(ge=1)] = 1, view: Literal["sea"] | None = None
):
    """Book a hotel room.

    Args:
        day: The night of arrival.
    """
    return f"{guest.name} on {day:%A}, {beds}"


def test_typed_functions_are_a_catalog_with_its_handlers(client):
    tools = [namespace("hotel", "Rooms.", [book_room]), function(book_room, name="rebook", read_only=True)]
    local = LocalCatalog(tools, model="none")
    client.publish(tools)
    assert client.definitions() == local.definitions()
    (described,) = local.answer(search_call(paths=["hotel"]))["tools"][0]["tools"]
    assert described["description"] == "Book a hotel room."
    assert described["parameters"]["required"] == ["day", "guest"]
    day = {"type": "string", "format": "date", "description": "The night of arrival."}
    assert described["parameters"]["properties"]["day"] == day
    assert loaded(local.answer(search_call(goal="book a room"), read_only=True)) == ["rebook"]
    for dispatcher in (Dispatcher(local), Dispatcher(client, handlers_of(tools))):
        arguments = {"day": "2027-01-03", "guest": {"name": "Ada"}}
        assert dispatcher.run("hotel.book_room", arguments).output == "Ada on Sunday, 1"
        assert (
            "day: Input should be a valid date"
            in dispatcher.run("rebook", arguments | {"day": "soon"}).output
        )


def test_one_typed_function_or_namespace_can_be_put(client):
    client.put_namespace("hotel", namespace("hotel", "Rooms.", [book_room]))
    client.put_function("hotel.rebook", function(book_room, name="rebook"))
    assert [entry["name"] for entry in client.get_namespace("hotel")["tools"]] == ["book_room", "rebook"]


def test_a_tuple_is_described_so_that_the_api_takes_it():
    def locate(point: tuple[float, float]):
        return repr(point)

    dispatcher = Dispatcher(LocalCatalog([locate], model="none"))
    assert dispatcher.run("locate", {"point": [1, 2]}).output == "(1.0, 2.0)"
    assert dispatcher.run("locate", {"point": [1, 2, 3]}).failed


def test_methods_are_deferred_whatever_their_siblings_say():
    class Desk:
        def ring(self, times: int = 1):
            """Ring the bell."""
            return "ding" * times

    catalog = LocalCatalog([Desk().ring, taking("other", "Other.", defer_loading=True)], model="none")
    assert len(catalog.tools()) == 1
    assert Dispatcher(catalog).run("ring", '{"times": 2}').output == "dingding"


def by_position(*names: str): ...
def opaque(handle: Dispatcher): ...
def undefined(thing: "Missing"): ...  # noqa: F821


@pytest.mark.parametrize(
    ("target", "said"),
    [
        (by_position, "by keyword"),
        (opaque, "opaque has no"),
        (undefined, "Missing"),
        (partial(book_room, beds=2), "partial"),
    ],
)
def test_a_function_that_cannot_be_described_is_refused(target, said):
    with pytest.raises(Refused, match=said):
        LocalCatalog([target], model="none")
