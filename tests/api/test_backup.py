"""The backup and restore of docs/deployment.md."""

import sqlite3
from contextlib import closing

from tests.support.entries import demo_entries
from tests.support.server import Server


def test_a_backup_of_a_running_server_restores_whole(new_database, request):
    url, restored_url = new_database(), new_database()
    routes = ("/catalog", "/revisions", "/examples")

    def state(project):
        return [project.ask("track my order").content, *(project.http.get(route).content for route in routes)]

    with Server(url) as server:
        project = server.new_project()
        project.publish(demo_entries())
        project.http.post("/examples", json={"goal": "where is it", "path": "orders.get_order"})
        before = state(project)
        if url.startswith("sqlite"):
            with closing(sqlite3.connect(url.removeprefix("sqlite:///"))) as live:
                live.execute("VACUUM INTO ?", [restored_url.removeprefix("sqlite:///")])
        else:
            postgres = request.getfixturevalue("postgres")
            postgres.run("pg_dump", "--format=custom", "--file=backup.dump", url)
            postgres.run("pg_restore", f"--dbname={restored_url}", "backup.dump")
    with Server(restored_url) as server:
        assert state(project.on(server)) == before
        assert server.metric("embedded_texts_total") == 0
        assert project.on(server).publish([])["revision"] == 2
