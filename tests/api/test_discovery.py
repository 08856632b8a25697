import json

import pytest

from tests.support.entries import function, namespace
from tests.support.oracle import output_refusals, refusals
from tests.support.server import call, paths_in
from toolsearch.definitions.entries import version_of

ETA = "shipping.get_shipping_eta"


@pytest.mark.parametrize("goal", ["Find the shipping ETA tool for order_42.", "when will my parcel arrive"])
def test_a_goal_loads_the_function_that_meets_it(shop, goal):
    output = shop.ask(goal).json()
    assert paths_in(output["tools"])[0] == ETA
    assert output["call_id"] == "call_7"
    assert output_refusals(output) == []


def test_every_shape_of_arguments_is_understood(shop):
    goal = "estimated delivery date"
    shapes = [{"goal": goal}, {"query": goal, "limit": 8.0}, {"queries": [goal]}, {"paths": [ETA]}]
    for arguments in shapes:
        assert shop.found(arguments)[0] == ETA
    encoded = shop.http.post("/tool_search", json=call() | {"arguments": json.dumps(shapes[0])})
    assert paths_in(encoded.json()["tools"])[0] == ETA


def test_garbled_arguments_get_an_empty_output_and_a_reason(shop):
    garbled = ["null", "{}", "[]", "7", '"{oops"', '{"goal": 7}', '{"goal": " "}', '{"queries": [null]}']
    for arguments in [*garbled, '{"goal": NaN}', r'{"goal": "\ud83d\u0000"}']:
        body = f'{{"type": "tool_search_call", "call_id": "c", "arguments": {arguments}}}'
        response = shop.http.post("/tool_search", content=body)
        assert (response.json()["tools"], output_refusals(response.json())) == ([], [])
        assert "arguments" in response.headers["Toolsearch-Note"]


def test_a_models_overlong_goal_is_cut_and_a_persons_refused(shop):
    goal = "get_shipping_eta " * 5000
    assert shop.found(goal)[0] == ETA
    assert "billing.void_invoice" in shop.found({"queries": [goal, "cancel an unpaid invoice"]})
    refused = shop.http.post("/search", json={"goal": goal})
    assert (refused.status_code, "TOOLSEARCH_MAX_GOAL_CHARS" in refused.text) == (413, True)


def test_what_is_no_client_executed_call_is_refused(shop):
    changes = [{"execution": "server"}, {"call_id": None}, {"call_id": "c" * 65}, {"type": "function_call"}]
    options = [{"limt": 3}, {"limit": 51}, {"limit": "3"}, {"callers": []}, {"min_score": 2}]
    for change in [*changes, {"read_only": True}] + [{"options": option} for option in options]:
        response = shop.http.post("/tool_search", json=call("parcel") | change)
        assert (response.status_code, response.json()["error"]["code"]) == (422, "invalid_request"), change


def test_the_models_limit_only_lowers_the_applications(shop):
    counts = [
        len(shop.found({"goal": "order", "limit": asked}, limit=4, min_score=0)) for asked in (2, 30, 0, "x")
    ]
    assert counts == [2, 4, 4, 4]


def test_a_large_namespace_comes_nine_at_a_time(project):
    paths = [f"crm.step_{number}" for number in range(20)]
    project.publish([namespace("crm", *(path[4:] for path in paths))])
    first = project.ask({"paths": ["crm"]}, limit=50)
    assert (paths_in(first.json()["tools"]), first.headers["Toolsearch-Cut"]) == (paths[:9], "11")
    assert project.found({"paths": ["crm"]}, limit=50, loaded=paths[:9]) == paths[9:18]
    assert len(project.found("step", limit=50, min_score=0, flat=True)) == 9


def test_the_budget_drops_whole_functions_but_never_the_best(project):
    project.publish([function("small_a"), function("huge", "word " * 2000), function("small_b")])
    assert project.found({"paths": ["small_a", "huge", "small_b"]}, max_tokens=300) == ["small_a", "small_b"]
    only = project.ask({"paths": ["huge", "small_a"]}, max_tokens=1).json()["tools"]
    assert [entry["description"] for entry in only] == ["word " * 2000]


def test_what_is_loaded_is_sent_again_only_if_it_is_all_there_is_or_was_edited(project):
    project.publish([namespace("desk", "open_ticket", "close_ticket")])
    both = {"paths": ["desk.open_ticket", "desk.close_ticket"]}
    held = {"desk.open_ticket": version_of(project.ask(both).json()["tools"][0]["tools"][0])}
    assert project.found(both, loaded=list(held), versions=held) == ["desk.close_ticket"]
    assert project.found(both, loaded=["desk__open_ticket"], flat=True) == ["desk__close_ticket"]
    assert project.found(both, loaded=both["paths"]) == ["desk.open_ticket"]
    project.http.put("/functions/desk.open_ticket", json=function("open_ticket", "Edited."))
    assert project.found(both, loaded=list(held), versions=held) == both["paths"]


def test_filters_apply_before_ranking(project):
    project.publish(
        [
            namespace("mail", function("read_mail", ours={"read_only": True}), "send_mail"),
            function("sort_mail", allowed_callers=["programmatic"]),
        ]
    )

    def found(**filters):
        return sorted(project.found("mail", min_score=0, **filters))

    assert found() == found(namespaces=["mail"]) == ["mail.read_mail", "mail.send_mail"]
    assert found(read_only=True) == found(only=["mail.read_mail", "gone"]) == ["mail.read_mail"]
    assert found(callers=["programmatic"]) == ["sort_mail"]
    assert found(namespaces=["gone"]) == found(only=[]) == []
    assert project.found({"paths": ["sort_mail"]}) == []


def test_companions_come_along_within_grant_filters_and_limit(project):
    pay = function("pay", ours={"requires": ["auth.sign_in", "bank.balance", "gone.away"], "read_only": True})
    sign_in = function("sign_in", ours={"requires": ["bank.pay", "auth.get_code"]})
    project.publish([namespace("bank", pay, "balance"), namespace("auth", sign_in, "get_code")])
    wanted = {"paths": ["bank.pay"]}
    assert project.found(wanted) == ["bank.pay", "bank.balance", "auth.sign_in", "auth.get_code"]
    assert project.found(wanted, limit=2) == ["bank.pay", "auth.sign_in"]
    assert project.found(wanted, read_only=True) == ["bank.pay"]
    assert project.found(wanted, loaded=["bank.pay", "auth.sign_in"]) == ["bank.balance", "auth.get_code"]
    limited = project.limited("search", namespaces=["bank"])
    assert limited.found(wanted) == ["bank.pay", "bank.balance"]
    assert "auth" not in limited.http.get("/definitions").text


def test_a_definition_goes_out_as_written_less_our_own_data(project):
    schema = {"properties": {"z": {"maximum": 2**70}, "2": {}, "1": {}}, "type": "object"}
    passed = {
        "parameters": schema,
        "allowed_callers": ["direct", "programmatic"],
        "output_schema": {"type": "string"},
    }
    custom = {"type": "custom", "name": "run_sql", "format": {"type": "text"}}
    project.publish(
        [function("count", ours={"examples": ["how many"], "source": {"tool": "c"}}, **passed), custom]
    )
    sent = project.ask({"paths": ["count", "run_sql"]}).json()["tools"]
    expected = [
        function("count", **passed, strict=False, defer_loading=True),
        custom | {"defer_loading": True},
    ]
    assert json.dumps(sent) == json.dumps(expected)


def test_eager_functions_are_declared_and_not_searched(project):
    project.publish([namespace("time", function("get_clock", defer_loading=False), "set_alarm")])
    search, *eager = project.http.get("/tools").json()["tools"]
    assert (search["type"], search["execution"], paths_in(eager)) == (
        "tool_search",
        "client",
        ["time.get_clock"],
    )
    assert refusals(eager) == []
    assert project.found({"goal": "get_clock", "paths": ["time"]}, min_score=0) == ["time.set_alarm"]
    assert paths_in(project.http.get("/tools?flat=true").json()["tools"][1:]) == ["time__get_clock"]
    assert project.http.get("/tools?namespaces=other,more").json()["tools"][1:] == []
    assert project.http.get("/tools?namespace=time").status_code == 422


def test_the_declaration_says_what_this_key_can_find(shop):
    shop.http.put(shop.url + shop.route, json={"description": "An online shop's support desk."})
    text = shop.http.get("/tools").json()["tools"][0]["description"]
    assert text.index("support desk") < text.index("shipping: Parcels") < text.index("billing: Invoices")
    limited = shop.limited("search", namespaces=["billing"]).http.get("/tools").text
    assert ("billing" in limited, "shipping" in limited) == (True, False)


def test_the_declaration_of_a_large_catalog_keeps_its_size(project):
    flat = [function(f"get_{topic}_{number}") for number in range(150) for topic in ("weather", "flight")]
    spaces = [namespace(f"service_number_{number}", "go") for number in range(150)]
    for entries, words in ((flat, ["weather, flight"]), (flat + spaces, ["weather", "service_number_1,"])):
        project.http.put("/catalog?wait=false", json=entries).raise_for_status()
        text = project.http.get("/tools").json()["tools"][0]["description"]
        assert len(text) <= 2000
        assert all(word in text for word in words)
    project.publish([])


def test_definitions_have_sources_but_no_examples(project):
    ours = {"source": {"tool": "a.b"}, "examples": ["a private goal"]}
    project.publish([namespace("box", function("a_b", ours=ours), "other")])
    response = project.http.get("/definitions", params={"paths": "box.a_b,box.gone"})
    [member] = response.json()["tools"][0]["tools"]
    assert member["x-toolsearch"] == {"source": {"tool": "a.b"}}
    unchanged = {"If-None-Match": project.http.get("/definitions").headers["ETag"]}
    assert project.http.get("/definitions", headers=unchanged).status_code == 304
    project.http.delete("/functions/box.other")
    assert paths_in(project.http.get("/definitions", headers=unchanged).json()["tools"]) == ["box.a_b"]


def test_search_explains_the_answer_that_an_agent_gets(shop):
    explained = shop.http.post("/search", json={"goal": "give the money back"}).json()
    assert explained["output"]["tools"] == shop.ask("give the money back").json()["tools"]
    best, companion = explained["hits"][:2]
    assert (best["path"], companion["path"]) == ("billing.refund_payment", "billing.list_payments")
    assert 0 < best["score"] <= 1
    assert any("money" in reason["text"] for reason in best["reasons"])
    assert companion["reasons"][0]["kind"] == "requires"


def test_an_empty_project_answers_validly(project):
    assert project.found("anything") == []
    assert len(project.http.get("/tools").json()["tools"]) == 1
