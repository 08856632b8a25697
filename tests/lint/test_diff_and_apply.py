import json

import pytest

from tests.lint.builders import function, members, with_argument


@pytest.fixture
def file(tmp_path):
    def write(entries):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.json"
        path.write_text(json.dumps({"tools": entries}, indent=1))
        return str(path)

    return write


@pytest.fixture
def run(cli, project):
    return lambda *arguments: cli(
        *arguments, "--project", f"{project.tenant}/{project.name}", env=project.env
    )


def names(project):
    return [entry["name"] for entry in project.http.get("/catalog").json()["tools"]]


def test_only_a_breaking_change_fails_the_gate(cli, file):
    narrow, wide = file([with_argument({"enum": ["a"]})]), file([with_argument({"enum": ["a", "b"]})])
    assert cli("diff", narrow, wide, "--fail-on", "breaking").code == 0
    assert cli("diff", narrow, wide, "--fail-on", "any").code == 1
    assert cli("diff", wide, narrow).code == 0
    result = cli("diff", wide, narrow, "--fail-on", "breaking")
    assert result.code == 1
    assert result.out.splitlines() == [
        "~ f: Argument `a` no longer accepts `b`. [breaking]",
        "0 added, 1 changed, 0 removed; 1 breaking.",
    ]
    assert cli("diff", wide, wide, "--fail-on", "any").out == "No changes.\n"


def test_an_invalid_side_is_named_with_its_line(cli, file):
    result = cli("diff", file([]), path := file([function(name="a.b")]))
    assert result.code == 2 and f"{path}:5:4" in result.err


def test_diff_against_a_project_writes_nothing(run, project, file):
    project.publish(members(2))
    result = run("diff", file(members(3)[1:]), "--json")
    changes = json.loads(result.out)["changes"]
    assert [(each["path"], each["kind"], each["breaking"]) for each in changes] == [
        ("f0", "removed", True),
        ("f2", "added", False),
    ]
    assert names(project) == ["f0", "f1"]


def test_apply_publishes_waits_for_embedding_and_is_idempotent(run, project, file):
    path = file(members(40))
    first, again = run("apply", path), run("apply", path)
    assert (first.code, again.code) == (0, 0)
    assert "+ f0: " in first.out and first.out.endswith("is now at revision 1.\n")
    assert again.out.startswith("No changes.") and again.out.endswith("is still at revision 1.\n")
    progress = project.http.get("/embedding").json()
    assert progress["done"] == progress["total"] > 0


def test_apply_removes_functions_only_when_told_to(run, project, file):
    project.publish(members(2))
    path = file(members(1))
    refused = run("apply", path)
    assert refused.code == 2 and "- f1: " in refused.out and "--yes" in refused.err
    assert run("apply", path, "--yes", "--fail-on", "breaking").code == 1
    assert names(project) == ["f0", "f1"]
    assert run("apply", path, "--yes").code == 0
    assert names(project) == ["f0"]


def test_apply_never_overwrites_a_write_made_after_its_plan(run, project, file, monkeypatch):
    project.publish(members(2))
    monkeypatch.setattr("toolsearch.cli.apply.confirm", lambda *_: project.publish(members(3)))
    result = run("apply", file(members(1)))
    assert result.code == 2 and "changed after this plan" in result.err
    assert names(project) == ["f0", "f1", "f2"]
