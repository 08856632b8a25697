import re
import runpy
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.scripted_model import call, say_results, search
from tests.support.services import LIBRARY_KEY, library_app, pantry_server, serving
from toolsearch import Client
from toolsearch.cli.demo import CATALOG

ROOT = Path(__file__).parents[2]
SHOPPING = [
    search("when will my parcel arrive"),
    call("shipping.get_shipping_eta", order_id="order_42"),
    search("cancel an invoice"),
    call("billing.void_invoice", number="F-19"),
    say_results,
]


@pytest.fixture
def demo(server, monkeypatch):
    with Client(server.url, server.root_key, "demo", "demo") as root:
        root.put_tenant()
        root.put_project()
        root.publish(CATALOG, wait=True)
        monkeypatch.setenv("TOOLSEARCH_KEY", root.create_key("search", project="demo")["key"])


@pytest.fixture(autouse=True)
def environment(server, model, monkeypatch):
    monkeypatch.setenv("TOOLSEARCH_URL", server.url)
    monkeypatch.setenv("TOOLSEARCH_MODEL", "fast")
    monkeypatch.setenv("OPENAI_BASE_URL", model.url)
    monkeypatch.setenv("OPENAI_API_KEY", "scripted")


@pytest.fixture
def example(model, capsys, monkeypatch):
    def run(name, script, *arguments):
        model.play(script)
        monkeypatch.setattr("sys.argv", [name, *map(str, arguments)])
        runpy.run_path(str(ROOT / "examples" / name), run_name="__main__")
        assert model.finished and model.prefix_is_stable
        return capsys.readouterr().out.strip()

    return run


def test_five_lines(example, demo):
    said = example("five_lines.py", SHOPPING[:2])
    assert said == 'The model calls shipping.get_shipping_eta({"order_id": "order_42"})'


def test_full_loop(example, demo):
    assert example("full_loop.py", SHOPPING) == '{"order_id":"order_42","arrives":"Friday"} | F-19 is void.'


def test_python_functions(example):
    script = [
        search("book a room"),
        call("hotel.book_room", arrival="2027-03-05", nights=2),
        search("see the restaurant's menu"),
        call("hotel.get_menu", meal="dinner"),
        say_results,
    ]
    assert example("python_functions.py", script) == 'Booked until 2027-03-07. | ["soup","trout"]'


@pytest.mark.parametrize("served", [False, True], ids=["local", "server"])
def test_imported_tools(served, example, cli, tmp_path, monkeypatch, project):
    script = [
        search("put groceries in the pantry"),
        call("pantry.add_item", item="rice"),
        search("look up a book by its number"),
        call("books.get_book", book_id=1),
        say_results,
    ]
    imported = tmp_path / "imported.json"
    with (
        serving(pantry_server().streamable_http_app()) as pantry,
        serving(library_app()) as library,
        Client(project.url, project.key, project.tenant, project.name) as client,
    ):
        monkeypatch.setenv("MCP_URL", f"{pantry}/mcp")
        monkeypatch.setenv("SERVICE_URL", library)
        monkeypatch.setenv("SERVICE_KEY", LIBRARY_KEY)
        assert cli("import", f"{pantry}/mcp", f"{library}/openapi.json", "-o", imported).code == 0
        if served:
            client.publish(imported, wait=True)
            monkeypatch.setattr("toolsearch.LocalCatalog", lambda path: client)
        rice, book = example("imported_tools.py", script, imported, "Rice? Book 1?").split(" | ")
    assert "4 rice in stock" in rice and '"title":"Dune"' in book


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_fetch_loop(model, demo):
    model.play(SHOPPING)
    run = subprocess.run(
        ["node", ROOT / "examples/fetch_loop.mjs"], capture_output=True, text=True, timeout=60
    )
    assert run.stdout == '{"order_id":"order_42","arrives":"Friday"} | {"number":"F-19","status":"void"}\n', (
        run.stderr
    )
    assert model.finished and model.prefix_is_stable


@pytest.mark.parametrize(("page", "script"), [("client.md", SHOPPING[:1]), ("loop.md", SHOPPING[2:])])
def test_the_docs_python_runs(page, script, model, demo):
    model.play(script)
    names = {}
    for snippet in re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL):
        exec(snippet, names)
    assert model.finished
