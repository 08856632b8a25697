"""The manual against the code."""

import re
from pathlib import Path

import pytest

from scripts.references import DOCS, pages
from toolsearch.definitions.wire import Options

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *DOCS.glob("*.md")]
SOURCE = "".join(path.read_text() for path in (ROOT / "toolsearch").rglob("*.py"))


def test_the_references_are_current():
    stale = [name for name, text in pages().items() if (DOCS / name).read_text() != text]
    assert stale == [], "python -m scripts.references"


def test_every_variable_that_the_code_or_a_page_names_is_in_the_settings():
    everything = SOURCE + "".join(page.read_text() for page in PAGES)
    variable = re.compile(r"TOOLSEARCH_[A-Z_]+")
    assert set(variable.findall(everything)) == set(variable.findall((DOCS / "settings.md").read_text()))


def test_every_route_option_and_metric_is_described(server):
    api, deployment = (DOCS / "api.md").read_text(), (DOCS / "deployment.md").read_text()
    for route in server.root.get("/openapi.json").json()["paths"]:
        short = route.replace("/v1/tenants/{tenant}", "T").replace("T/projects/{project}", "P")
        assert re.search(re.sub(r"\{\w+\}", r"\\{\\w+\\}", short) + "`", api), route
    assert [name for name in Options.model_fields if f"`{name}`" not in api] == []
    metrics = re.findall(r"# TYPE (\S+) (?:counter|histogram)", server.root.get("/metrics").text)
    assert sorted(metrics) == sorted(re.findall(r"^\| `(toolsearch_\w+)`", deployment, re.MULTILINE))


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in DOCS.glob("*.md") if f"(docs/{page.name})" not in readme] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings}
