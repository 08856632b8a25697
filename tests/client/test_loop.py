import asyncio
import json

import httpx2
import pytest
from openai import BadRequestError
from openai.types.responses import EasyInputMessage
from pydantic import BaseModel

from tests.client.shop import BILLING, SHIPPING, SHOP, loaded
from tests.support.entries import taking
from tests.support.scripted_model import blind_call, call, say, say_results, search
from toolsearch import AsyncClient, AsyncConversation, Client, Conversation, ToolsearchError, Unreachable

SCRIPT = [
    search("cancel an unpaid invoice", limit=1),
    call("billing.void_invoice", number="F-19"),
    [search("refund a card payment"), search("weather forecast"), search("print a sticker")],
    [call("billing.refund_payment", cents=250), call("get_weather", city="Oslo")],
    [call("shipping.print_label", "^XA"), call("get_time")],
    say_results,
]
HANDLERS = {
    "billing.void_invoice": lambda number: f"voided {number}",
    "billing.refund_payment": lambda cents: {"refunded": cents},
    "get_weather": lambda city: f"rain in {city}",
    "shipping.print_label": lambda text: f"printed {text}",
    "get_time": lambda: "noon",
}
ANSWER = 'voided F-19 | {"refunded":250} | rain in Oslo | printed ^XA | noon'
MODES = [
    {},
    {"replay": False},
    {"stream": True},
    {"stream": True, "replay": False},
    {"websocket": True, "store": False},
    {"websocket": True, "replay": True},
]


@pytest.mark.parametrize("mode", MODES, ids=str)
@pytest.mark.parametrize("kind", ["blocking", "async"])
def test_a_whole_conversation_in_every_mode(kind, mode, model, openai, client, project):
    model.play(SCRIPT)

    async def talk():
        async with (
            model.async_openai() as sdk,
            AsyncClient(project.url, project.key, project.tenant, project.name) as catalog,
        ):
            return await AsyncConversation(sdk, catalog, HANDLERS, model="m", **mode).run("Go.")

    if kind == "async":
        response = asyncio.run(talk())
    else:
        response = Conversation(openai, client, HANDLERS, model="m", **mode).run("Go.")
    assert response.output_text == ANSWER
    assert model.finished and model.prefix_is_stable
    chained = not mode.get("replay", "websocket" not in mode)
    assert len(model.contexts[1].body["input"]) == (1 if chained else 3)


def test_the_five_lines_work_with_the_sdks_objects(model, openai, catalog):
    model.play([search("cancel an invoice"), search("track a parcel"), say("Ready.")])
    history = [{"role": "user", "content": "Go."}]
    for _ in range(3):
        response = openai.responses.create(model="m", input=history, tools=catalog.tools())
        history += response.output
        history += catalog.answers(history)
    assert {"billing.void_invoice", "shipping.track_parcel"} <= model.contexts[-1].callable.keys()
    assert model.finished and model.prefix_is_stable


def test_flat_survives_a_provider_that_refuses_a_repeated_namespace(model, openai, catalog):
    model.refuse_repeated_namespace = True
    model.play(SCRIPT)
    with pytest.raises(BadRequestError, match="Duplicate namespace"):
        Conversation(openai, catalog, HANDLERS, model="m").run("Go.")
    model.play(SCRIPT)
    assert (
        Conversation(openai, catalog, HANDLERS, model="m", options={"flat": True}).run("Go.").output_text
        == ANSWER
    )
    assert model.finished and model.prefix_is_stable


def test_an_async_conversation_takes_a_local_catalog_and_async_handlers(model, local):
    model.play(SCRIPT)
    events = []

    async def get_time():
        return "noon"

    async def talk():
        async with model.async_openai() as sdk:
            handlers = HANDLERS | {"get_time": get_time}
            return await AsyncConversation(sdk, local, handlers, model="m", on_event=events.append).run("Go.")

    assert asyncio.run(talk()).output_text == ANSWER
    assert [event.delta for event in events if event.type == "response.output_text.delta"] == [ANSWER]


def test_mixing_blocking_and_async_parts_is_a_clear_error(model, openai, local):
    async def get_time():
        return "noon"

    model.play([call("get_time")])
    with pytest.raises(TypeError, match="get_time is async"):
        Conversation(openai, local, {"get_time": get_time}, model="m").run("Go.")
    with pytest.raises(TypeError, match="AsyncOpenAI"):
        AsyncConversation(openai, local, model="m")


def test_a_publish_in_mid_conversation_leaves_the_prefix_alone(model, openai, client):
    model.play([search("cancel an invoice"), say("One."), say("Two.")])
    chat = Conversation(openai, client, model="m")
    chat.run("Go.")
    client.publish([*SHOP, taking("roll_dice", "Roll dice.", defer_loading=False)])
    chat.run("Again.")
    assert model.finished and model.prefix_is_stable


def test_the_turn_limit_leaves_a_history_that_can_go_on(model, openai, local):
    model.play([call("get_time")] * 3 + [say_results])
    chat = Conversation(openai, local, HANDLERS, model="m", max_turns=2)
    with pytest.raises(ToolsearchError) as raised:
        chat.run("Go.")
    assert (raised.value.code, len(model.contexts)) == ("turn_limit", 2)
    assert chat.run().output_text == "noon | noon | noon"


@pytest.mark.parametrize("mode", [{}, {"replay": False}, {"websocket": True, "store": False}], ids=str)
@pytest.mark.parametrize("fails_at", range(4))
def test_a_turn_can_be_retried_after_the_server_was_down(fails_at, mode, model, openai, client, project):
    """It goes down before each request in turn: for the tools, a search, and two look-ups."""

    class Flaky(httpx2.HTTPTransport):
        sent = 0

        def handle_request(self, request):
            self.sent += 1
            if self.sent == fails_at + 1:
                raise httpx2.ConnectError("refused")
            return super().handle_request(request)

    voided = []
    twice = [call("billing.void_invoice", number=number) for number in "AB"]
    model.play([search("cancel an invoice"), twice, say("Done.")])
    with httpx2.Client(transport=Flaky()) as http:
        flaky = Client(project.url, project.key, project.tenant, project.name, retries=0, http_client=http)
        handlers = {"billing.void_invoice": lambda number: voided.append(number)}
        chat = Conversation(openai, flaky, handlers, model="m", **mode)
        with pytest.raises(Unreachable, match=project.url):
            chat.run("Go.")
        assert chat.run().output_text == "Done."
    assert voided == ["A", "B"]
    assert all(item["tools"] for item in chat.history if item.get("type") == "tool_search_output")


def test_outputs_follow_their_calls_when_the_user_has_spoken_since(model, openai, local):
    model.play([say_results])
    history = [blind_call("get_time") | {"call_id": "call_old"}]
    Conversation(openai, local, HANDLERS, model="m", history=history).run("Well?")
    assert [item.get("type", "user") for item in history] == [
        "function_call",
        "function_call_output",
        "user",
        "message",
    ]


@pytest.mark.parametrize(
    "mode", [{"replay": False}, {"replay": False, "stream": True}, {"websocket": True}], ids=str
)
def test_a_forgotten_response_id_is_replayed_in_full(mode, model, openai, local):
    model.play([call("get_time"), say("One."), say_results])
    chat = Conversation(openai, local, HANDLERS, model="m", **mode)
    chat.run("Go.")
    model.stored.clear()
    assert chat.run("Again.").output_text == "noon"
    assert len(model.refused) == 1 and model.prefix_is_stable


def test_a_removed_function_is_not_run_and_can_be_pruned(model, openai, client):
    model.play(
        [search("cancel an invoice"), say("Found."), call("billing.void_invoice", number="1"), say_results]
    )
    chat = Conversation(openai, client, HANDLERS, model="m", replay=False)
    chat.run("Go.")
    client.publish([SHIPPING])
    assert "billing.void_invoice is not available" in chat.run("Do it.").output_text
    chat.history[:] = client.prune(chat.history)
    model.script = [say("Gone.")]
    chat.run("And now?")
    assert model.finished and "billing.void_invoice" not in model.contexts[-1].callable


def test_a_program_calls_only_what_allows_it(model, openai, catalog):
    program = {"type": "program", "call_id": "call_p", "code": "await tools.x()", "fingerprint": "f1"}
    from_program = {"caller": {"type": "program", "caller_id": "call_p"}}
    model.play(
        [
            search("list overdue debts"),
            call("billing.list_debts"),
            [program, *(blind_call(path) | from_program for path in ("billing.list_debts", "get_time"))],
            {"type": "program_output", "call_id": "call_p", "result": "3", "status": "completed"},
            say("Three."),
        ]
    )
    handlers = HANDLERS | {"billing.list_debts": lambda: [1, 2]}
    chat = Conversation(openai, catalog, handlers, model="m", tools=[{"type": "programmatic_tool_calling"}])
    assert chat.run("Go.").output_text == "Three."
    direct, allowed, barred = model.contexts[-1].results
    assert json.loads(direct) == {"error": "billing.list_debts can only be called from a program."}
    assert allowed == "[1,2]"
    assert json.loads(barred) == {"error": "get_time can only be called directly."}
    assert model.finished and model.prefix_is_stable


def test_the_applications_own_tools_run_beside_the_catalogs(model, openai, local):
    model.play([call("ask_user", question="Sure?"), say_results])
    own = taking("ask_user", "Ask the user.", {"question": "string"}, strict=False)
    chat = Conversation(openai, local, {"ask_user": lambda question: "Yes."}, model="m", tools=[own])
    assert chat.run("Go.").output_text == "Yes."


def test_a_call_that_only_the_application_can_answer_ends_the_run(model, openai, local):
    model.play([[call("get_time"), {"type": "apply_patch_call", "status": "completed"}]])
    response = Conversation(openai, local, HANDLERS, model="m").run("Go.")
    assert response.output[-1].type == "apply_patch_call" and model.finished


def test_named_functions_load_with_no_search(model, openai, catalog):
    model.play([call("billing.void_invoice", number="7"), say_results])
    item = catalog.additional_tools(["billing.void_invoice"])
    chat = Conversation(openai, catalog, HANDLERS, model="m", history=[item])
    assert chat.run("Go.").output_text == "voided 7"
    assert loaded(item) == ["billing.void_invoice"]


class Count(BaseModel):
    total: int


@pytest.mark.parametrize(
    "kept",
    [lambda item: item, BaseModel.model_dump, lambda item: item.to_dict()],
    ids=["object", "dump", "dict"],
)
@pytest.mark.filterwarnings("ignore:Pydantic serializer warnings")
def test_a_history_goes_on_however_the_sdks_items_were_kept(kept, model, openai, local):
    model.play([[say('{"total": 1}'), call("get_time")], say_results])
    output = openai.responses.parse(model="m", input="Go.", tools=local.tools(), text_format=Count).output
    chat = Conversation(openai, local, HANDLERS, model="m", history=[*map(kept, output)])
    assert chat.run(EasyInputMessage(role="user", content="Well?")).output_text == "noon"
    sent = json.dumps(model.contexts[-1].items)
    assert "parsed" not in sent and "async_" not in sent and '"caller"' not in sent


def test_an_own_tool_hides_an_eager_function_of_its_name(model, openai, local):
    model.play([call("get_time", zone="UTC"), say_results])
    own = taking("get_time", "Tell the time anywhere.", {"zone": "string"}, strict=False)
    chat = Conversation(openai, local, {"get_time": lambda zone: zone}, model="m", tools=[own])
    assert chat.run("Go.").output_text == "UTC"


def test_a_new_websocket_is_not_asked_for_an_unstored_response(model, openai, local):
    model.play([say("One."), say("Two.")])
    chat = Conversation(openai, local, model="m", websocket=True, store=False)
    chat.run("Go.")
    chat.run("Again.")
    assert model.finished and model.prefix_is_stable


def test_an_error_event_is_raised(model, openai, local):
    with pytest.raises(ToolsearchError, match="no turn left") as raised:
        Conversation(openai, local, model="m", websocket=True).run("Go.")
    assert raised.value.code == "model_failed"


def _without(key):
    return lambda item: {name: value for name, value in item.items() if name != key}


@pytest.mark.parametrize(
    ("kind", "damage", "refusal"),
    [
        ("tool_search_output", lambda item: {"role": "user", "content": "Hm."}, "No tool output found"),
        ("function_call", _without("namespace"), "Missing namespace"),
        ("tool_search_output", lambda item: item | {"score": 1}, "Unknown parameter"),
        ("tool_search_output", lambda item: item | {"tools": [BILLING | {"tools": []}]}, r"input\[2\]"),
        (
            "tool_search_output",
            lambda item: (
                item | {"tools": [taking("f", "F.", {"a": "array"}, strict=False, defer_loading=True)]}
            ),
            "items",
        ),
    ],
)
def test_the_scripted_endpoint_refuses_what_the_api_does(kind, damage, refusal, model, openai, local):
    model.play([*SCRIPT[:2], say("Done."), say("Never.")])
    chat = Conversation(openai, local, HANDLERS, model="m")
    chat.run("Go.")
    damaged = [damage(item) if item.get("type") == kind else item for item in chat.history]
    with pytest.raises(BadRequestError, match=refusal):
        openai.responses.create(model="m", input=damaged, tools=local.tools())
