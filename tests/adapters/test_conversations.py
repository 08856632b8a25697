"""What every integration does alike, with its real SDK, a real server and a scripted model."""

import json
import threading

import pytest

from tests.adapters.drivers import DRIVERS, client_of
from tests.adapters.shop import BILLING, CATALOG, HANDLERS, LONG_NAME, LOOSE, PIXEL, SHIPPING
from tests.support.entries import taking
from tests.support.scripted_model import blind_call, say, say_results
from tests.support.scripted_providers import call, find
from tests.support.server import eventually
from toolsearch import LocalCatalog, Unreachable

pytestmark = [pytest.mark.anyio, pytest.mark.usefixtures("one_loop")]

KINDS = ["agents", "pydantic", "langchain", "anthropic", "chat"]
every_driver = pytest.mark.parametrize("name", DRIVERS)
one_of_each = pytest.mark.parametrize("name", KINDS)


@pytest.fixture
def start(name, endpoint, shop):
    def start(script, catalog=None, **options):
        endpoint.play(script)
        catalog = catalog or client_of(shop, blocking="blocking" in name)
        return DRIVERS[name](endpoint.url, catalog, options.pop("handlers", HANDLERS), **options)

    return start


def seen(endpoint):
    """Every result in the last request."""
    return json.dumps(endpoint.contexts[-1].results)


@every_driver
async def test_a_whole_conversation_keeps_its_prefix(name, start, endpoint):
    ask = start(
        [
            find("when will my parcel arrive"),
            call("shipping.get_shipping_eta", order="order_42"),
            [say("One moment."), find("cancel an invoice"), find("convert money to another currency")],
            [call("billing.void_invoice", number="F-19"), call("convert_currency", amount="$10")],
            say("Done."),
            [call("shipping.get_shipping_eta", order="order_43"), call("whoami"), call("local_time")],
            say("Also done."),
        ],
        own=True,
    )
    assert await ask("Where is my parcel? And cancel F-19.") == "Done."
    assert await ask("And the other order?") == "Also done."
    assert endpoint.finished
    for result in ("order_42 arrives", "voided F-19", "$10 is 9 euros", "order_43 arrives", "Ada", "noon"):
        assert result in seen(endpoint)
    assert endpoint.contexts[0].callable.keys() - {"toolsearch"} == {"whoami", "local_time"}
    # Chat Completions has nowhere but `tools` to put a function.
    assert endpoint.only_grows if "chat" in name else endpoint.prefix_is_stable


async def test_searches_reach_insights_and_a_miss_is_answered(endpoint, project):
    for name in KINDS:
        endpoint.play([find(f"cancel an invoice for {name}"), say("No.")])
        assert await DRIVERS[name](endpoint.url, client_of(project), HANDLERS)("Cancel it.") == "No."
    eventually(lambda: len(project.http.get("/insights").json()["unmet"]) == len(KINDS))


@pytest.mark.parametrize("name", KINDS[1:])
async def test_an_own_tool_hides_a_found_function_of_its_name(start):
    catalog = LocalCatalog([taking("local_time", "Tell the local time.")], model="none")
    ask = start([find("local_time"), call("local_time"), say_results], catalog, own=True)
    assert (await ask("Go.")).endswith("noon")


@one_of_each
async def test_long_names_odd_keys_and_custom_tools_map_back(start, endpoint):
    def export(context):
        [(name, (_, entry))] = [item for item in context.callable.items() if LONG_NAME[:40] in item[0]]
        return call(name, **dict.fromkeys(entry["parameters"]["properties"], "5"))(context)

    def query(context):
        is_custom = context.callable["run_sql"][1]["type"] == "custom"
        return (call("run_sql", "SELECT 1") if is_custom else call("run_sql", input="SELECT 1"))(context)

    await start([[find("export the ledger"), find("run a SQL query")], [export, query], say("Done.")])("Go.")
    assert "exported {'page[size]': '5'}" in seen(endpoint)
    assert "ran SELECT 1" in seen(endpoint)


@every_driver
async def test_a_bad_call_gets_a_result_that_the_model_can_act_on(start, endpoint):
    def leak(order):
        raise RuntimeError("password=hunter2")

    bad_calls = [
        call("billing.void_invoice", number=19),
        call("billing.void_invoice", number="paid"),
        call("shipping.get_shipping_eta", order="1"),
    ]
    script = [[find("cancel an invoice"), find("when will my parcel arrive")], bad_calls, say("Sorry.")]
    await start(script, handlers=HANDLERS | {"shipping.get_shipping_eta": leak})("Go.")
    for words in ("Invalid arguments: number", "That invoice is paid.", "failed with RuntimeError"):
        assert words in seen(endpoint)
    assert "hunter2" not in seen(endpoint)


@one_of_each
async def test_what_lies_outside_the_grant_or_filters_is_neither_shown_nor_run(name, start, endpoint, shop):
    separator = "." if name == "agents" else "__"
    catalog = client_of(shop.limited("search", namespaces=["shipping", "billing"]))
    calls = [blind_call(f"billing{separator}void_invoice", number="1"), blind_call("whoami")]
    await start([find("cancel an invoice"), calls, say("No.")], catalog, namespaces=["shipping"])("Go.")
    assert "voided" not in seen(endpoint) and "Ada" not in seen(endpoint)
    assert "unpaid" not in json.dumps([context.body for context in endpoint.contexts])


@one_of_each
async def test_a_conversation_survives_publishes(name, start, endpoint, project):
    project.publish([BILLING, *LOOSE])
    ask = start([find("cancel an invoice"), say("Found.")], client_of(project))
    await ask("Go.")
    project.publish([SHIPPING, *LOOSE])
    gone = blind_call("billing.void_invoice" if name == "agents" else "billing__void_invoice", number="1")
    endpoint.script += [find("when will my parcel arrive"), call("shipping.get_shipping_eta", order="1")]
    endpoint.script += [gone, say("Done.")]
    assert await ask("Again.") == "Done."
    assert "1 arrives" in seen(endpoint) and "voided" not in seen(endpoint)
    assert "unpaid" not in json.dumps(endpoint.contexts[-1].body)


@every_driver
@pytest.mark.parametrize("turn", [0, 1], ids=["at a search", "at a call"])
async def test_an_outage_raises_and_never_reaches_the_model(name, turn, start, endpoint, shop, closed_url):
    catalog = client_of(shop, blocking="blocking" in name, retries=0)

    def failing(step):
        def go_down(context):
            catalog.url = closed_url
            return step(context)

        return go_down

    script = [find("cancel an invoice"), call("billing.void_invoice", number="1"), say("Never said.")]
    script[turn] = failing(script[turn])
    with pytest.raises(Unreachable, match="No answer from toolsearch"):
        await start(script, catalog)("Go.")
    assert len(endpoint.contexts) == turn + 1


@one_of_each
async def test_a_local_catalog_and_blocking_handlers_stay_off_the_event_loop(start, endpoint):
    threads = []

    class Watched(LocalCatalog):
        async def _send(self, request):
            threads.append(threading.current_thread())
            return await super()._send(request)

    def eta(order):
        threads.append(threading.current_thread())
        return "Friday"

    script = [find("parcel"), call("shipping.get_shipping_eta", order="1"), say("Friday.")]
    await start(script, Watched(CATALOG, model="none"), handlers={"shipping.get_shipping_eta": eta})("Go.")
    assert "Friday" in seen(endpoint)
    assert threads and threading.current_thread() not in threads


@one_of_each
async def test_an_image_is_shown_where_the_api_can(name, start, endpoint):
    await start([find("photo of the doorstep"), call("shipping.photograph_doorstep"), say("Seen.")])("Go.")
    sent = json.dumps(endpoint.contexts[-1].items)
    assert "The doorstep." in sent
    assert "type image, not shown" in sent if name == "chat" else PIXEL in sent and "image" in sent
