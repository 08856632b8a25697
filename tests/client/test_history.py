import copy
import json
import random

import pytest
from openai.types.responses import ResponseToolSearchCall, ResponseToolSearchOutputItem

from tests.client.shop import BILLING, SHIPPING, SHOP, WEATHER, function_call, loaded, search_call
from tests.support.entries import namespace, taking
from tests.support.model_rules import check_request
from toolsearch import Client, LocalCatalog, Refused

VOID, REFUND, TRACK = "billing.void_invoice", "billing.refund_payment", "shipping.track_parcel"


def after(catalog, *path_lists, **options):
    history = []
    for number, paths in enumerate(path_lists):
        history.append(search_call(f"call_{number}", paths=paths))
        history += catalog.answers(history, **options)
    return history


def test_only_waiting_client_calls_are_answered(catalog):
    hosted = search_call(None, paths=["billing"]) | {"execution": "server"}
    waiting = ResponseToolSearchCall(id="tsc_1", status="completed", **search_call("call_new", paths=[TRACK]))
    history = [{"role": "user", "content": "Hi."}, *after(catalog, [VOID]), hosted, waiting]
    (output,) = catalog.answers(history)
    assert (output["call_id"], loaded(output)) == ("call_new", [TRACK])
    assert catalog.answers([*history, output]) == []


def test_a_call_id_that_recurs_is_answered_again(local):
    history = [*after(local, [VOID]), search_call("call_0", paths=[TRACK])]
    assert loaded(*local.answers(history)) == [TRACK]


@pytest.mark.parametrize("flat", [False, True])
def test_nothing_is_sent_twice(catalog, flat):
    history = [catalog.additional_tools([VOID], flat=flat)]
    history += [search_call("a", paths=[VOID, TRACK]), search_call("b", paths=[TRACK, VOID, REFUND])]
    expected = [path.replace(".", "__") if flat else path for path in (TRACK, REFUND)]
    assert loaded(*catalog.answers(history, flat=flat)) == expected


def test_a_history_counts_however_it_was_kept(catalog):
    call, output = after(catalog, [VOID])
    for kept in (
        json.loads(json.dumps(output, sort_keys=True)),
        ResponseToolSearchOutputItem(id="t", **output),
    ):
        assert loaded(catalog.answer(search_call(paths=[VOID, REFUND]), history=[call, kept])) == [REFUND]


def test_an_edited_function_is_sent_again_once(client):
    history = after(client, [VOID])
    client.put_function(VOID, taking("void_invoice", "Cancel any invoice.", {"id": "integer"}))
    for call_id, other, expected in [("a", REFUND, [VOID, REFUND]), ("b", TRACK, [TRACK])]:
        history.append(search_call(call_id, paths=[VOID, other]))
        history += client.answers(history)
        assert loaded(history[-1]) == expected


def test_what_was_loaded_before_a_compaction_is_sent_again(local):
    history = [*after(local, [VOID]), {"type": "compaction", "encrypted_content": "x"}]
    assert loaded(local.answer(search_call(paths=[VOID, REFUND]), history)) == [VOID, REFUND]


@pytest.mark.parametrize("arguments", [None, "{", [], {"goal": 7}, {"goal": float("nan")}])
def test_garbled_arguments_get_an_empty_output_and_a_note(catalog, arguments):
    output, _, note = catalog.tool_search(search_call() | {"arguments": arguments})
    assert output["tools"] == [] and "arguments" in note


@pytest.mark.parametrize(
    "goal", ["track a parcel \ud83d", "track a parcel " * 100_000], ids=["surrogate", "long"]
)
def test_a_goal_that_cannot_be_sent_as_it_is_still_finds(catalog, goal):
    assert TRACK in loaded(catalog.answer(search_call(goal=goal)))


def test_pruning_follows_a_narrower_grant(client, project):
    history = [client.additional_tools([REFUND]), *after(client, [VOID, TRACK], ["get_weather"])]
    history += [function_call(VOID), search_call("late", paths=["shipping"])]
    before = copy.deepcopy(history)
    key = client.create_key("search", project=project.name, namespaces=["shipping"])["key"]
    with Client(project.url, key) as narrow:
        pruned = narrow.prune(history)
    assert history == before
    assert loaded(*pruned) == [TRACK, "shipping.print_label"]
    assert "not available" in pruned[-2]["output"]
    check_request([], pruned, {}, False)


def test_pruning_keeps_the_applications_own_functions_when_told(local):
    own = {"type": "additional_tools", "role": "developer", "tools": [taking("mine", "Mine.")]}
    assert local.prune([own], keep=["mine"]) == [own]


@pytest.mark.parametrize("seed", range(12))
def test_any_pruned_history_is_valid_and_holds_just_what_remains(local, seed):
    chance, flat = random.Random(seed), bool(seed % 2)
    paths = [VOID, REFUND, TRACK, "shipping.print_label", "get_weather"]
    history = after(local, *(chance.sample(paths, 2) for _ in range(3)), flat=flat)
    remaining = chance.sample([BILLING, SHIPPING, WEATHER], chance.randint(1, 3))
    pruned = LocalCatalog(remaining, model="none").prune(history, flat=flat)
    check_request([], pruned, {}, False)
    kept = tuple(entry["name"] for entry in remaining)
    assert loaded(*pruned) == [name for name in loaded(*history) if name.startswith(kept)]
    assert all(new is old for new, old in zip(pruned, history, strict=True) if new == old)


def test_additional_tools_brings_companions_and_says_what_it_cannot_load():
    many = namespace(
        "many", *(taking(f"f{number}", "One of many.") for number in range(10)), description="Many."
    )
    needy = taking("pay", "Pay.", **{"x-toolsearch": {"requires": [TRACK]}})
    catalog = LocalCatalog([*SHOP, many, needy], model="none")
    item = catalog.additional_tools(["pay"])
    assert loaded(item) == ["pay", TRACK]
    assert "defer_loading" not in json.dumps(item) and "x-toolsearch" not in json.dumps(item)
    with pytest.raises(Refused, match=r"billing\.nope"):
        catalog.additional_tools([VOID, "billing.nope"])
    with pytest.raises(Refused, match="1 did not fit"):
        catalog.additional_tools(["many"])


def test_pruning_keeps_what_only_programs_may_call(catalog):
    history = after(catalog, ["billing.list_debts"], callers=["programmatic"])
    assert loaded(*catalog.prune(history)) == ["billing.list_debts"]
    assert loaded(*catalog.prune(history, callers=["direct"])) == []


def test_a_function_withdrawn_in_place_is_sent_again(local):
    history = after(local, [VOID, REFUND])
    again = search_call(paths=[VOID, REFUND, TRACK])
    assert loaded(local.answer(again, history)) == [TRACK]
    history[1]["tools"][0]["tools"].pop()
    assert loaded(local.answer(again, history)) == [REFUND, TRACK]


def test_text_is_a_history_of_one_message(local):
    assert local.answers("Hi.") == []
    assert local.prune("Hi.") == [{"role": "user", "content": "Hi."}]


@pytest.mark.parametrize("history", [search_call(goal="x"), [[search_call(goal="x")]]])
def test_what_is_not_a_list_of_items_is_refused(local, history):
    with pytest.raises(Refused, match="history"):
        local.answers(history)


def test_options_can_be_none_or_any_collection(catalog):
    history = [*after(catalog, [TRACK]), search_call(paths=[VOID, REFUND, "get_weather"])]
    outputs = catalog.answers(history, limit=None, read_only=None, namespaces={"billing"}, loaded=(VOID,))
    assert loaded(*outputs) == [REFUND]
    with pytest.raises(Refused, match="loaded must be a list"):
        catalog.answers(history, loaded=VOID)


def test_runaway_queries_are_still_answered(client):
    queries = [f"{number} {'界' * 16_000}" for number in range(40)]
    assert loaded(client.answer(search_call(paths=[TRACK], queries=queries)))[0] == TRACK


@pytest.mark.parametrize("options", [{"min_score": float("nan")}, {"limit": object()}, {"only": ["\ud83d"]}])
def test_an_option_that_is_not_json_is_refused(catalog, options):
    with pytest.raises(Refused):
        catalog.answer(search_call(goal="x"), **options)
