import json
from datetime import timedelta

from sqlalchemy import func, select, update

from tests.support.entries import demo_entries
from tests.support.server import Server, eventually
from toolsearch.catalog.database import Database, now
from toolsearch.catalog.tables import metadata, search_goals

ETA = "shipping.get_shipping_eta"
NONSENSE = "zxqv wkrp jjjy"


def insights_after(project, searches):
    return eventually(lambda: (seen := project.http.get("/insights").json())["searches"] >= searches and seen)


def test_insights_count_what_agents_found_and_missed(shop):
    shop.http.post("/search", json={"goal": "from the playground"})
    shop.ask("get_shipping_eta", limit=1)
    shop.ask("get_shipping_eta", limit=1, loaded=[ETA])
    shop.ask(NONSENSE, min_score=1)
    shop.ask(NONSENSE, min_score=1)
    seen = insights_after(shop, 4)
    assert (seen["searches"], seen["empty_share"], sum(hour["empty"] for hour in seen["over_time"])) == (
        4,
        0.5,
        2,
    )
    assert [(goal["goal"], goal["count"]) for goal in seen["unmet"]] == [(NONSENSE, 2)]
    assert seen["most_loaded"] == [{"path": ETA, "count": 2}]
    assert sorted([*seen["never_loaded"], ETA]) == sorted(shop.paths())
    assert seen["tokens_saved"] > 10 * seen["tokens_sent"] > 0
    assert 0 < seen["latency_ms"]["median"] <= seen["latency_ms"]["p99"]


def test_an_admin_sees_only_the_searches_of_keys_within_its_grant(shop):
    shop.ask("asked with every namespace", min_score=1)
    shop.limited("search", namespaces=["billing"]).ask("asked of billing", min_score=1)
    assert len(insights_after(shop, 2)["unmet"]) == 2
    seen = shop.limited("admin", namespaces=["billing", "orders"]).http.get("/insights")
    assert [goal["goal"] for goal in seen.json()["unmet"]] == ["asked of billing"]
    assert "shipping" not in seen.text


def test_turning_recording_off_forgets_goals_and_keeps_counts(shop):
    shop.ask("before", min_score=1)
    assert insights_after(shop, 1)["unmet"]
    shop.http.put(shop.url + shop.route, json={"record_goals": False})
    shop.http.put(shop.url + shop.route)
    shop.ask("after", min_score=1)
    assert insights_after(shop, 2)["unmet"] == []


def test_a_taught_goal_is_found_at_once_outlives_a_publish_and_can_be_undone(shop):
    untaught = shop.ask(NONSENSE).content
    shop.ask(NONSENSE, min_score=1)
    assert insights_after(shop, 2)["unmet"]
    taught = {"goal": NONSENSE, "path": "support.escalate_ticket"}
    example = shop.http.post("/examples", json=taught).json()
    assert shop.http.post("/examples", json=taught).json() == example
    assert shop.found(NONSENSE)[0] == taught["path"]
    assert shop.http.get("/insights").json()["unmet"] == []
    shop.publish([])
    assert shop.http.get("/examples?format=goals").text == ""
    shop.publish(demo_entries())
    assert shop.found(NONSENSE)[0] == taught["path"]
    assert json.loads(shop.http.get("/examples?format=goals").text) == {
        "goal": NONSENSE,
        "expect": [[taught["path"]]],
    }
    limited = shop.limited("admin", namespaces=["billing"])
    assert limited.http.get("/examples").json() == {"examples": []}
    assert limited.http.post("/examples", json=taught).status_code == 404
    assert limited.http.delete(f"/examples/{example['id']}").status_code == 404
    shop.http.delete(f"/examples/{example['id']}").raise_for_status()
    assert shop.ask(NONSENSE).content == untaught


def test_goals_expire_and_deleting_leaves_no_row_behind(new_database):
    database = Database(url := new_database())

    def rows(name):
        with database.read() as connection:
            return connection.scalar(select(func.count()).select_from(metadata.tables[name]))

    with Server(url) as server:
        first = server.new_project()
        second = server.new_project(first.tenant, "second")
        first.publish(demo_entries())
        second.publish(demo_entries()[:1])
        first.http.post("/examples", json={"goal": "taught", "path": ETA})
        for project in (first, second):
            project.ask(project.name + NONSENSE, min_score=1)
            project.ask("get_shipping_eta")
    assert rows("search_goals") == 2  # A stopping server writes what it has noted.
    with database.write() as connection:
        old = update(search_goals).where(search_goals.c.goal.startswith("second"))
        connection.execute(old.values(hour=now() - timedelta(days=14, minutes=1)))
    with Server(url) as server:
        eventually(lambda: rows("search_goals") == 1)
        before = rows("vectors")
        server.root.delete(first.route)
        assert 0 < rows("vectors") == rows("vector_uses") < before
        assert rows("search_goals") == rows("examples") == 0
        server.root.delete(f"/v1/tenants/{first.tenant}")
        assert {name: rows(name) for name in metadata.tables} == dict.fromkeys(metadata.tables, 0)


def test_teaching_hides_a_goal_only_within_the_grant_and_until_it_fails_again(shop):
    billing = shop.limited("admin", namespaces=["billing"])
    billing.ask(NONSENSE, min_score=1)
    assert insights_after(shop, 1)["unmet"]
    shop.http.post("/examples", json={"goal": NONSENSE, "path": ETA}).raise_for_status()
    assert shop.http.get("/insights").json()["unmet"] == []
    assert billing.http.get("/insights").json()["unmet"]
    shop.http.delete(f"/functions/{ETA}").raise_for_status()
    shop.ask(NONSENSE, min_score=1)
    assert [goal["goal"] for goal in insights_after(shop, 2)["unmet"]] == [NONSENSE]
