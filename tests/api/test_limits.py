import json
import os
import subprocess

import pytest

from tests.support.entries import function, namespace
from tests.support.server import Server, bearer, call


def with_schema(schema):
    text = json.dumps([function("f", parameters={"type": "object", "properties": {"a": "HERE"}})])
    return text.replace('"HERE"', schema)


UNSTORABLE = {
    "nested 100,000 deep": with_schema("[" * 100_000 + "]" * 100_000),
    "a schema past the nesting limit": with_schema('{"type": "array", "items": ' * 65 + "{}" + "}" * 65),
    "a reference that only loops": with_schema('{"$ref": "#/properties/a"}'),
    "NaN": with_schema('{"default": NaN}'),
    "a number past a float": with_schema('{"default": 1e999}'),
    "half a surrogate pair": with_schema(r'{"description": "\ud83d"}'),
    "NUL": with_schema(r'{"description": "\u0000"}'),
    "a function past the size limit": with_schema(json.dumps({"description": "x" * 2**18})),
    "bytes that are no text": b'["\xff"]',
}


@pytest.mark.parametrize("fault", UNSTORABLE)
def test_what_cannot_be_stored_or_sent_on_is_refused(project, fault):
    response = project.http.put("/catalog", content=UNSTORABLE[fault])
    assert response.json()["error"]["code"] in ("invalid_json", "invalid_catalog")
    assert project.paths() == []


def test_no_route_fails_on_such_input(shop):
    bodies = [
        "[" * 100_000,
        "NaN",
        r'{"\ud83d": "\u0000"}',
        r'{"goal": "\u0000", "path": "\u0000", "description": "\u0000"}',
    ]
    routes = [("POST", shop.route + route) for route in ("/tool_search", "/search", "/examples", "/plan")]
    routes += [
        ("PUT", shop.route),
        ("PUT", shop.route + "/functions/f"),
        ("POST", f"/v1/tenants/{shop.tenant}/keys"),
    ]
    for method, route in routes:
        for body in bodies:
            response = shop.server.root.request(method, route, content=body)
            assert response.status_code in (400, 422), (route, body[:20])
    for route in ("/v1/tenants/a%00b", shop.route + "/functions/%00", shop.route + f"/revisions/{10**30}"):
        assert shop.server.root.get(route).json()["error"]["code"] == "not_found"


def test_a_wrong_method_is_told_all_the_right_ones(project):
    allowed = {
        project.route: "DELETE, GET, PUT",
        f"{project.route}/catalog": "GET, PUT",
        f"{project.route}/examples": "GET, POST",
        "/livez": "GET",
    }
    for route, methods in allowed.items():
        response = project.server.root.patch(route)
        assert (response.status_code, response.headers["allow"]) == (405, methods)
    assert "GET" in project.server.root.patch("/openapi.json").headers["allow"]


def test_a_body_of_countless_tiny_values_gets_a_short_refusal(project):
    response = project.http.post("/tool_search", json=call("x", loaded=[1] * 100_000))
    assert (response.status_code, "100,000 of its keys or values" in response.text) == (422, True)
    response = project.http.put("/catalog", content=b"[" + b"[]," * 2**23 + b"[]]")
    assert (response.status_code, "TOOLSEARCH_MAX_CATALOG_BYTES" in response.text) == (413, True)


def test_limits_are_settings_and_refusals_name_them(tmp_path):
    limits = {"max_body_bytes": 1000, "max_catalog_bytes": 2000, "max_functions": 3}
    with Server(f"sqlite:///{tmp_path}/toolsearch.db", model="none", **limits) as server:
        project = server.new_project()
        project.publish([namespace("ours", "a"), namespace("theirs", "b", "c")])
        limited = project.limited("publish", namespaces=["ours"])
        refusals = [
            (project.http.post("/tool_search", json=call("x" * 1000)), "TOOLSEARCH_MAX_BODY_BYTES"),
            (project.http.put("/catalog", content=b" " * 2001), "TOOLSEARCH_MAX_CATALOG_BYTES"),
            (project.http.put("/catalog", content=iter([b" " * 500] * 5)), "TOOLSEARCH_MAX_CATALOG_BYTES"),
            (project.http.put("/functions/d", json=function("d")), "TOOLSEARCH_MAX_FUNCTIONS"),
            (limited.http.put("/functions/ours.d", json=function("d")), "TOOLSEARCH_MAX_FUNCTIONS"),
        ]
        for response, setting in refusals:
            assert (response.is_client_error, setting in response.text) == (True, True), response.text
        assert project.http.put("/catalog", content=b" " * 2001, headers=bearer("unknown")).status_code == 401


def test_generated_requests_find_no_server_error(shop, tmp_path, pytestconfig):
    names = {"path.tenant": shop.tenant, "path.project": shop.name}
    parameters = "\n".join(f'"{name}" = "{value}"' for name, value in names.items())
    (tmp_path / "schemathesis.toml").write_text(f"[parameters]\n{parameters}\n")
    command = [
        *(pytestconfig.rootpath / ".venv/fuzzer/bin/schemathesis", "run", f"{shop.url}/openapi.json"),
        *("--header", f"Authorization: Bearer {shop.server.root_key}", "--checks", "not_a_server_error"),
        *("--phases", "fuzzing", "--max-examples", os.environ.get("EXAMPLES", "8"), "--seed", "1"),
        *("--exclude-operation-id-regex", "^delete_(tenant|project)", "--suppress-health-check", "all"),
    ]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout[-4000:]
