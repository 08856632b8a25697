import json
import math

import pytest

from tests.search.catalogs import WORKPLACE, function

GOALS = [
    {"goal": "what is the weather in Oslo", "expect": "get_weather"},
    {"goal": "send_email query_docs", "expect": [["query_docs"], ["search", "translate_text"]]},
    {"goal": "play some jazz", "expect": []},
    {"goal": "cancel my order", "expect": []},
]


@pytest.fixture
def files(tmp_path):
    def write(goals, name="goals.jsonl"):
        eager = function("get_time", "Tell the time.") | {"defer_loading": False}
        (tmp_path / "catalog.json").write_text(json.dumps([*WORKPLACE, eager]))
        (tmp_path / name).write_text("".join(json.dumps(goal) + "\n" for goal in goals))
        return tmp_path / "catalog.json", tmp_path / name

    return write


def test_figures_and_misses(cli, files):
    goals = [*GOALS]
    goals[1] = {"goal": "send_email query_docs", "expect": [["query_docs"], ["shop.refund_payment"]]}
    ran = cli("eval", *files(goals), "--json", env={"TOOLSEARCH_MODEL": "none"})
    result = json.loads(ran.out)
    assert ran.code == 0
    second = (1 / math.log2(3)) / (1 + 1 / math.log2(3))
    assert result["ndcg_at_10"] == pytest.approx(100 * (1 + second) / 2, abs=0.01)
    expected = {
        "top1": 50,
        "recall_at_5": 75,
        "answer_recall": 75,
        "mean_functions": 1.5,
        "rightly_empty": 50,
    }
    assert {key: result[key] for key in expected} == expected
    assert 0 < result["mean_tokens"] < result["catalog_tokens"] / 5
    assert [(miss["line"], miss["missing"]) for miss in result["misses"]] == [
        (2, [["shop.refund_payment"]]),
        (4, []),
    ]
    assert result["misses"][0]["got"] == ["send_email", "query_docs"]


def test_a_wrongly_empty_answer_is_counted(cli, files):
    catalog, goals = files([{"goal": "dim the bedroom lights", "expect": "only"}])
    catalog.write_text(json.dumps([function("only", "Close an issue.")]))
    result = json.loads(cli("eval", catalog, goals, "--json").out)
    assert (result["recall_at_5"], result["answer_recall"], result["wrongly_empty"]) == (100, 0, 100)


def test_the_report_for_people_keeps_goals_as_text(cli, files):
    ran = cli("eval", *files([*GOALS, {"goal": "[red]cancel\x1b[2J the order", "expect": []}]))
    assert "goals.jsonl:5: [red]cancel" in ran.out
    assert "\x1b" not in ran.out
    assert "Recall@5" in ran.out


def test_fail_under(cli, files):
    given = files([GOALS[0], {"goal": "create an issue", "expect": "get_weather"}])
    assert cli("eval", *given, "--fail-under", 50).code == 0
    failed = cli("eval", *given, "--fail-under", 51)
    assert (failed.code, "50%" in failed.err) == (1, True)
    for never_failing in (0.9, "nan"):
        assert cli("eval", *given, "--fail-under", never_failing).code == 2
    assert cli("eval", *files(GOALS[2:]), "--fail-under", 50).code == 2


def test_examples_are_used(cli, files):
    given = files([{"goal": "the flux capacitor is leaking", "expect": "forge.create_issue"}])
    _, examples = files([{"goal": "flux capacitor broke", "expect": "forge.create_issue"}], "taught.jsonl")
    for options, top1 in (((), 0), (("--examples", examples), 100)):
        ran = cli("eval", *given, "--json", *options, env={"TOOLSEARCH_MODEL": "none"})
        assert json.loads(ran.out)["top1"] == top1


def test_paths_that_no_search_can_return_are_errors_with_their_lines(cli, files):
    goals = [GOALS[0], {"goal": "a", "expect": "shop.get_ordr"}, {"goal": "b", "expect": "get_time"}]
    ran = cli("eval", *files(goals))
    assert ran.code == 2
    assert "goals.jsonl:2: 'shop.get_ordr' is not in the catalog. Did you mean 'shop.get_order'?" in ran.err
    assert "goals.jsonl:3: 'get_time' is eager" in ran.err


def test_no_goals_is_an_error(cli, files):
    ran = cli("eval", *files([]))
    assert (ran.code, "no goals" in ran.err) == (2, True)
