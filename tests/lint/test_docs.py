import re
from pathlib import Path

import pytest

from tests.lint.test_lint_command import FAULTY
from toolsearch.definitions.goals import read_goals
from toolsearch.lint import load_functions


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def block(page, language):
    text = (Path(__file__).parents[2] / "docs" / page).read_text()
    return re.search(f"(?s)```{language}\n(.*?)```", text)[1]


def test_the_sample_catalog_is_clean_and_meets_the_sample_goals(cli):
    Path("pyproject.toml").write_text(block("lint.md", "toml"))
    Path("tools.yaml").write_text(block("catalog.md", "yaml"))
    Path("goals.jsonl").write_text(block("catalog.md", "jsonl"))
    assert "0 errors, 0 warnings" in cli("lint", "tools.yaml").out
    expected = {path for goal in read_goals(Path("goals.jsonl")) for need in goal.expect for path in need}
    assert expected <= {function.path for function in load_functions(Path("tools.yaml"))}


def test_the_sample_report_is_real(cli):
    Path("tools.yaml").write_text(FAULTY)
    assert "$ toolsearch lint tools.yaml\n" + cli("lint", "tools.yaml").out == block("lint.md", "console")
