"""Tenants, projects, keys, revisions, insights and examples, against a real server."""

import json
import os
import pty
import secrets
import subprocess
import sys

import pytest

from tests.adapters.shop import BILLING, CATALOG, SHIPPING
from tests.support.server import Server, eventually
from toolsearch.definitions.goals import read_goals

MARKUP = "[bold]x[/oops] :smile: \x1b[2J\nnext"
MARKUP_SHOWN = r"[bold]x[/oops] :smile: \x1b[2J\nnext"


@pytest.fixture
def root(cli, server):
    return lambda *arguments: cli(*arguments, "--url", server.url, "--key", server.root_key)


@pytest.fixture
def admin(cli, project):
    return lambda *arguments: cli(*arguments, env=project.env)


@pytest.fixture
def within(cli, project):
    """With a key of one project, which need not be named."""
    env = project.limited("admin", project=project.name).env
    return lambda *arguments: cli(*arguments, env=env)


def parsed(ran):
    assert ran.code == 0, ran.err
    return json.loads(ran.out)


def test_from_nothing_to_a_working_key_and_back(root, server):
    tenant = f"acme-{secrets.token_hex(4)}"
    assert root("tenants", "create", tenant).code == 0
    assert root("projects", "create", f"{tenant}/help", "--description", MARKUP).code == 0
    key = root("keys", "create", "--project", f"{tenant}/help").out.strip()
    assert server.client(key).get("/v1/me").json()["role"] == "search"
    assert tenant in root("tenants", "list").out
    assert MARKUP_SHOWN in root("projects", "list", "--tenant", tenant).out
    assert parsed(root("projects", "delete", f"{tenant}/help", "--yes", "--json")) == {
        "deleted": f"{tenant}/help"
    }
    assert server.client(key).get("/v1/me").status_code == 401
    assert root("tenants", "delete", tenant, "--yes").code == 0
    assert tenant not in [row["name"] for row in parsed(root("tenants", "list", "--json"))["tenants"]]


def test_with_no_terminal_a_delete_needs_yes(root, project):
    for command in [
        ("tenants", "delete", project.tenant),
        ("projects", "delete", f"{project.tenant}/support"),
    ]:
        ran = root(*command)
        assert ran.code == 2 and "--yes" in ran.err
    assert project.http.get("/catalog").status_code == 200


@pytest.mark.parametrize(("answer", "code", "status"), [(b"\n", 1, 200), (b"y\n", 0, 404)])
def test_at_a_terminal_a_delete_asks(project, answer, code, status):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, answer)
    command = [sys.executable, "-m", "toolsearch", "projects", "delete", f"{project.tenant}/support"]
    ran = subprocess.run(
        command, stdin=terminal, env=os.environ | project.env, capture_output=True, timeout=60
    )
    os.close(keyboard), os.close(terminal)
    assert (ran.returncode, project.http.get("/catalog").status_code) == (code, status)


def test_update_changes_only_what_is_given_and_makes_no_project(admin, project):
    name = f"{project.tenant}/support"
    admin("projects", "update", name, "--description", "Parcels.")
    changed = parsed(admin("projects", "update", name, "--no-record-goals", "--json"))
    assert (changed["description"], changed["record_goals"]) == ("Parcels.", False)
    assert admin("projects", "update", f"{name}x", "--description", "Typo.").code == 2
    assert len(parsed(admin("projects", "list", "--json"))["projects"]) == 1


def test_keys_are_shown_once_listed_by_prefix_and_revoked(admin, project):
    grant = ["--role", "publish", "--namespace", "a,b", "--name", MARKUP.replace("\x1b", "")]
    made = parsed(admin("keys", "create", *grant, "--expires-at", "2099-01-01T00:00+02:00", "--json"))
    assert made["namespaces"] == ["a", "b"] and made["expires_at"].startswith("2098-12-31T22:00")
    listed = admin("keys", "list").out
    assert made["prefix"] in listed and "(a, b)" in listed and made["key"] not in listed
    by_secret = admin("keys", "revoke", made["key"])
    assert by_secret.code == 2 and made["key"] not in by_secret.err
    assert admin("keys", "revoke", made["id"]).code == 0
    assert project.server.client(made["key"]).get("/v1/me").status_code == 401


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("keys", "create", "--project", ""), "TENANT/PROJECT"),
        (("keys", "create", "--project", "a/b", "--tenant", "c"), "different tenants"),
        (("keys", "create", "--expires-at", "soon"), "--expires-at"),
        (("keys", "create", "--expires-at", "9999-12-31T23:59-10:00"), "expires_at"),
        (("keys", "create", "--expires-at", "0001-01-01"), "expires_at"),
        (("keys", "create", "--role", "root"), "--role"),
        (("revisions", "restore", "0"), "REVISION"),
        (("projects", "create", "support"), "TENANT/PROJECT"),
        (("projects", "update", "a/b"), "--description"),
        (("revisions", "list"), "--project"),
        (("tenants", "list"), "root"),
    ],
)
def test_a_mistake_is_named(admin, arguments, words):
    ran = admin(*arguments)
    assert (ran.code, ran.out) == (2, "") and words in ran.err


def test_a_lost_root_key_is_replaced_from_the_database(cli, tmp_path):
    database = f"sqlite:///{tmp_path}/lost.db"
    assert cli("keys", "reset-root", "--db", database).code == 2
    with Server(database, root_key=None, model="none") as server:
        old = server.printed(r"(tsk_\w+)")
        new = cli("keys", "reset-root", "--db", database).out.strip()
        assert [server.client(key).get("/v1/tenants").status_code for key in (old, new)] == [401, 200]


def test_revisions_are_listed_shown_and_restored(within, project):
    assert "No revisions" in within("revisions", "list").out
    project.publish([SHIPPING, BILLING])
    project.publish([SHIPPING])
    assert [row["revision"] for row in parsed(within("revisions", "list", "--json"))["revisions"]] == [2, 1]
    assert "--before 2" in within("revisions", "list", "--limit", 1).err
    assert within("revisions", "show", 2).out.splitlines()[2].split()[1:3] == ["removed", "yes"]
    assert "Revision 3 has the content of revision 1: 2 added" in within("revisions", "restore", 1).out
    assert "billing.void_invoice" in project.paths()
    assert within("revisions", "restore", 9).code == 2


def test_an_unmet_goal_is_seen_taught_exported_and_forgotten(within, project, tmp_path):
    project.publish(CATALOG)
    assert "No agent has searched" in within("insights").out
    goal = f"zqxv {MARKUP}"
    project.ask(goal, namespaces=["nowhere"])
    project.ask("cancel an invoice")
    eventually(lambda: parsed(within("insights", "--json"))["searches"] == 2)
    shown = within("insights").out
    assert "[bold]x[/oops] :smile:" in shown and "\x1b" not in shown and "50.0%" in shown
    assert "billing.void_invoice" in shown.partition("Most loaded")[2]

    example = parsed(within("examples", "teach", "zqxv blorp", "billing.void_invoice", "--json"))
    assert project.found("zqxv blorp")[0] == "billing.void_invoice"
    assert example["id"] in within("examples", "list").out
    goals = tmp_path / "goals.jsonl"
    assert within("examples", "export", "-o", goals).code == 0
    assert goals.read_text() == within("examples", "export").out != ""
    assert read_goals(goals) == [("zqxv blorp", [["billing.void_invoice"]], 1)]
    assert "No such file" in within("examples", "export", "-o", tmp_path / "no" / "goals.jsonl").err
    assert within("examples", "undo", example["id"]).code == 0
    assert parsed(within("examples", "list", "--json")) == {"examples": []}


def test_a_failed_export_leaves_the_file_as_it_was(admin, tmp_path):
    (goals := tmp_path / "goals.jsonl").write_text("kept")
    assert admin("examples", "export", "-o", goals, "--project", "no/such").code == 2
    assert goals.read_text() == "kept"


def test_commands_against_a_server_load_no_model_or_server_stack(project):
    name = f"{project.tenant}/support"
    modules = "keys, tenants, projects, revisions, insights, examples"
    program = f"""
import sys
from toolsearch.cli import main, {modules}
try:
    main.main(["search", "parcel", "--project", {name!r}])
finally:
    print(sorted({{"toolsearch.lint", "numpy", "sqlalchemy", "fastapi", "onnxruntime"}} & sys.modules.keys()))
"""
    ran = subprocess.run([sys.executable, "-c", program], env=os.environ | project.env, capture_output=True)
    assert ran.returncode == 0 and ran.stdout.endswith(b"[]\n")
