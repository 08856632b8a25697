"""Several processes on one database."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg

from tests.support.entries import function
from tests.support.server import Server, call, eventually


def test_replicas_lose_no_write_and_serve_no_stale_one(server):
    with Server(server.database_url) as other:
        here = server.new_project()
        replicas = [here, here.on(other)]
        for number in range(10):
            writer, reader = replicas[number % 2], replicas[1 - number % 2]
            writer.http.put("/functions/note?wait=false", json=function("note", f"Version {number}."))
            assert reader.ask({"paths": ["note"]}).json()["tools"][0]["description"] == f"Version {number}."

        def add(number):
            added = replicas[number % 2].http.put(
                f"/functions/f{number}?wait=true", json=function(f"f{number}")
            )
            return added.json()["revision"]

        with ThreadPoolExecutor(8) as pool:
            assert sorted(pool.map(add, range(24))) == list(range(11, 35))
        assert len(here.paths()) == 25
        assert len({replica.ask("version of a note").content for replica in replicas}) == 1


def test_embedding_that_a_dead_replica_left_is_finished_by_another(new_database):
    entries = [function(f"task_{number}", f"Job {number}: {'a long story ' * 40}") for number in range(200)]
    with Server(url := new_database()) as doomed:
        project = doomed.new_project()
        project.http.put("/catalog?wait=false", json=entries)
        eventually(lambda: project.http.get("/embedding").json()["done"])
        doomed.kill()
    with Server(url) as survivor:
        eventually(lambda: project.on(survivor).http.get("/embedding").json()["done"] == 200)
        assert 0 < survivor.metric("embedded_texts_total") < 400


def test_workers_share_their_metrics_and_end_with_their_supervisor(new_database):
    with Server(new_database(), "--workers", "2", model="none", metrics_token="scraper") as server:
        project = server.new_project()
        project.publish([function("open_ticket")])
        workers, searches = set(), 0

        def search_on_a_new_connection(_):
            project.http.post(
                "/tool_search", json=call("ticket"), headers={"Connection": "close"}
            ).raise_for_status()

        while len(workers) < 2 and searches < 4000:
            with ThreadPoolExecutor(4) as pool:
                searches += len(list(pool.map(search_on_a_new_connection, range(20))))
            lines = [json.loads(line) for line in server.output.splitlines() if line.endswith("}")]
            workers = {line["pid"] for line in lines if line.get("route", "").endswith("tool_search")}
        assert len(workers) == 2
        assert server.metric('searches_total{outcome="found"}') == searches
        scraper = server.client("scraper")
        assert (scraper.get("/metrics").status_code, scraper.get("/v1/tenants").status_code) == (200, 401)
        server.kill()
        eventually(lambda: not any(map(_runs, workers)))


def _runs(pid):
    try:
        return Path(f"/proc/{pid}/exe").readlink()
    except OSError:
        return False


def test_a_snapshot_is_built_once_and_the_cache_keeps_to_its_bound(tmp_path):
    entries = [function(f"task_{number}", "Some words. " * 100) for number in range(600)]
    with Server(f"sqlite:///{tmp_path}/toolsearch.db", model="none", cache_mib=1) as server:
        first, second = server.new_project(), server.new_project()
        for project in (first, second):
            project.publish(entries)
        with ThreadPoolExecutor(8) as pool:
            assert len({response.content for response in pool.map(first.ask, ["words"] * 8)}) == 1
        assert server.metric("snapshot_builds_total") == 1
        assert second.found("words") == first.found("words")
        assert server.metric("snapshot_builds_total") == 3


def test_a_function_with_many_examples_is_embedded_in_turns_with_other_writes(project):
    examples = [f"{'a long request ' * 10}{number}" for number in range(1400)]
    other = project.server.new_project()
    before = project.server.metric("embedded_texts_total")
    project.http.put("/catalog?wait=false", json=[function("busy", ours={"examples": examples})])
    eventually(lambda: project.server.metric("embedded_texts_total") > before)
    other.publish([function("open_ticket")])
    assert project.http.get("/embedding").json() == {"done": 0, "total": 1}
    project.publish([])


def test_writers_that_wait_for_one_project_hold_up_no_other(postgres):
    with Server(url := postgres.new_database(), model="none") as server, ThreadPoolExecutor(20) as pool:
        busy = server.new_project()
        with psycopg.connect(url) as slow_writer:
            slow_writer.execute("UPDATE projects SET revision = revision")
            writes = [
                pool.submit(busy.http.put, f"/functions/f{n}", json=function(f"f{n}")) for n in range(20)
            ]
            waiting = "SELECT 1 FROM pg_locks WHERE NOT granted"
            eventually(lambda: slow_writer.execute(waiting).fetchone())
            server.new_project().publish([function("open_ticket")])
            assert not any(write.done() for write in writes)
        assert sorted(write.result().json()["revision"] for write in writes) == list(range(1, 21))
