"""`toolsearch search`, from a file and against a server."""

import json

import pytest

from tests.adapters.shop import CATALOG
from tests.support.entries import taking
from tests.support.server import paths_in


@pytest.fixture
def catalog(tmp_path):
    (path := tmp_path / "tools.json").write_text(json.dumps(CATALOG))
    return path


@pytest.fixture
def search(cli, catalog):
    return lambda *arguments: cli("search", *arguments, "--catalog", catalog, "--model", "none")


def test_a_file_and_a_server_give_the_same_output_item(cli, catalog, project):
    project.publish(CATALOG)
    asked = ("search", "when will my parcel arrive", "--json")
    local = cli(*asked, "--catalog", catalog)
    assert local.out == cli(*asked, "--project", f"{project.tenant}/support", env=project.env).out
    item = json.loads(local.out)
    assert item.keys() == {"type", "execution", "call_id", "status", "tools"}
    assert paths_in(item["tools"])[0] == "shipping.get_shipping_eta"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--limit", 1], ["billing.void_invoice"]),
        (["--max-tokens", 1], ["billing.void_invoice"]),
        (["--only", "run_sql, billing.void_invoice"], ["billing.void_invoice", "run_sql"]),
        (
            ["--only", "run_sql", "--only", "billing.void_invoice", "--loaded", "run_sql"],
            ["billing.void_invoice"],
        ),
        (["--namespace", "billing", "--limit", 1, "--flat"], ["billing__void_invoice"]),
        (["--namespace", ""], []),
        (["--read-only"], []),
        (["--caller", "programmatic"], []),
    ],
)
def test_options_reach_the_search(search, options, expected):
    ran = search("cancel an invoice", "--json", "--min-score", 0, *options)
    assert paths_in(json.loads(ran.out)["tools"]) == expected


def test_explain_gives_each_reason(search):
    best = json.loads(search("cancel an invoice", "--explain", "--json").out)["hits"][0]
    shown = search("cancel an invoice", "--explain").out
    assert best["reasons"] and all(reason["text"] in shown for reason in best["reasons"])
    assert best["reasons"][0]["text"] not in search("cancel an invoice").out


def test_a_miss_says_so(search):
    ran = search("cancel an invoice", "--namespace", "nowhere")
    assert ran.code == 0 and "Nothing fits" in ran.out
    assert "No function passes" in search("cancel", "--namespace", "nowhere", "--min-score", 0).out


def test_a_description_stays_text(search, catalog):
    catalog.write_text(json.dumps([taking("paint", "Paint [red]it[/blue] :smile: \x1b[2J")]))
    assert r"Paint [red]it[/blue] :smile: \x1b[2J" in search("paint").out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((" ",), "goal is empty"),
        (("x", "--limit", 51), "limit"),
        (("x", "--min-score", 2), "min_score"),
        (("x", "--caller", "anyone"), "callers"),
        (("x", "--project", "a/b"), "either"),
    ],
)
def test_a_mistake_is_named(search, arguments, words):
    ran = search(*arguments)
    assert (ran.code, ran.out) == (2, "") and words in ran.err


def test_one_fault_in_every_entry_is_said_once(search, catalog):
    catalog.write_text(json.dumps([{"name": f"tool_{n}", "inputSchema": {}} for n in range(9)]))
    ran = search("x")
    assert ran.err.count("toolsearch import") == 1 and "the same in 8 more places" in ran.err


def test_a_broken_file_is_located(search, catalog):
    catalog.write_text('[\n{"type": "function", "name": "a b"}]')
    ran = search("x")
    assert ran.code == 2 and "tools.json:2" in ran.err
