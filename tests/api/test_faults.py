import os
import random
import resource
import socket
import sqlite3
import threading
from contextlib import closing, suppress

import httpx2
import pytest

from tests.support.entries import function, namespace
from tests.support.server import Server, call, eventually

KILLS = int(os.environ.get("KILLS", "4"))


def assert_unavailable(response):
    assert (response.status_code, response.json()["error"]["code"]) == (503, "database_unavailable")
    assert response.headers["Retry-After"]


def begin_request(project, method, route, body_bytes):
    """A connection on which the head of a request is sent, and none of its body."""
    address = httpx2.URL(project.url)
    connection = socket.create_connection((address.host, address.port), timeout=30)
    head = f"{method} {project.route}{route} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {project.key}\r\n"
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
    project = impatient.new_project()
    stalled = [begin_request(project, "PUT", "/catalog", 10) for _ in range(3)]
    response = project.http.get("/tools")
    assert (response.status_code, response.json()["error"]["code"]) == (503, "overloaded")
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
