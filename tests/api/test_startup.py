import re
import socket
import subprocess
import sys
from datetime import timedelta

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import insert, select, update

from tests.support.entries import demo_entries, function
from tests.support.server import Server, bearer, eventually
from toolsearch import migrations
from toolsearch.catalog.database import Database, now
from toolsearch.catalog.tables import embedding_plans, metadata, vector_uses, vectors


def test_the_migrations_make_the_schema_of_the_models(new_database):
    with Database(new_database()).setup() as connection:
        migrations.upgrade(connection)
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
        assert migrations.current_revision(connection) == migrations.REVISIONS[-1]


def test_a_database_of_a_newer_release_is_left_alone(new_database, cli):
    with Database(url := new_database()).setup() as connection:
        migrations.upgrade(connection)
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    ran = cli(
        "serve", "--db", url, "--port", "0", env={"TOOLSEARCH_MODEL": "none", "TOOLSEARCH_DATABASE_URL": url}
    )
    assert (ran.code, "newer toolsearch" in ran.err) == (2, True)


def test_simultaneous_first_starts_make_one_root_key_which_can_be_replaced(new_database, cli):
    url = new_database()
    servers = [Server(url, root_key=None, model="none").launch() for _ in range(3)]
    try:
        outputs = "".join(server.wait_until_ready().output for server in servers)
        [old] = re.findall(r"tsk_\w{48}", outputs)

        def statuses(key):
            return {server.root.get("/v1/tenants", headers=bearer(key)).status_code for server in servers}

        assert (statuses(old), servers[0].root.get("/v1/tenants").status_code) == ({200}, 401)
        [new] = re.findall(r"tsk_\w{48}", cli("keys", "reset-root", "--db", url).out)
        assert (statuses(old), statuses(new)) == ({401}, {200})
    finally:
        for server in servers:
            server.stop()
    with Server(url, root_key="configured", model="none") as server:
        assert server.root.get("/v1/tenants").status_code == 200
        assert server.root.get("/v1/tenants", headers=bearer(new)).status_code == 401


def test_after_a_kill_the_bytes_are_the_same_and_nothing_is_embedded_twice(new_database):
    body = {"goal": "when will my parcel arrive", "options": {"min_score": 0}}
    with Server(url := new_database()) as server:
        project = server.new_project()
        project.publish(demo_entries()[:3])
        project.found("builds a snapshot that the next one starts from")
        project.publish(demo_entries())
        before = project.http.post("/search", json=body).content
        server.kill()
    with Server(url) as server:
        project = project.on(server)
        assert project.http.post("/search", json=body).content == before
        project.publish([])
        project.http.post("/revisions/2/restore?wait=true")
        server.new_project(project.tenant, "second").publish(demo_entries())
        assert server.metric("embedded_texts_total") == 0
        project.http.put("/functions/lone?wait=true", json=function("lone"))
        assert 0 < (texts := server.metric("embedded_texts_total")) <= 3
        server.new_project().publish([function("lone")])
        assert server.metric("embedded_texts_total") == 2 * texts  # Another tenant shares nothing.


def test_another_model_embeds_again_and_answers_as_if_it_were_the_first(tmp_path):
    body = {"goal": "¿cuándo llega mi paquete?", "options": {"min_score": 0}}
    with Server(url := f"sqlite:///{tmp_path}/toolsearch.db") as server:
        project = server.new_project()
        project.publish(demo_entries()[:2])
    with Server(url, model="none") as server:
        project.on(server).publish(demo_entries())
    with Server(url, model="default") as server:
        project, fresh = project.on(server), server.new_project()
        fresh.publish(demo_entries())
        eventually(lambda: project.http.get("/embedding").json()["done"] == len(project.paths()))
        answer = project.http.post("/search", json=body)
        assert answer.content == fresh.http.post("/search", json=body).content
        assert "shipping.get_shipping_eta" in [hit["path"] for hit in answer.json()["hits"][:3]]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"TOOLSEARCH_MODEL": "./no-such-folder"}, ["`fast`", "`none`", "folder", "sentence-transformers"]),
        ({"TOOLSEARCH_CACHE_MIB": "lots"}, ["TOOLSEARCH_CACHE_MIB"]),
        ({"TOOLSEARCH_DATABASE_URL": "mysql://user:hunter2@localhost/x"}, ["sqlite:///", "postgresql://"]),
        ({"TOOLSEARCH_DATABASE_URL": "sqlite:///notes.txt"}, ["notes.txt", "not a database"]),
        (
            {"TOOLSEARCH_DATABASE_URL": "postgresql://user:hunter2@127.0.0.1:{closed}/x?password=hunter2"},
            ["Cannot use the database"],
        ),
    ],
)
def test_a_start_that_cannot_work_says_why(cli, tmp_path, monkeypatch, settings, words):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.txt").write_text("Not a database. " * 100)
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        env = {name: value.format(closed=not_listening.getsockname()[1]) for name, value in settings.items()}
        ran = cli("serve", "--port", "0", env={"TOOLSEARCH_MODEL": "none"} | env)
    assert (ran.code, ran.out) == (2, "")
    assert all(word in ran.err for word in words), ran.err
    assert "hunter2" not in ran.err


def test_a_port_in_use_is_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ran = cli("serve", "--port", taken.getsockname()[1], env={"TOOLSEARCH_MODEL": "none"})
    assert (ran.code, "--port" in ran.err) == (2, True)


def test_the_demo_runs_from_a_wheel_and_its_curl_line_works(tmp_path, pytestconfig):
    wheels, installed = tmp_path / "wheels", tmp_path / "installed"
    build = [
        sys.executable,
        "-m",
        "build",
        "--wheel",
        "--no-isolation",
        "--outdir",
        wheels,
        pytestconfig.rootpath,
    ]
    subprocess.run(build, check=True, capture_output=True)
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--target", installed]
    subprocess.run([*install, *wheels.iterdir()], check=True, capture_output=True)
    with Server(None, "--demo", cwd=installed, root_key=None) as server:  # `python -m` looks there first.
        curl = server.printed(r"(curl .*)\n")
        assert '"name": "get_shipping_eta"' in server.output
        assert '"get_shipping_eta"' in subprocess.run(curl, shell=True, capture_output=True, text=True).stdout
        assert server.root.get(server.printed(r"(http\S+/console/)#key=")).status_code == 200


def test_vectors_of_a_model_that_is_no_longer_served_are_dropped(new_database):
    database = Database(url := new_database())

    def stored():
        with database.read() as connection:
            return set(connection.scalars(select(vectors.c.key)))

    with Server(url) as server:
        server.new_project().publish([function("open_ticket")])
    served = stored()
    with database.write() as connection:
        connection.execute(update(embedding_plans).values(served_at=now() - timedelta(days=8)))
        plan = connection.execute(select(embedding_plans)).one()._asdict() | {"recipe": "retired"}
        connection.execute(insert(embedding_plans), plan)
        connection.execute(
            insert(vector_uses), {"project_id": plan["project_id"], "recipe": "retired", "key": "old"}
        )
        tenant_id = connection.scalar(select(vectors.c.tenant_id))
        connection.execute(insert(vectors), {"key": "old", "tenant_id": tenant_id, "vector": b""})
    with Server(url):
        eventually(lambda: stored() == served)
