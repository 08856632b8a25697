import time
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import select

from tests.support.entries import demo_entries, function, namespace
from tests.support.server import bearer, call
from toolsearch.catalog.database import Database
from toolsearch.catalog.tables import metadata

T = "/v1/tenants/{tenant}"
P = T + "/projects/{project}"
CALLERS = ("nobody", "search", "publish", "admin", "root", "other tenant")
OK = 200  # Any success.

# fmt: off
ROUTES = {
    #                                              nobody search publish admin root other tenant
    ("GET", "/livez"):                            (OK,    OK,    OK,     OK,   OK,  OK),
    ("GET", "/readyz"):                           (OK,    OK,    OK,     OK,   OK,  OK),
    ("GET", "/metrics"):                          (401,   403,   403,    403,  OK,  403),
    ("GET", "/v1/me"):                            (401,   OK,    OK,     OK,   OK,  OK),
    ("GET", "/v1/tenants"):                       (401,   403,   403,    403,  OK,  403),
    ("GET", T):                                   (401,   403,   403,    403,  OK,  404),
    ("PUT", T):                                   (401,   403,   403,    403,  OK,  404),
    ("DELETE", T):                                (401,   403,   403,    403,  OK,  404),
    ("GET", T + "/projects"):                     (401,   OK,    OK,     OK,   OK,  404),
    ("GET", T + "/keys"):                         (401,   403,   403,    OK,   OK,  404),
    ("POST", T + "/keys"):                        (401,   403,   403,    OK,   OK,  404),
    ("DELETE", T + "/keys/{key_id}"):             (401,   403,   403,    OK,   OK,  404),
    ("GET", P):                                   (401,   403,   403,    OK,   OK,  404),
    ("PUT", P):                                   (401,   403,   403,    OK,   OK,  404),
    ("DELETE", P):                                (401,   403,   403,    OK,   OK,  404),
    ("POST", P + "/tool_search"):                 (401,   OK,    OK,     OK,   OK,  404),
    ("POST", P + "/search"):                      (401,   OK,    OK,     OK,   OK,  404),
    ("GET", P + "/tools"):                        (401,   OK,    OK,     OK,   OK,  404),
    ("GET", P + "/definitions"):                  (401,   OK,    OK,     OK,   OK,  404),
    ("GET", P + "/catalog"):                      (401,   403,   OK,     OK,   OK,  404),
    ("PUT", P + "/catalog"):                      (401,   403,   OK,     OK,   OK,  404),
    ("POST", P + "/plan"):                        (401,   403,   OK,     OK,   OK,  404),
    ("GET", P + "/findings"):                     (401,   403,   OK,     OK,   OK,  404),
    ("GET", P + "/embedding"):                    (401,   403,   OK,     OK,   OK,  404),
    ("GET", P + "/namespaces/{name}"):            (401,   403,   OK,     OK,   OK,  404),
    ("PUT", P + "/namespaces/{name}"):            (401,   403,   OK,     OK,   OK,  404),
    ("DELETE", P + "/namespaces/{name}"):         (401,   403,   OK,     OK,   OK,  404),
    ("GET", P + "/functions/{path}"):             (401,   403,   OK,     OK,   OK,  404),
    ("PUT", P + "/functions/{path}"):             (401,   403,   OK,     OK,   OK,  404),
    ("DELETE", P + "/functions/{path}"):          (401,   403,   OK,     OK,   OK,  404),
    ("GET", P + "/revisions"):                    (401,   403,   OK,     OK,   OK,  404),
    ("GET", P + "/revisions/{number}"):           (401,   403,   OK,     OK,   OK,  404),
    ("POST", P + "/revisions/{number}/restore"):  (401,   403,   OK,     OK,   OK,  404),
    ("GET", P + "/insights"):                     (401,   403,   403,    OK,   OK,  404),
    ("GET", P + "/examples"):                     (401,   403,   403,    OK,   OK,  404),
    ("POST", P + "/examples"):                    (401,   403,   403,    OK,   OK,  404),
    ("DELETE", P + "/examples/{example_id}"):     (401,   403,   403,    OK,   OK,  404),
}
# fmt: on
BOX = namespace("box", "open_lid")
EXAMPLE = {"goal": "look inside", "path": "box.open_lid"}
BODIES = {
    "keys": {"role": "search"},
    "tool_search": call("open"),
    "search": {"goal": "open"},
    "catalog": [BOX],
    "plan": [BOX],
    "{name}": BOX,
    "{path}": function("open_lid"),
    "examples": EXAMPLE,
}


def _stage(server):
    """A project with one of everything, a key for each caller, and the values of a route's names."""
    project = server.new_project()
    project.publish([BOX])
    keys = {role: project.make_key(role) for role in ("search", "publish", "admin")}
    keys |= {"nobody": "tsk_unknown", "root": server.root_key, "other tenant": server.new_project().key}
    names = {
        "tenant": project.tenant,
        "project": project.name,
        "name": "box",
        "path": "box.open_lid",
        "number": 1,
    }
    names["key_id"] = project.http.get(project.url + "/v1/me").json()["id"]
    names["example_id"] = project.http.post("/examples", json=EXAMPLE).json()["id"]
    return keys, names


def test_every_route_has_a_row(server):
    paths = server.root.get("/openapi.json").json()["paths"]
    assert {(method.upper(), path) for path in paths for method in paths[path]} == set(ROUTES)


def test_each_route_answers_each_caller_as_the_table_says(server):
    keys, names = _stage(server)
    for (method, route), expected in ROUTES.items():
        body = BODIES.get(route.rpartition("/")[2]) if method in ("PUT", "POST") else None
        for caller, status in zip(CALLERS, expected, strict=True):
            response = server.root.request(
                method, route.format(**names), json=body, headers=bearer(keys[caller])
            )
            assert (OK if response.is_success else response.status_code) == status, (method, route, caller)
            if method == "DELETE" and response.is_success:
                keys, names = _stage(server)


def test_what_is_hidden_looks_like_what_is_missing(shop, server):
    server.new_project(shop.tenant, "hidden")
    limited = shop.limited("admin", project=shop.name, namespaces=["billing"])
    projects = f"{shop.url}/v1/tenants/{shop.tenant}/projects"
    pairs = [
        (f"{shop.url}/v1/tenants/{server.new_project().tenant}/keys", f"{shop.url}/v1/tenants/missing/keys"),
        (f"{projects}/hidden/tools", f"{projects}/missing/tools"),
        ("/namespaces/shipping", "/namespaces/missing"),
        ("/functions/shipping.get_shipping_eta", "/functions/billing.missing"),
    ]
    for hidden, missing in pairs:
        answers = [limited.http.get(route) for route in (hidden, missing)]
        assert [(answer.status_code, answer.text) for answer in answers] == [(404, answers[1].text)] * 2
    [listed] = limited.http.get(projects).json()["projects"]
    assert (listed["name"], listed["functions"]) == (shop.name, 5)


def test_a_limited_key_gets_the_very_scores_of_a_catalog_with_nothing_else(shop, server):
    alone = server.new_project()
    alone.publish([entry for entry in demo_entries() if entry["name"] == "billing"])
    limited = shop.limited("search", namespaces=["billing"])
    for goal in ("cancel an order", "get_shipping_eta", "parcel"):
        body = {"goal": goal, "options": {"min_score": 0}}
        assert (
            limited.http.post("/search", json=body).content == alone.http.post("/search", json=body).content
        )
    assert limited.http.get("/tools").content == alone.http.get("/tools").content


def test_a_key_cannot_make_or_manage_one_that_may_do_more(project, server):
    server.new_project(project.tenant, "other")
    tomorrow = datetime.now(UTC) + timedelta(days=1)
    maker = project.limited(
        "admin", project=project.name, namespaces=["a", "b"], expires_at=tomorrow.isoformat()
    )
    keys = f"{project.url}/v1/tenants/{project.tenant}/keys"
    later = (tomorrow + timedelta(days=1)).isoformat()
    for wish in ({"role": "root"}, {"namespaces": ["a", "c"]}, {"expires_at": later}):
        assert maker.http.post(keys, json={"role": "search"} | wish).status_code == 403
    assert maker.http.post(keys, json={"role": "search", "project": "other"}).status_code == 404
    made = maker.http.post(keys, json={"role": "search"}).json()
    assert (made["project"], made["namespaces"]) == (project.name, ["a", "b"])
    assert datetime.fromisoformat(made["expires_at"]) == tomorrow
    assert len(maker.http.get(keys).json()["keys"]) == 2
    wider = project.http.get(project.url + "/v1/me").json()["id"]
    assert maker.http.delete(f"{keys}/{wider}").status_code == 404
    assert maker.http.delete(project.url + project.route).status_code == 403
    one_project = project.limited("admin", project=project.name)
    assert one_project.http.put(keys.replace("keys", "projects/new")).status_code == 404


@pytest.mark.parametrize(
    "wish",
    [{"role": "owner"}, {"namespaces": []}, {"expires_at": "2001-01-01"}, {"name": "\0"}, {"projects": "a"}],
)
def test_a_doubtful_key_is_not_made(project, wish):
    response = project.http.post(
        f"{project.url}/v1/tenants/{project.tenant}/keys", json={"role": "search"} | wish
    )
    assert response.status_code == 422


def test_a_key_stops_when_revoked_or_expired(project):
    revoked = project.limited("search")
    expires_at = datetime.now(UTC) + timedelta(seconds=1.5)
    expiring = project.limited("search", expires_at=expires_at.isoformat())
    key_id = revoked.http.get(project.url + "/v1/me").json()["id"]
    project.http.delete(f"{project.url}/v1/tenants/{project.tenant}/keys/{key_id}")
    assert revoked.http.get("/tools").status_code == 401
    time.sleep(max(0, expires_at.timestamp() - time.time()))
    assert "expired" in expiring.http.get("/tools").json()["error"]["message"]


def test_no_key_is_stored_listed_or_logged(shop, server):
    shop.ask("a very private goal")
    with Database(server.database_url).read() as connection:
        stored = str(connection.execute(select(metadata.tables["keys"])).all())
    listed = shop.http.get(f"{shop.url}/v1/tenants/{shop.tenant}/keys").text
    assert shop.key not in stored + listed + server.output
    assert "very private" not in server.output


@pytest.mark.parametrize("whole_tenant", [False, True])
def test_a_name_used_again_has_nothing_of_before(shop, server, whole_tenant):
    old = shop.limited("admin", project=shop.name)
    assert old.found("get_shipping_eta")
    server.root.delete(f"/v1/tenants/{shop.tenant}" if whole_tenant else shop.route).raise_for_status()
    new = server.new_project(shop.tenant, shop.name)
    new.publish([function("fresh")])
    assert new.found("get_shipping_eta", min_score=0) == ["fresh"]
    assert len(new.http.get("/revisions").json()["revisions"]) == 1
    assert old.http.get("/tools").status_code == 401
    assert shop.http.get("/tools").status_code == (401 if whole_tenant else 200)
