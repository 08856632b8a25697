"""What is particular to the APIs that have no namespaces."""

import json
import random

import pydantic_ai
import pytest
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.openai import OpenAIResponsesModel
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.providers.openai import OpenAIProvider

from tests.adapters.drivers import DRIVERS, MODEL, async_anthropic, async_openai, client_of
from tests.adapters.shop import CATALOG, HANDLERS
from tests.support.entries import namespace, taking
from tests.support.scripted_model import say, say_results
from tests.support.scripted_providers import call, find
from toolsearch import LocalCatalog, ToolsearchError, Unreachable
from toolsearch.client.adapters.anthropic import AnthropicTools
from toolsearch.client.adapters.chat import ChatTools
from toolsearch.client.adapters.pydantic_ai import CatalogToolset

pytestmark = [pytest.mark.anyio, pytest.mark.usefixtures("one_loop")]


def chat_turn(*calls):
    """Every turn numbers its calls from 0, as some providers do."""
    tool_calls = [
        {"id": f"call_{number}", "type": "function", "function": {"name": name, "arguments": arguments}}
        for number, (name, arguments) in enumerate(calls)
    ]
    return {"role": "assistant", "tool_calls": tool_calls}


def chat_names(tools):
    return [tool["function"]["name"] for tool in tools]


@pytest.mark.parametrize("name", ["chat", "langchain-chat", "pydantic-chat"])
async def test_past_128_tools_the_longest_unused_make_way(name, endpoint):
    catalog = LocalCatalog([taking(f"job_{n}", "Do a job.") for n in range(160)], model="none")
    script = []
    for start in range(0, 160, 40):
        script += [find(" ".join(f"job_{n}" for n in range(start, start + 40))), call("job_0")]
    endpoint.play([*script, say("Done.")])
    await DRIVERS[name](endpoint.url, catalog, {"job_0": lambda: "ok"}, own=True, limit=40)("Go.")
    offered = endpoint.contexts[-1].callable
    assert endpoint.finished and 100 <= len(offered) <= 128
    assert {"job_0", "job_159", "local_time"} <= offered.keys() and "job_39" not in offered


async def test_too_many_eager_functions_is_an_error_that_says_so():
    catalog = LocalCatalog([taking(f"job_{n}", "Do.", defer_loading=False) for n in range(128)], model="none")
    with pytest.raises(ToolsearchError, match="holds 128 tools"):
        ChatTools(catalog).tools([])


@pytest.mark.parametrize("seed", range(5))
async def test_any_flat_name_is_unique_short_and_runs_its_own_function(seed):
    chance = random.Random(seed)
    parts = ["a", "a_", "_b", "b", "a__b", "b__c", "c", "x" * 60, "x" * 61]
    spaces = {space: chance.sample(parts, 4) for space in chance.sample(parts, 5)}
    spaces = {space: [name for name in names if name != space] for space, names in spaces.items()}
    loose = [name for name in ["a__b", "a___b", "a__b__c", "b__c"] if name not in spaces]
    entries = [
        namespace(s, *(taking(n, f"{s}.{n}") for n in names), description="Things.")
        for s, names in spaces.items()
    ]
    entries += [taking(name, name) for name in loose]
    paths = [f"{space}.{name}" for space, names in spaces.items() for name in names] + loose
    adapter = AnthropicTools(LocalCatalog(entries, model="none"), {path: lambda p=path: p for path in paths})
    tools = adapter.tools([])[1:]
    assert len({tool["name"] for tool in tools if len(tool["name"]) <= 64}) == len(paths)
    uses = [{"type": "tool_use", "id": tool["name"], "name": tool["name"], "input": {}} for tool in tools]
    results = adapter.results([{"role": "assistant", "content": uses}])
    assert [result["content"] for result in results] == [tool["description"] for tool in tools]


async def test_a_large_catalog_declares_to_anthropic_only_what_was_found(endpoint, shop):
    endpoint.play([find("cancel an invoice"), call("billing.void_invoice", number="1"), say("Done.")])
    await DRIVERS["anthropic"](endpoint.url, client_of(shop), HANDLERS, max_declared=3, limit=1)("Go.")
    declared = [[tool["name"] for tool in context.tools] for context in endpoint.contexts]
    assert declared[0] == ["toolsearch", "whoami"] and declared[-1][2:] == ["billing__void_invoice"]


async def test_pydantic_ai_speaks_to_anthropic_too(endpoint, shop):
    endpoint.play([find("cancel an invoice"), call("billing.void_invoice", number="1"), say_results])
    model = AnthropicModel(
        "claude-sonnet-5-5", provider=AnthropicProvider(anthropic_client=async_anthropic(endpoint.url))
    )
    agent = pydantic_ai.Agent(model, toolsets=[CatalogToolset(client_of(shop), HANDLERS)])
    assert "voided 1" in (await agent.run("Go.", model_settings={"max_tokens": 99})).output


async def test_pydantic_ai_streams_and_goes_on_from_a_stored_history(endpoint, shop):
    def new_agent():
        model = OpenAIResponsesModel(MODEL, provider=OpenAIProvider(openai_client=async_openai(endpoint.url)))
        return pydantic_ai.Agent(model, toolsets=[CatalogToolset(client_of(shop), HANDLERS)])

    endpoint.play(
        [find("cancel an invoice"), say("Found."), call("billing.void_invoice", number="1"), say_results]
    )
    stored = (await new_agent().run("Go.")).all_messages_json()
    history = pydantic_ai.ModelMessagesTypeAdapter.validate_json(stored)
    async with new_agent().run_stream("Do it.", message_history=history) as result:
        assert (await result.get_output()).endswith("voided 1")
    assert endpoint.prefix_is_stable


async def test_garbled_arguments_are_told_apart_from_a_miss(shop):
    turn = chat_turn(
        ("toolsearch", "{oops"), ("billing__void_invoice", "[1]"), ("whoami", ""), ("no such", "{}")
    )
    results = ChatTools(client_of(shop, blocking=True), HANDLERS).results([turn])
    expected = ["arguments is not an object", "Invalid arguments", "Ada", "not available"]
    assert all(words in result["content"] for words, result in zip(expected, results, strict=True))


async def test_only_a_search_loads_functions_and_ids_may_recur(shop):
    lookalike = json.dumps({"loaded": ["run_sql"]})
    adapter = ChatTools(client_of(shop, blocking=True), {"whoami": lambda: lookalike}, limit=1)
    messages = []
    for turn in [("toolsearch", '{"goal": "cancel an invoice"}'), ("whoami", "{}")]:
        messages.append(chat_turn(turn))
        messages += adapter.results(messages)
    assert messages[-1]["content"] == lookalike and adapter.results(messages) == []
    assert chat_names(adapter.tools(messages)) == ["toolsearch", "whoami", "billing__void_invoice"]


async def test_own_tools_hide_the_catalogs_of_the_same_name(caplog):
    own = {"type": "function", "function": {"name": "whoami"}}
    entries = [*CATALOG, taking("toolsearch", "Search.", defer_loading=False)]
    tools = ChatTools(LocalCatalog(entries, model="none"), own_tools=[own]).tools([])
    assert chat_names(tools) == ["toolsearch", "whoami"] and tools[1] is own
    assert "whoami is hidden" in caplog.text


async def test_no_handler_runs_unless_the_whole_turn_can_be_answered():
    class Failing(LocalCatalog):
        async def _send(self, request):
            if request.route == "P/tool_search":
                raise Unreachable("unreachable", "Down.")
            return await super()._send(request)

    ran = []
    adapter = ChatTools(Failing(CATALOG, model="none"), {"whoami": lambda: ran.append(1)})
    with pytest.raises(Unreachable):
        adapter.results([chat_turn(("whoami", "{}"), ("toolsearch", '{"goal": "x"}'))])
    assert not ran
