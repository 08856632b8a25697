import asyncio
import json
import socket
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import httpx2
import pytest

import toolsearch
from tests.client.shop import BILLING, SHOP, WEATHER, loaded, search_call
from tests.support.entries import namespace, taking
from toolsearch import AsyncClient, Client, LocalCatalog, Refused, ToolsearchError, Unreachable

KEY = "ts_not_a_real_key"
QUESTIONS = [
    lambda catalog: catalog.tools(),
    lambda catalog: catalog.tools(flat=True, namespaces=["billing"], callers=("direct", "programmatic")),
    lambda catalog: catalog.tools(namespaces=[]),
    lambda catalog: catalog.tools(only=[], read_only=False),
    lambda catalog: catalog.definitions(),
    lambda catalog: catalog.definitions([]),
    lambda catalog: catalog.definitions(["shipping", "billing__void_invoice", "nope"]),
    lambda catalog: catalog.search("give the money back", limit=2),
    lambda catalog: catalog.tool_search(search_call(paths=["billing", "shipping"]), limit=1),
    lambda catalog: catalog.tool_search(search_call(goal="qqq zzz")),
    lambda catalog: catalog.tool_search(search_call(goal="x " * 9000 + "track a parcel")),
    lambda catalog: catalog.catalog(),
    lambda catalog: catalog.findings(),
]
MISTAKES = [
    lambda catalog: catalog.answer(search_call(goal="refund"), limt=3),
    lambda catalog: catalog.answer(search_call(goal="refund"), limit=51),
    lambda catalog: catalog.answer(search_call(goal="refund") | {"execution": "server"}),
    lambda catalog: catalog.answer({"type": "message"}),
    lambda catalog: catalog.search("refund", min_score="high"),
    lambda catalog: catalog.search(" "),
    lambda catalog: catalog.tools(callers=["robot"]),
    lambda catalog: catalog.tools(limit=3),
]


def refusal(ask, *args, **kwargs):
    with pytest.raises(Refused) as raised:
        ask(*args, **kwargs)
    return raised.value


def test_a_local_catalog_answers_as_the_server_does(local, client):
    assert [ask(local) for ask in QUESTIONS] == [ask(client) for ask in QUESTIONS]


def test_a_local_catalog_refuses_as_the_server_does(local, client):
    assert [refusal(ask, local).body() for ask in MISTAKES] == [
        refusal(ask, client).body() for ask in MISTAKES
    ]
    bad = [taking("a b", "Bad.")]
    assert refusal(LocalCatalog, bad).details == refusal(client.publish, bad).details
    assert {refusal(catalog.search, "x" * 16_001).code for catalog in (local, client)} == {"too_large"}
    assert "needs a server" in str(refusal(local.keys))


def test_the_async_client_answers_alike(client, project):
    async def ask_all():
        async with AsyncClient(project.url, project.key, project.tenant, project.name) as catalog:
            return await asyncio.gather(*(ask(catalog) for ask in QUESTIONS))

    assert asyncio.run(ask_all()) == [ask(client) for ask in QUESTIONS]


def test_a_file_is_a_catalog(tmp_path, client):
    path = tmp_path / "shop.json"
    path.write_text(json.dumps({"tools": SHOP}))
    assert LocalCatalog(str(path), model="none").definitions() == client.definitions()
    assert client.plan(path)["changes"] == []
    assert "missing.json" in str(refusal(LocalCatalog, tmp_path / "missing.json"))


def test_publishing(client):
    first = client.catalog()["revision"]
    assert (
        client.put_namespace("billing", BILLING | {"description": "Money."}, if_revision=first)["revision"]
        > first
    )
    assert refusal(client.delete_namespace, "billing", if_revision=first).status == 412
    assert client.get_namespace("billing")["description"] == "Money."
    assert client.delete_function("get_weather")["removed"] == 1
    assert client.delete_namespace("shipping", wait=False)["removed"] == 2
    assert refusal(client.get_function, "get_weather").code == "not_found"
    (latest,) = client.revisions(limit=1)
    assert len(client.get_revision(latest["revision"])["changes"]) == 2
    client.restore(first, wait=True)
    assert client.catalog()["tools"] == client.catalog(first)["tools"]
    assert client.get_function("get_weather")["description"] == WEATHER["description"]
    assert client.embedding()["done"] == client.embedding()["total"]
    with pytest.raises(TypeError, match="if_match"):
        client.publish([], if_match=1)


def test_teaching_and_insights(client):
    example = client.teach("is it raining", "get_weather")
    assert [taught["id"] for taught in client.examples()] == [example["id"]]
    assert json.loads(client.examples_as_goals())["goal"] == "is it raining"
    client.delete_example(example["id"])
    assert client.examples() == []
    assert client.insights(days=3)["days"] == 3


def test_tenants_projects_and_keys(server, monkeypatch):
    with Client(server.url, server.root_key, "client-test", "one") as root:
        assert root.put_tenant() == root.get_tenant("client-test")
        assert (
            root.put_project(description="One.")["description"] == root.get_project()["description"] == "One."
        )
        root.put_project("two")
        root.delete_project("two")
        assert [project["name"] for project in root.projects()] == ["one"]
        made = root.create_key("search", project="one", expires_at=datetime.now() + timedelta(minutes=5))
        (listed,) = root.keys()
        assert listed["id"] == made["id"]
        monkeypatch.setenv("TOOLSEARCH_URL", server.url + "/")
        monkeypatch.setenv("TOOLSEARCH_KEY", made["key"] + "\r\n")
        with Client() as agent:
            assert "One." in agent.tools()[0]["description"]
            assert (agent.tenant, agent.project, agent.me()["role"]) == ("client-test", "one", "search")
            assert refusal(agent.catalog).code == "forbidden"
        root.delete_tenant("client-test")
        assert "client-test" not in [tenant["name"] for tenant in root.tenants()]
    with Client(server.url, server.root_key) as root:
        assert "tenant=" in str(refusal(root.tools))


@pytest.mark.parametrize("suffix", ["/namespaces/billing", "?x=1", "#x", "%2Fnamespaces%2Fbilling"])
def test_a_name_stays_one_segment(client, suffix):
    refusal(client.delete_project, client.project + suffix)
    for name in ("", ".", ".."):
        refusal(client.delete_namespace, name)
    assert client.get_namespace("billing")["name"] == "billing"


def test_definitions_are_fetched_only_as_needed(project):
    replies = []
    names = [f"wide.{'f' * 50}{number}" for number in range(120)]
    with httpx2.Client(event_hooks={"response": [replies.append]}) as http:
        client = Client(project.url, project.key, project.tenant, project.name, http_client=http)
        client.publish(
            [namespace("wide", *(taking(name[5:], "F.") for name in names), description="Wide.")], wait=False
        )
        assert loaded({"tools": client.definitions(names[::-1])}) == names[::-1]
        client.definitions()[0]["tools"].clear()
        assert len(client.definitions()[0]["tools"]) == 120 and replies[-1].status_code == 304
        client.delete_function(names[0], wait=False)
        assert len(client.definitions()[0]["tools"]) == 119


def error_reply(status, code, **headers):
    return httpx2.Response(status, json={"error": {"code": code, "message": "No."}}, headers=headers)


@pytest.fixture
def replying(monkeypatch):
    """A client that gets these replies and then successes, with what it sent and how long it paused."""

    def make(*replies):
        waiting, sent, pauses = list(replies), [], []

        def reply(request):
            sent.append(request)
            if waiting and isinstance(waiting[0], Exception):
                raise waiting.pop(0)
            return waiting.pop(0) if waiting else httpx2.Response(200, json={"tools": []})

        monkeypatch.setattr("toolsearch.client.http.time.sleep", pauses.append)
        http = httpx2.Client(transport=httpx2.MockTransport(reply))
        return Client("http://127.0.0.1:1", KEY, "t", "p", http_client=http), sent, pauses

    return make


@pytest.mark.parametrize(
    ("reply", "read_attempts", "write_attempts"),
    [
        (httpx2.ConnectError("refused"), 2, 2),
        (error_reply(429, "rate_limited"), 2, 2),
        (error_reply(503, "overloaded"), 2, 2),
        (httpx2.ReadError("reset"), 2, 1),
        (httpx2.Response(502, text="Bad Gateway"), 2, 1),
        (error_reply(503, "database_unavailable"), 2, 1),
        (httpx2.ReadTimeout("slow"), 1, 1),
        (error_reply(401, "unauthorized"), 1, 1),
        (error_reply(429, "rate_limited", **{"Retry-After": "3600"}), 1, 1),
    ],
)
def test_only_what_is_safe_is_repeated(replying, reply, read_attempts, write_attempts):
    asks = [lambda client: client.answer(search_call(goal="x")), lambda client: client.create_key("search")]
    for ask, attempts in zip(asks, (read_attempts, write_attempts), strict=True):
        client, sent, _ = replying(reply)
        if attempts == 1:
            with pytest.raises(ToolsearchError):
                ask(client)
        else:
            ask(client)
        assert len(sent) == attempts


def test_retry_after_is_honoured(replying):
    soon = format_datetime(datetime.now(UTC) + timedelta(seconds=20), usegmt=True)
    client, _, pauses = replying(
        *(error_reply(429, "rate_limited", **{"Retry-After": wait}) for wait in ("3", soon, "9"))
    )
    assert refusal(client.tools).retry_after_s == 9
    assert pauses == [3, pytest.approx(20, abs=5)]


@pytest.mark.parametrize(
    "reply",
    [
        httpx2.Response(200, html="<p>Sign in"),
        httpx2.Response(200, text="OK"),
        httpx2.Response(404, json={"detail": "Not Found"}),
        httpx2.Response(302, headers={"Location": "/elsewhere"}),
    ],
)
def test_a_reply_from_something_else_is_no_answer(replying, reply):
    client, sent, _ = replying(reply)
    with pytest.raises(Unreachable, match="something else replied"):
        client.tools()
    assert len(sent) == 1


@pytest.mark.parametrize(("listening", "cause"), [(False, "ConnectError"), (True, "ReadTimeout")])
def test_a_server_that_is_down_or_silent_is_unreachable(listening, cause):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        if listening:
            ours.listen()
        url = f"http://127.0.0.1:{ours.getsockname()[1]}"
        with (
            Client(url, KEY, "t", "p", timeout_s=0.05) as client,
            pytest.raises(Unreachable, match=cause) as raised,
        ):
            client.tools()
    assert url in str(raised.value) and KEY not in repr([raised.value, client])


@pytest.mark.parametrize(
    ("url", "key"),
    [
        (KEY, "k"),
        (f"http://me:{KEY}@127.0.0.1:1", "k"),
        ("http://127.0.0.1:1", f"{KEY}\n{KEY}"),
        ("http://127.0.0.1:1", ""),
    ],
)
def test_a_bad_url_or_key_is_refused_without_being_shown(url, key):
    with pytest.raises(ToolsearchError) as raised:
        Client(url, key)
    assert KEY not in repr(raised.value)


@pytest.mark.parametrize("ending", ["/", "/v1", "/v1/"])
def test_the_url_may_end_in_the_version(project, ending):
    with Client(project.url + ending, project.key) as client:
        assert client.me()["tenant"] == project.tenant


def test_a_wrong_path_in_the_url_is_named_as_the_cause(project):
    with Client(f"{project.url}/console-typo", project.key) as client, pytest.raises(Refused, match="URL"):
        client.me()


def test_a_file_is_read_under_the_limit_that_the_environment_sets(client, tmp_path, monkeypatch):
    file = tmp_path / "tools.json"
    file.write_text(json.dumps(SHOP))
    monkeypatch.setenv("TOOLSEARCH_MAX_CATALOG_BYTES", "100")
    with pytest.raises(ToolsearchError, match="limit of 100 bytes"):
        client.plan(file)


def test_imports_stay_light():
    program = (
        "import sys, toolsearch; print(*sys.modules); "
        "from toolsearch import Client, Conversation; print(*sys.modules)"
    )
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    bare, full = (set(line.split()) for line in run.stdout.splitlines())
    assert not bare & {"httpx2", "toolsearch.client"}
    assert not full & {
        "fastapi",
        "sqlalchemy",
        "uvicorn",
        "numpy",
        "onnxruntime",
        "openai",
        "mcp",
        "pydantic",
    }


def test_every_export_exists():
    assert all(getattr(toolsearch, name).__name__ == name for name in toolsearch.__all__)
    assert not hasattr(toolsearch, "nope")


def test_an_async_client_outlives_its_event_loop(project):
    client = AsyncClient(project.url, project.key, project.tenant, project.name)
    assert asyncio.run(client.tools()) == asyncio.run(client.tools())
    asyncio.run(client.close())
