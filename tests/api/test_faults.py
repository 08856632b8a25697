import os
import random
import resource
import signal
import socket
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import httpx2
import psycopg
import pytest

from tests.support.entries import function, namespace
from tests.support.server import Server, call, eventually

KILLS = int(os.environ.get("KILLS", "4"))
RACE_STEPS = int(os.environ.get("RACE_STEPS", "25"))


def assert_unavailable(response):
    assert (response.status_code, response.json()["error"]["code"]) == (503, "database_unavailable")
    assert response.headers["Retry-After"]


def begin_request(project, method, route, body_bytes):
    """A connection on which the head of a request is sent, and none of its body."""
    address = httpx2.URL(project.url)
    connection = socket.create_connection((address.host, address.port), timeout=30)
    path = route if route.startswith("/v1/") else project.route + route
    head = f"{method} {path} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {project.key}\r\n"
    connection.sendall(f"{head}Expect: 100-continue\r\nContent-Length: {body_bytes}\r\n\r\n".encode())
    assert b"100 Continue" in connection.recv(100)
    return connection


def test_a_kill_loses_no_acknowledged_write_and_leaves_none_half_done(new_database):
    chance = random.Random(5)

    def catalog(revision):
        members = [function(f"f{number}", f"Of revision {revision}.") for number in range(20 + revision % 7)]
        return [namespace("a", *members), namespace("b", *members)]

    def outline(entries):
        return [[(member["name"], member["description"]) for member in entry["tools"]] for entry in entries]

    server = Server(new_database(), model="none").start()
    try:
        project = server.new_project()
        revision = project.publish(catalog(1))["revision"]
        for _ in range(KILLS):
            killer = threading.Timer(chance.uniform(0.02, 0.3), server.kill)
            killer.start()
            with suppress(httpx2.TransportError):
                while True:
                    revision = project.publish(catalog(revision + 1))["revision"]
            killer.join()
            project = project.on(server.start())
            stored = project.http.get("/catalog")
            current = int(stored.headers["ETag"].strip('"'))
            assert current in (revision, revision + 1)  # The last may have been committed and not answered.
            assert outline(stored.json()["tools"]) == outline(catalog(current))
            assert project.http.get("/revisions?limit=1").json()["revisions"][0]["revision"] == current
            revision = current
        assert outline(project.http.get("/catalog?revision=1").json()["tools"]) == outline(catalog(1))
    finally:
        server.stop()


def test_service_returns_by_itself_after_a_database_restart(postgres):
    with Server(postgres.new_database()) as server:
        project = server.new_project()
        project.publish([function("open_ticket")])
        postgres.stop()
        try:
            assert_unavailable(project.http.post("/tool_search", json=call("ticket")))
            assert_unavailable(server.root.get("/readyz"))
            assert server.root.get("/livez").status_code == 200
        finally:
            postgres.start()
        assert project.found("ticket") == ["open_ticket"]
        assert project.publish([function("close_ticket")])["revision"] == 2


def test_a_database_that_hangs_holds_up_neither_answers_nor_the_shutdown(postgres):
    with Server(postgres.new_database(), database_timeout_s=2) as server:
        project = server.new_project()
        with postgres.frozen():
            assert_unavailable(project.http.post("/tool_search", json=call("ticket")))
        eventually(lambda: server.root.get("/readyz").is_success)
        with postgres.frozen():
            assert_unavailable(server.root.get("/readyz"))
            server.process.terminate()
            assert server.process.wait(timeout=30) == 1  # Its embedder is still waiting.


def test_a_database_that_turns_read_only_still_answers_searches(postgres):
    with Server(url := postgres.new_database(), model="none") as server:
        project = server.new_project()
        project.publish([function("open_ticket")])
        with psycopg.connect(url, autocommit=True) as connection:
            name = connection.info.dbname
            connection.execute(f"ALTER DATABASE {name} SET default_transaction_read_only = on")
            others = f"datname = '{name}' AND pid <> pg_backend_pid()"
            connection.execute(f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {others}")
        eventually(lambda: server.root.get("/readyz").is_success)
        assert_unavailable(project.http.put("/catalog", json=[]))
        assert project.found("ticket") == ["open_ticket"]


def test_a_long_write_holds_up_no_record_of_searches(postgres):
    with Server(url := postgres.new_database(), model="none") as server, psycopg.connect(url) as writer:
        project = server.new_project()
        writer.execute("UPDATE projects SET revision = revision")
        project.ask("pizza")
        eventually(lambda: project.http.get("/insights").json()["unmet"], timeout_s=8)


def test_deletes_that_race_with_everything_else_fail_nothing(server):
    def churn(tenant, seed):
        chance = random.Random(seed)
        route = f"/v1/tenants/{tenant}"
        statuses = set()
        for _ in range(RACE_STEPS):
            name = chance.choice("ab")
            own = f"{route}/projects/{name}"
            entry = function("f", f"Sends letter {chance.randrange(30)}.")
            server.root.put(route)
            server.root.put(own)
            method, path, body = chance.choice(
                [
                    ("DELETE", chance.choice([route, own, own]), None),
                    ("PUT", own, {"record_goals": chance.random() < 0.5}),
                    ("PUT", f"{own}/catalog?wait=false", [entry, namespace("n", entry, "g")]),
                    ("PUT", f"{own}/functions/f?wait=true", entry),
                    ("POST", f"{own}/revisions/1/restore", None),
                    ("POST", f"{own}/examples", {"goal": f"goal {chance.randrange(9)}", "path": "f"}),
                    ("POST", f"{own}/tool_search", call("send a letter")),
                    ("POST", f"{route}/keys", {"role": "search", "project": name}),
                    ("GET", f"{own}/{chance.choice(['catalog', 'revisions', 'insights'])}", None),
                ]
            )
            statuses.add(server.root.request(method, path, json=body).status_code)
        return statuses

    logged = len(server.output)
    with ThreadPoolExecutor(6) as pool:
        statuses = set().union(*pool.map(churn, ["racing", "racing-too"] * 3, range(6)))
    assert statuses <= {200, 201, 202, 204, 404}
    assert not [line for line in server.output[logged:].splitlines() if '"level": "error"' in line]


def test_a_key_that_ends_while_its_body_comes_writes_nothing(project):
    keys = f"/v1/tenants/{project.tenant}/keys"
    project.publish([function("kept")])
    doomed = project.limited("admin", project=project.name)
    writes = [
        ("PUT", "/catalog", b"[]"),
        ("PUT", "", b'{"description": "Late."}'),
        ("POST", "/examples", b'{"goal": "late", "path": "kept"}'),
        ("POST", keys, b'{"role": "admin"}'),
    ]
    begun = [(begin_request(doomed, method, route, len(body)), body) for method, route, body in writes]
    key_id = doomed.http.get(f"{project.url}/v1/me").json()["id"]
    project.http.delete(f"{project.url}{keys}/{key_id}").raise_for_status()
    for connection, body in begun:
        with connection:
            connection.sendall(body)
            assert connection.recv(100).startswith(b"HTTP/1.1 401")
    assert project.paths() == ["kept"]


def test_a_body_that_stalls_is_given_up_and_one_that_keeps_coming_is_not(tmp_path):
    with Server(f"sqlite:///{tmp_path}/toolsearch.db", model="none", body_timeout_s=1) as server:
        project = server.new_project()
        stalled = [
            begin_request(project, *route, 10) for route in (("PUT", "/catalog"), ("POST", "/tool_search"))
        ]
        with begin_request(project, "PUT", "/catalog", 4 * 2**20 + 2) as steady:
            for _ in range(4):
                steady.sendall(b" " * 2**20)
                time.sleep(0.3)
            steady.sendall(b"[]")
            assert steady.recv(100).startswith(b"HTTP/1.1 200")
        for connection in stalled:
            with connection, connection.makefile("rb") as reply:
                answer = reply.read()
            assert answer.startswith(b"HTTP/1.1 408")
            assert b"TOOLSEARCH_BODY_TIMEOUT_S" in answer


@pytest.fixture(scope="module")
def impatient(tmp_path_factory):
    url = f"sqlite:///{tmp_path_factory.mktemp('impatient')}/toolsearch.db"
    with Server(url, model="none", database_timeout_s=0.3, max_pending=3, max_searches_per_s=5) as server:
        yield server


def test_a_locked_file_fails_writes_but_neither_searches_nor_their_record(impatient):
    project = impatient.new_project()
    project.publish([function("open_ticket")])
    with closing(sqlite3.connect(impatient.database_url.removeprefix("sqlite:///"))) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert_unavailable(project.http.put("/catalog", json=[]))
        assert project.found("ticket") == ["open_ticket"]
        impatient.printed("(recording searches failed)")
    assert project.publish([])["revision"] == 2
    eventually(lambda: project.http.get("/insights").json()["searches"] == 1)


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="Needs Linux.")
def test_a_full_disk_fails_a_write_wholly(impatient):
    project = impatient.new_project()
    project.publish([function("open_ticket")])
    large = [function(f"f{number}", f"{number} " * 1500) for number in range(600)]
    limits = resource.prlimit(impatient.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(impatient.process.pid, resource.RLIMIT_FSIZE, (2**20, limits[1]))
    assert_unavailable(project.http.put("/catalog", json=large))
    assert project.found("ticket") == project.paths() == ["open_ticket"]
    resource.prlimit(impatient.process.pid, resource.RLIMIT_FSIZE, limits)
    assert project.publish(large)["revision"] == 2


def test_a_key_that_searches_too_often_is_told_to_wait(impatient):
    project = impatient.new_project()
    refused = eventually(
        lambda: [r for _ in range(12) if (r := project.http.post("/tool_search", json=call("x"))).is_error]
    )
    assert (refused[0].status_code, refused[0].headers["Retry-After"]) == (429, "1")
    assert "TOOLSEARCH_MAX_SEARCHES_PER_S" in refused[0].text
    assert project.limited("search").found("x") == []
    eventually(lambda: project.http.post("/tool_search", json=call("x")).is_success)


def test_overload_is_refused_and_not_queued(impatient):
    project, neighbour = impatient.new_project(), impatient.new_project()
    stalled = [begin_request(project, "PUT", "/catalog", 10) for _ in range(2)]
    response = project.http.get("/tools")
    assert (response.status_code, response.json()["error"]["code"]) == (503, "overloaded")
    assert neighbour.http.get("/tools").status_code == 200
    stalled.append(begin_request(neighbour, "PUT", "/catalog", 10))
    assert impatient.root.get("/v1/tenants").status_code == 503
    assert impatient.root.get("/livez").status_code == 200
    for connection in stalled:
        connection.close()
    eventually(lambda: project.http.get("/tools").is_success)


def test_sigterm_finishes_the_requests_in_flight(tmp_path):
    body = b'[{"type": "function", "name": "late"}]'
    with Server(url := f"sqlite:///{tmp_path}/toolsearch.db", model="none") as server:
        project = server.new_project()
        with begin_request(project, "PUT", "/catalog", len(body)) as connection:
            server.process.terminate()
            with pytest.raises(httpx2.TransportError):
                eventually(lambda: server.root.get("/livez").is_error)
            connection.sendall(body)
            assert connection.recv(100).startswith(b"HTTP/1.1 200")
    with Server(url, model="none") as server:
        assert project.on(server).paths() == ["late"]


@pytest.mark.parametrize(
    ("stop", "workers"), [(signal.SIGTERM, "1"), (signal.SIGINT, "1"), (signal.SIGTERM, "2")]
)
def test_a_stopped_demo_leaves_no_file_behind(tmp_path, monkeypatch, stop, workers):
    monkeypatch.setenv("TMPDIR", str(temporary := tmp_path / "temporary"))
    temporary.mkdir()
    with Server(None, "--demo", "--workers", workers, model="none") as server:
        server.printed("(Still serving)")
        assert list(temporary.glob("toolsearch-*"))
        server.process.send_signal(stop)
        assert server.process.wait(timeout=30) == 0
        assert not list(temporary.glob("toolsearch-*"))
        assert "Traceback" not in server.output
