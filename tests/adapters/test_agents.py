"""The Agents SDK's own features, which must work as they do without a catalog."""

import json

import agents
import pytest

from tests.adapters.drivers import MODEL, async_openai, client_of, local_time
from tests.adapters.shop import HANDLERS
from tests.support.entries import taking
from tests.support.scripted_model import blind_call, say, say_results, search
from tests.support.scripted_providers import call
from toolsearch import LocalCatalog, Unreachable
from toolsearch.client.adapters.agents import CatalogModel

pytestmark = [pytest.mark.anyio, pytest.mark.usefixtures("one_loop")]

VOID = [search("cancel an invoice"), call("billing.void_invoice", number="F-19")]


@pytest.fixture
def agent_with(endpoint, shop):
    def make(script, handlers=HANDLERS, options=None, catalog=None, **settings):
        endpoint.play(script)
        model = CatalogModel(
            MODEL, async_openai(endpoint.url), catalog or client_of(shop), handlers, **(options or {})
        )
        return agents.Agent(name="shop", model=model, **settings)

    return make


def kinds(context):
    return [item.get("type", "message") for item in context.items]


async def streamed(*arguments, **settings):
    result = agents.Runner.run_streamed(*arguments, **settings)
    assert [event async for event in result.stream_events()]
    return result


@pytest.mark.parametrize("run", [agents.Runner.run, streamed])
async def test_stored_responses_are_continued(run, agent_with, endpoint):
    result = await run(agent_with([*VOID, say_results]), "Cancel it.", auto_previous_response_id=True)
    assert result.final_output == "voided F-19"
    assert [item["type"] for item in endpoint.contexts[1].body["input"]] == ["tool_search_output"]


async def test_the_model_gets_its_own_search_item_back(agent_with, endpoint):
    await agents.Runner.run(agent_with([*VOID, say("Done.")]), "Cancel it.")
    issued = next(iter(endpoint._issued.values()))
    assert endpoint.contexts[-1].items[1] == issued


async def test_a_session_keeps_what_is_loaded_and_calls_have_their_real_names(agent_with, endpoint):
    again = [search("cancel an invoice. convert money"), VOID[1], say("Done.")]
    agent, session = agent_with([*VOID, say("Done."), *again]), agents.SQLiteSession("one")
    await agents.Runner.run(agent, "Cancel it.", session=session)
    result = await agents.Runner.run(agent, "Again.", session=session)
    session.close()
    calls = [item.raw_item for item in result.new_items if item.type == "tool_call_item"]
    assert [(call.namespace, call.name) for call in calls] == [
        (None, "toolsearch"),
        ("billing", "void_invoice"),
    ]
    assert json.dumps(endpoint.contexts[-1].items).count("Cancel an unpaid invoice.") == 1
    assert endpoint.prefix_is_stable and result.context_wrapper.usage.requests == 3


async def test_searches_count_towards_the_turn_limit(agent_with):
    with pytest.raises(agents.MaxTurnsExceeded):
        await agents.Runner.run(agent_with([search("cancel an invoice")] * 3), "Go.", max_turns=2)


async def test_an_agent_with_no_catalog_can_take_over(agent_with, endpoint):
    other = agents.Agent(name="clerk", model=agents.OpenAIResponsesModel(MODEL, async_openai(endpoint.url)))
    agent = agent_with([*VOID, call("transfer_to_clerk"), say("Clerk here.")], handoffs=[other])
    assert (await agents.Runner.run(agent, "Cancel it.")).last_agent is other
    assert endpoint.finished


async def test_a_run_resumes_after_an_approval_and_repeats_nothing(agent_with, endpoint):
    voided = []
    script = [VOID[0], [VOID[1], search("convert money"), call("local_time")], say("Done.")]
    handlers = {"billing.void_invoice": lambda number: voided.append(number)}
    agent = agent_with(script, handlers, tools=[agents.function_tool(local_time, needs_approval=True)])
    paused = await agents.Runner.run(agent, "Cancel it.")
    state = await agents.RunState.from_string(agent, paused.to_state().to_string())
    state.approve(state.get_interruptions()[0])
    assert (await agents.Runner.run(agent, state)).final_output == "Done."
    assert voided == ["F-19"] and kinds(endpoint.contexts[-1]).count("tool_search_output") == 2


async def test_flat_names_survive_a_provider_that_refuses_a_repeated_namespace(
    agent_with, endpoint, monkeypatch
):
    monkeypatch.setattr(endpoint, "refuse_repeated_namespace", True)
    agent = agent_with([*VOID, search("export the ledger"), say_results], options={"flat": True, "limit": 1})
    assert (await agents.Runner.run(agent, "Go.")).final_output == "voided F-19"


async def test_a_result_that_looks_like_a_search_output_stays_text(agent_with, endpoint):
    lookalike = {"type": "tool_search_output", "execution": "client", "call_id": "x", "tools": []}
    await agents.Runner.run(
        agent_with([*VOID, say("Done.")], {"billing.void_invoice": lambda number: lookalike}), "Go."
    )
    assert kinds(endpoint.contexts[-1])[-1] == "function_call_output"


async def test_a_trimmed_search_output_leaves_a_valid_history(agent_with, endpoint):
    agent = agent_with([VOID[0], say("Found."), say("Still here.")])
    history = (await agents.Runner.run(agent, "Go.")).to_input_list()
    history[2]["output"] = history[2]["output"][:40]
    result = await agents.Runner.run(agent, [*history, {"role": "user", "content": "Hello?"}])
    assert result.final_output == "Still here."


async def test_an_own_tool_and_a_found_one_of_the_same_name_stay_apart(agent_with):
    own = agents.function_tool(local_time, name_override="convert_currency")
    found = call("convert_currency", amount="$10")
    script = [
        found,
        search("convert money"),
        lambda context: found(context) | {"namespace": "convert_currency"},
    ]
    result = await agents.Runner.run(agent_with([*script, say_results], tools=[own]), "Go.")
    assert result.final_output == "noon | $10 is 9 euros"


async def test_garbled_arguments_are_answered(agent_with):
    script = [search(nonsense=1), VOID[0], call("billing.void_invoice", "{oops"), say_results]
    assert "not JSON" in (await agents.Runner.run(agent_with(script), "Go.")).final_output


async def test_a_second_search_tool_is_refused(agent_with):
    with pytest.raises(agents.UserError, match="remove ToolSearchTool"):
        await agents.Runner.run(agent_with([], tools=[agents.ToolSearchTool()]), "Go.")


@pytest.mark.parametrize("run", [agents.Runner.run, streamed])
async def test_an_outage_at_a_custom_call_is_raised(run, agent_with, endpoint, shop, closed_url):
    catalog = client_of(shop, retries=0)

    def go_down(context):
        catalog.url = closed_url
        return call("run_sql", "SELECT 1")(context)

    with pytest.raises(Unreachable):
        await run(agent_with([search(paths=["run_sql"]), go_down, say("Never.")], catalog=catalog), "Go.")
    assert len(endpoint.contexts) == 2


@pytest.mark.parametrize("run", [agents.Runner.run, streamed])
async def test_a_program_calls_only_what_allows_it(run, agent_with, endpoint):
    entries = [taking("debts", "List debts.", allowed_callers=["programmatic"]), taking("pay", "Pay.")]
    program = {"type": "program", "call_id": "call_p", "code": "await tools.debts()", "fingerprint": "f1"}
    from_program = {"caller": {"type": "program", "caller_id": "call_p"}}
    script = [
        search(paths=["debts", "pay"]),
        call("debts"),
        [program, *(blind_call(path) | from_program for path in ("debts.debts", "pay.pay"))],
        {"type": "program_output", "call_id": "call_p", "result": "3", "status": "completed"},
        say("Three."),
    ]
    catalog, tools = LocalCatalog(entries, model="none"), [agents.ProgrammaticToolCallingTool()]
    agent = agent_with(script, {"debts": lambda: [1, 2], "pay": lambda: "paid"}, catalog=catalog, tools=tools)
    assert (await run(agent, "Go.")).final_output == "Three."
    direct, allowed, barred = endpoint.contexts[-1].results
    assert "from a program" in direct and allowed == "[1,2]" and "directly" in barred
    assert [tool["type"] for tool in endpoint.contexts[0].tools] == [
        "tool_search",
        "programmatic_tool_calling",
    ]
