import json
import random
from concurrent.futures import ThreadPoolExecutor

from tests.support.entries import function, namespace
from tests.support.server import paths_in


def test_a_catalog_comes_back_as_written_with_the_defaults_filled_in(project):
    written = {"name": "zeta", "x-toolsearch": {"read_only": True}, "type": "function"}
    project.publish(
        [written, {"tools": [written], "name": "box", "description": "A box.", "type": "namespace"}]
    )
    filled = written | {
        "parameters": {"type": "object", "properties": {}},
        "strict": False,
        "defer_loading": True,
    }
    expected = [filled, {"tools": [filled], "name": "box", "description": "A box.", "type": "namespace"}]
    assert json.dumps(project.http.get("/catalog").json()) == json.dumps({"tools": expected})
    assert project.http.get("/namespaces/box").json() == expected[1]
    assert project.http.get("/functions/box.zeta").json() == filled


def test_a_write_that_changes_nothing_makes_no_revision(shop):
    again = shop.publish(shop.http.get("/catalog").json()["tools"])
    assert (again["revision"], again["added"], again["changed"], again["removed"]) == (1, 0, 0, 0)


def test_a_refusal_lists_every_finding_and_writes_nothing(shop):
    before = shop.http.get("/catalog").content
    arrays = {"type": "object", "properties": {"ids": {"type": "array"}}}
    bad = [function("fine"), namespace("web", "a b"), function("tags", parameters=arrays)]
    error = shop.http.put("/catalog", json={"tools": bad}).json()["error"]
    pointers = [finding["pointer"] for finding in error["findings"] if finding["severity"] == "error"]
    assert error["code"] == "invalid_catalog"
    assert sorted(pointers) == [
        "/tools/1/name",
        "/tools/1/tools/0/name",
        "/tools/2/parameters/properties/ids",
    ]
    assert shop.http.get("/catalog").content == before


def test_only_an_empty_list_empties_a_catalog(shop):
    for body in (
        "",
        "{}",
        "null",
        '{"tools": null}',
        '{"tools": {}}',
        '{"tool": []}',
        '{"tools": [1], "tools": []}',
    ):
        assert shop.http.put("/catalog", content=body).status_code in (400, 422), body
    assert len(shop.paths()) > 20
    assert shop.publish([])["removed"] > 20


def test_a_body_is_read_as_people_save_it(project):
    as_json = "\ufeff" + json.dumps([function("no")], indent=1).replace("\n", "\r\n")
    assert project.http.put("/catalog?wait=true", content=as_json.encode()).json()["revision"] == 1
    as_yaml = "\ufeff\r\n- type: function\r\n  name: no\r\n  description: no.\r\n"
    again = project.http.put(
        "/catalog", content=as_yaml.encode(), headers={"Content-Type": "application/yaml"}
    )
    assert again.json()["revision"] == 1


def test_the_very_next_search_sees_each_write(project):
    project.publish([namespace("desk", "open_ticket", "close_ticket")])
    assert project.found("open_ticket")[0] == "desk.open_ticket"
    schema = {"type": "object", "properties": {}, "additionalProperties": False}
    project.http.put(
        "/functions/desk.open_ticket?wait=false", json=function("open_ticket", parameters=schema)
    )
    assert project.ask("open_ticket").json()["tools"][0]["tools"][0]["parameters"] == schema
    project.http.delete("/functions/desk.open_ticket")
    assert project.found("open_ticket", min_score=0) == ["desk.close_ticket"]
    project.http.delete("/functions/desk.close_ticket")
    assert project.http.get("/namespaces/desk").status_code == 404


def test_a_part_is_checked_against_the_rest(project):
    eager = [function(f"eager_{number}", defer_loading=False) for number in range(9)]
    project.publish([namespace("box", *eager), function("lone")])
    refused = {
        "/functions/box": (function("box"), 422),
        "/namespaces/lone": (namespace("lone", "a"), 422),
        "/functions/box.tenth": (function("tenth", defer_loading=False), 422),
        "/functions/box.box": (function("box"), 422),
        "/functions/box.one": (function("another"), 422),
        "/functions/.one": (function("one"), 422),
        "/functions/space": (namespace("space", "a"), 422),
        "/namespaces/space": (function("space"), 422),
        "/namespaces/other": (namespace("space", "a"), 422),
        "/functions/missing.one": (function("one"), 404),
    }
    for route, (entry, status) in refused.items():
        assert project.http.put(route, json=entry).status_code == status, route
    assert [project.http.delete(route).status_code for route in ("/functions/box", "/namespaces/lone")] == [
        404,
        404,
    ]
    assert project.http.get("/catalog").headers["ETag"] == '"1"'


def test_if_match_lets_exactly_one_of_several_writers_through(shop):
    etag = shop.http.get("/catalog").headers["ETag"]

    def write(number):
        entry = function(f"new_{number}")
        return shop.http.put(
            f"/functions/new_{number}?wait=true", json=entry, headers={"If-Match": etag}
        ).status_code

    with ThreadPoolExecutor(6) as pool:
        assert sorted(pool.map(write, range(6))) == [200] + [412] * 5
    assert shop.http.post("/revisions/1/restore", headers={"If-Match": etag}).status_code == 412
    assert shop.http.delete("/namespaces/billing", headers={"If-Match": "*"}).status_code == 200


def test_history_says_who_changed_what(project):
    ci = project.limited("publish", name="ci")
    ci.publish([function("kept"), function("edited"), function("dropped")])
    ci.publish([function("new"), function("kept"), function("edited", "Otherwise.")])
    latest, first = ci.http.get("/revisions").json()["revisions"]
    assert (latest["revision"], latest["author"], first["revision"]) == (2, "ci", 1)
    assert (latest["added"], latest["changed"], latest["removed"]) == (["new"], ["edited"], ["dropped"])
    changes = ci.http.get("/revisions/2").json()["changes"]
    assert {change["path"]: change["breaking"] for change in changes} == {
        "new": False,
        "edited": False,
        "dropped": True,
    }
    assert ci.http.get("/revisions?before=2&limit=1").json()["revisions"] == [first]
    for route in ("/revisions/0", "/revisions/3"):
        assert ci.http.post(f"{route}/restore").status_code == ci.http.get(route).status_code == 404


def test_a_plan_writes_nothing(project):
    project.publish([function("old")])
    plan = project.http.post("/plan", json=[function("new")]).json()
    assert {change["path"]: change["kind"] for change in plan["changes"]} == {
        "old": "removed",
        "new": "added",
    }
    assert (plan["revision"], project.paths()) == (1, ["old"])


def test_a_write_answers_202_while_it_is_embedded_and_is_found_by_its_words(project):
    entries = [function(f"task_{number}", f"Does job {number} {'slowly ' * 60}") for number in range(60)]
    response = project.http.put("/catalog?wait=false", json=[*entries, function("feed", "Feed the axolotl.")])
    assert (response.status_code, response.json()["embedding"]["total"]) == (202, 61)
    assert project.found("axolotl")[0] == "feed"
    project.publish([function("feed", "Feed the axolotl.")])
    assert project.http.get("/embedding").json() == {"done": 1, "total": 1}


def test_any_run_of_writes_keeps_every_revision_whole(project):
    """Against a model of the catalog that is two plain dictionaries."""
    chance = random.Random(11)
    model, revisions = {}, {0: []}

    def members():
        return {name: f"Text {chance.randrange(2)}." for name in chance.sample("pqrs", chance.randint(1, 3))}

    def entry(name):
        value = model[name]
        return (
            function(name, value)
            if name.startswith("f")
            else namespace(name, *map(function, value, value.values()))
        )

    def outline(entries):
        return [(e["name"], outline(e["tools"]) if "tools" in e else e["description"]) for e in entries]

    for _ in range(60):
        name, member = chance.choice(["a", "b", "c", "f1", "f2"]), chance.choice("pqrs")
        route = f"/{'functions' if name.startswith('f') else 'namespaces'}/{name}?wait=false"
        step = chance.choice(["put", "put", "delete", "member", "shuffle", "restore"])
        if step == "shuffle":
            model = dict(chance.sample(list(model.items()), len(model)))
            response = project.http.put("/catalog?wait=false", json=[entry(name) for name in model])
        elif step == "restore" and max(revisions):
            number = chance.randint(1, max(revisions))
            model = {
                name: value if isinstance(value, str) else dict(value) for name, value in revisions[number]
            }
            response = project.http.post(f"/revisions/{number}/restore?wait=false")
        elif step == "delete" and model.pop(name, None):
            response = project.http.delete(route)
        elif step == "member" and isinstance(model.get(name), dict):
            model[name][member] = "Put alone."
            response = project.http.put(
                f"/functions/{name}.{member}?wait=false", json=function(member, "Put alone.")
            )
        else:
            model[name] = "Loose." if name.startswith("f") else members()
            response = project.http.put(route, json=entry(name))
        expected = outline([entry(name) for name in model])
        assert response.json()["revision"] == max(revisions) + (expected != revisions[max(revisions)])
        revisions[response.json()["revision"]] = expected
    for number, expected in revisions.items():
        assert outline(project.http.get("/catalog", params={"revision": number}).json()["tools"]) == expected


def test_a_limited_key_changes_only_its_namespaces(project):
    project.publish([namespace("ours", "a"), namespace("theirs", "b"), function("loose")])
    limited = project.limited("publish", namespaces=["ours", "loose"])
    project.http.put("/namespaces/theirs", json=namespace("theirs", "secret"))
    limited.publish([namespace("ours", "c")])
    assert project.paths() == ["ours.c", "theirs.secret", "loose"]
    limited.http.post("/revisions/1/restore")
    assert project.paths() == ["ours.a", "theirs.secret", "loose"]
    for entry in (namespace("theirs", "x"), namespace("unheard_of", "x"), function("top")):
        assert limited.http.put("/catalog", json=[entry]).status_code == 403
    assert limited.http.put("/catalog", json=[namespace("loose", "x")]).status_code == 422
    history = limited.http.get("/revisions")
    assert [revision["revision"] for revision in history.json()["revisions"]] == [4, 3, 1]
    assert "theirs" not in history.text + limited.http.get("/revisions/1").text
    assert paths_in(limited.http.get("/catalog?revision=2").json()["tools"]) == ["ours.a"]


def test_a_limited_key_pages_through_its_few_revisions_of_many(project):
    project.publish([namespace("mine", "f")])
    for number in range(2, 14):
        owner = "mine" if number in (3, 4) else "other"
        project.http.put(f"/namespaces/{owner}?wait=false", json=namespace(owner, f"f{number}"))
    mine = project.limited("publish", namespaces=["mine"])

    def listed(**query):
        return [row["revision"] for row in mine.http.get("/revisions", params=query).json()["revisions"]]

    assert (listed(limit=1), listed(limit=2), listed(), listed(limit=1, before=3)) == (
        [4],
        [4, 3],
        [4, 3, 1],
        [1],
    )


def test_a_large_catalog_is_planned_refused_and_published_like_a_small_one(project):
    """Past two MiB the work is done in another process."""
    padding = {"type": "object", "properties": {}, "description": "x" * 200_000}
    large = [function(f"f{number}", parameters=padding) for number in range(12)]
    assert len(project.http.post("/plan", json=large).json()["changes"]) == 12
    refused = project.http.put("/catalog", json=[*large, function("a b")]).json()["error"]
    assert "/12/name" in [finding["pointer"] for finding in refused["findings"]]
    written = project.server.root.put(f"{project.route}/catalog?wait=true", json=large)
    assert (written.json()["added"], project.found("f7")) == (12, ["f7"])
